"""Runs commands with all the user's rights, on a copy of the project."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from cc.base.process import run_limited
from cc.core.errors import Error
from cc.core.sandbox import Finished, Job
from cc.sandbox.editable import own_environments, restore_editable_installs
from cc.sandbox.environment import allowed_variables
from cc.sandbox.landlock import SOUGHT, guard_on_linux
from cc.sandbox.named_environments import environment_variables
from cc.sandbox.relocation import OBJECTS, as_in_project, relocated
from cc.sandbox.seatbelt import guard_on_macos
from cc.sandbox.shell import mask_file, shell_command
from cc.sandbox.surroundings import link_surroundings

_REFUSAL = "read-only file system" if sys.platform == "linux" else "operation not permitted"
_NO_GUARD = ("cannot confine the command: ", "sandbox-exec: ")


class NoGuard(Error):
    """The command was not run."""


class Local:
    name = "local"
    isolated = False
    can_mask = True  # Nothing is hidden from its commands in any case.
    moves_project = True

    def __init__(self, environment: Mapping[str, str], *, guarded: bool = False, blind: bool = False) -> None:
        """If `guarded`, the project itself cannot be written. If `blind`, neither can its source be read.

        That costs the use of `sudo`, so otherwise it is done only where the copy has links into the project.
        """
        self._environment = environment
        self._guarded = guarded or blind
        self._blind = blind

    def run(self, job: Job) -> Finished:
        environment = {**self._environment, **allowed_variables(job.allowance.variables)}
        if job.tree is None:
            return self._start([], job, environment)
        environment |= environment_variables(job)
        link_surroundings(job, None)
        try:
            return as_in_project(self._run_on_copy(job, environment), job)
        finally:
            restore_editable_installs(job, environment)

    def _run_on_copy(self, job: Job, environment: dict[str, str]) -> Finished:
        shared = job.tree.shared if job.tree else ()
        linked = [folder for folder in shared if folder != OBJECTS]
        readable = (
            [*(job.root / folder for folder in (*shared, ".git")), *own_environments(job.root)] if self._blind else None
        )
        moved, environment = relocated(job, environment)
        if not (self._guarded or linked):
            return self._start([], moved, environment)
        with mask_file() as mask:
            if guard := _guard(job.root, readable, mask.parent):
                finished = self._start(guard, moved, environment)
                if self._blind:
                    _tell_what_was_sought(job, mask.parent / SOUGHT, finished.output)
                if finished.passed:
                    return finished
                if not finished.output.startswith(_NO_GUARD):
                    _require_no_refusal(finished.output, job.root, linked)
                    return finished
        if linked:
            raise NoGuard(
                f"{linked[0]} is too large to copy, and nothing here can keep a command from changing it. "
                "Install bubblewrap, or move that folder out of the project."
            )
        if self._blind:
            raise NoGuard("nothing here can keep a command from reading the project. Install bubblewrap.")
        return self._start([], moved, environment)

    def _start(self, wrapper: list[str], job: Job, environment: dict[str, str]) -> Finished:
        command = [*wrapper, *shell_command(job.command)]
        return run_limited(
            command,
            timeout=job.timeout,
            cancelled=job.cancelled,
            watch=job.watch,
            started=job.started,
            cwd=job.cwd,
            env=environment,
        )


def _tell_what_was_sought(job: Job, log: Path, output: str) -> None:
    """Seatbelt keeps no log, so there the output must do."""
    paths = os.fsdecode(log.read_bytes()).split("\0")[:-1] if log.exists() else []
    if sys.platform != "linux":
        paths += re.findall(rf"""(?<![\w./-]){re.escape(str(job.root))}/[^\s'":]+""", output)
    for path in dict.fromkeys(paths):
        job.sought(os.path.relpath(path, job.root))


def _require_no_refusal(output: str, root: Path, linked: list[str]) -> None:
    """A check that fails on the guard would otherwise be taken to show a fault of the code."""
    for line in output.splitlines():
        if _REFUSAL in line.lower():
            named = [folder for folder in linked if f"{folder}/" in line]
            if named or re.search(rf"(?<![\w./-]){re.escape(str(root))}/", line):
                raise Error(
                    f"the command tried to write to {root / named[0] if named else root} itself, and not to a copy. "
                    "Nothing was changed. With bubblewrap it can do that, and what it writes is thrown away."
                )


def _guard(root: Path, readable: list[Path] | None, scratch: Path) -> list[str]:
    """What goes before a command line to keep it from the project, and from nothing else. Empty if there is no way.

    It may read only the `readable` folders of the project, or with None all of it.
    """
    return guard_on_linux(root, readable, scratch) if sys.platform == "linux" else guard_on_macos(root, readable)
