"""What Landlock and Seatbelt have in common. They mount nothing, so a job gets a list of paths, and runs on a copy."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

from cc.base.process import run_limited
from cc.base.settings.schema import Settings
from cc.core.sandbox import Finished, Job
from cc.sandbox.environment import sandbox_environment
from cc.sandbox.home import git_settings
from cc.sandbox.relocation import as_in_project, own_environments, relocated
from cc.sandbox.shell import mask_file, shell_command
from cc.sandbox.visible import SYSTEM, SYSTEM_SECRETS, chosen_paths, project_parts, visible_paths


class Rules(NamedTuple):
    readable: list[Path]
    writable: list[Path]
    hidden: list[Path]  # inside what is readable
    network: bool


class RuleSandbox(ABC):
    name: str
    isolated = True
    can_mask = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @abstractmethod
    def wrapper(self, rules: Rules, scratch: Path) -> list[str]:
        """What goes before a command line to confine it."""

    def run(self, job: Job) -> Finished:
        root, tree, settings = job.root, job.tree, self._settings
        environment = sandbox_environment(settings, job.network)
        outside = visible_paths(root, environment, (*chosen_paths(settings), *job.named, *job.attached))
        outside = [path for path in outside if not (tree and path.resolve().is_relative_to(root))]
        # Beside a copy, the project's own source cannot be read, so no check can pass or fail on it by mistake.
        inside = [*own_environments(root), *(root / folder for folder in tree.shared)] if tree else project_parts(root)
        moved, environment = relocated(job, environment)
        with mask_file() as mask:
            scratch = mask.parent.resolve()
            home, tmp = ((tree and tree.state) or scratch) / "home", job.tmp or scratch / "tmp"
            tmp.mkdir(exist_ok=True)
            if not os.path.lexists(home):
                _make_home(home, outside, root if tree else None)
            rules = Rules(
                [*map(Path, SYSTEM), *outside, *inside],
                list(filter(None, (home, tmp, tree and tree.folder, job.probes))),
                [*map(Path, SYSTEM_SECRETS), *(root / name for name in job.hidden)],
                settings.sandbox_network or job.network,
            )
            finished = run_limited(
                [*self.wrapper(rules, scratch), *shell_command(moved.command)],
                timeout=job.timeout,
                cwd=moved.cwd,
                env=environment | {"HOME": str(home), "TMPDIR": str(tmp)},
                cancelled=job.cancelled,
            )
        return as_in_project(finished, job)


def _make_home(home: Path, readable: list[Path], root: Path | None) -> None:
    """Empty, but for links to the toolchains that programs look for there."""
    home.mkdir()
    if root and (identity := git_settings(root)):
        (home / ".gitconfig").write_text(identity, "utf-8", "surrogateescape")
    for path in (path for path in readable if path.is_relative_to(Path.home()) and path != Path.home()):
        link = home / path.relative_to(Path.home())
        if not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
