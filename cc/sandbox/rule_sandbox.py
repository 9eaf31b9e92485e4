"""What Landlock and Seatbelt have in common. They mount nothing, so a job gets a list of paths, and runs on a copy."""

import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cc.base.process import run_limited
from cc.base.settings.schema import Settings
from cc.core.sandbox import Finished, Job
from cc.sandbox.editable import own_environments
from cc.sandbox.environment import sandbox_environment, settings_for
from cc.sandbox.home import git_settings, staying_folders, wanted_caches
from cc.sandbox.mirror import mirror_cache
from cc.sandbox.named_environments import environment_variables
from cc.sandbox.outside_secrets import secrets_outside
from cc.sandbox.ports import service_sockets
from cc.sandbox.relocation import as_in_project, relocated
from cc.sandbox.shell import mask_file, shell_command
from cc.sandbox.surroundings import link_at, link_surroundings
from cc.sandbox.visible import SYSTEM, chosen_paths, project_parts, visible_paths


class Rules(NamedTuple):
    readable: list[Path]
    writable: list[Path]
    hidden: list[Path]  # inside what is readable
    network: bool
    ports: tuple[int, ...] = ()
    sockets: tuple[Path, ...] = ()  # those outside what is writable that it may connect to


class RuleSandbox(ABC):
    name: str
    isolated = True
    can_mask = False
    moves_project = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @abstractmethod
    def wrapper(self, rules: Rules, scratch: Path) -> list[str]:
        """What goes before a command line to confine it."""

    def run(self, job: Job) -> Finished:
        root, tree, settings = job.root, job.tree, settings_for(job, self._settings)
        environment = sandbox_environment(settings) | (environment_variables(job) if tree else {})
        wanted = [*chosen_paths(settings), *job.named, *job.attached]
        outside = visible_paths(root, environment, wanted)
        hidden = [*secrets_outside(root, environment, outside, wanted), *(root / name for name in job.hidden)]
        outside = [path for path in outside if not (tree and path.resolve().is_relative_to(root))]
        # Beside a copy, the project's own source cannot be read, so no check can pass or fail on it by mistake.
        inside = [*own_environments(root), *(root / folder for folder in tree.shared)] if tree else project_parts(root)
        caches = wanted_caches(job, environment) if tree and tree.caches else {}
        link_surroundings(job, outside)
        moved, environment = relocated(job, environment)
        with mask_file() as mask:
            scratch = mask.parent.resolve()
            home, tmp = ((tree and tree.state) or scratch) / "home", job.tmp or scratch / "tmp"
            _make_tmp(tmp)
            if not os.path.lexists(home):
                _make_home(home, root if tree else None)
            _link_into(home, [*_mirrors(caches, job), *((path, path) for path in outside)])
            rules = Rules(
                [*map(Path, SYSTEM), *outside, *inside, *caches],
                list(filter(None, (home, tmp, tree and tree.folder, tree and tree.caches, job.probes))),
                hidden,
                settings.sandbox_network,
                settings.sandbox_ports,
                tuple(
                    path.resolve()
                    for path in (*service_sockets(settings.sandbox_ports), *filter(Path.is_socket, wanted))
                ),
            )
            # Java does not read TMPDIR.
            own = {"HOME": str(home), "TMPDIR": str(tmp), "JAVA_TOOL_OPTIONS": f'-Djava.io.tmpdir="{tmp}"'}
            if chosen := environment.get("JAVA_TOOL_OPTIONS"):
                own["JAVA_TOOL_OPTIONS"] += f" {chosen}"
            finished = run_limited(
                [*self.wrapper(rules, scratch), *shell_command(moved.command)],
                timeout=job.timeout,
                cwd=moved.cwd,
                env=environment | staying_folders(environment) | own,
                cancelled=job.cancelled,
                watch=job.watch,
                started=job.started,
            )
        output = finished.output.replace(f'Picked up JAVA_TOOL_OPTIONS: -Djava.io.tmpdir="{tmp}"\n', "")
        return as_in_project(finished._replace(output=output.replace(str(home), str(Path.home()))), job)


def _make_tmp(tmp: Path) -> None:
    """Without its cache there, each of Apple's compilers and interpreters first starts Xcode, and complains."""
    tmp.mkdir(exist_ok=True)
    cache = Path(tempfile.gettempdir(), "xcrun_db")
    with suppress(OSError):
        if cache.lstat().st_uid == os.getuid():
            with (tmp / cache.name).open("xb") as target:
                target.write(cache.read_bytes())


def _make_home(home: Path, root: Path | None) -> None:
    home.mkdir()
    if root and (identity := git_settings(root)):
        (home / ".gitconfig").write_text(identity, "utf-8", "surrogateescape")


def _mirrors(caches: dict[Path, Path], job: Job) -> list[tuple[Path, Path]]:
    """Each with the place in the user's home folder that it stands for."""
    mirrors = []
    for cache, place in caches.items():
        assert job.tree
        assert job.tree.caches
        mirror = job.tree.caches / "-".join(place.parts[-2:])
        mirror_cache(cache, mirror)
        mirrors.append((place, mirror))
    return mirrors


def _link_into(home: Path, links: Iterable[tuple[Path, Path]]) -> None:
    """It is empty, but for links to what programs look for there."""
    for place, target in links:
        if place.is_relative_to(Path.home()) and place != Path.home():
            link_at(home, place.relative_to(Path.home()), target)
