"""Runs the experiments on one check: in trial copies, with the user's own rights, and each within a time limit."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cc.base.languages import language_of
from cc.base.settings.schema import Settings
from cc.checks.probes.probe import Probe
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Prepare
from cc.checks.stalls import StallWatch
from cc.core.errors import Error
from cc.debug.findings import Findings
from cc.debug.frames import DAMAGED, FrameReader
from cc.text.command_line import redact_command
from cc.workspace.guard import Guard


class TimeIsUp(Exception):
    pass


class Experiments:
    """They run only on the user's own files, never on a model's edits."""

    def __init__(self, runner: CheckRunner, settings: Settings, guard: Guard) -> None:
        self.found = Findings()
        self.runner = runner
        self.settings = settings
        self.check = runner.sandbox.check
        self.user = runner.sandbox.user
        self.guard = guard
        self.project = guard.project
        self.frames = FrameReader(guard)
        self.redactor = guard.redactor
        self._deadline = math.inf
        self._patience = 0.0

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def has_code(self, *families: str) -> bool:
        return any(language_of(path).family in families for path in self.frames.paths)

    def pace(self, run: CheckRun) -> None:
        """From now on, a run that stalls for far longer than this whole one took is ended."""
        if not run.finished.stopped:
            self._patience = min(run.patience, max(self.settings.stall_timeout, 3 * run.seconds))

    def show_command(self, command: str) -> None:
        self.found.command = redact_command(command, self.redactor)

    @contextmanager
    def trying(self, what: str, seconds: float | None = None) -> Iterator[None]:
        """One experiment. On trouble it is dropped with a note, and what it has found so far stays."""
        self.user.note(what)
        outer = self._deadline
        self._deadline = min(outer, time.monotonic() + (seconds or self.settings.debug_timeout))
        try:
            yield
        except TimeIsUp:
            self.found.notes.append(f"There was no time to finish {what}. Raise debug_timeout.")
        except (Error, OSError, *DAMAGED) as error:
            reason = self.redactor.redact(str(error)).partition("\n")[0].rstrip(".")
            self.found.notes.append(f"There was trouble with {what}: {reason}.")
        finally:
            self._deadline = outer

    def run(
        self,
        command: str = "",
        probes: Sequence[Probe] = (),
        *,
        prepare: Prepare | None = None,
        stalls: StallWatch | None = None,
    ) -> CheckRun:
        """Raises `TimeIsUp`. With no probes, it is the check just as the user runs it."""
        if self.seconds_left <= 0:
            raise TimeIsUp
        run = self.runner.run(
            prepare,
            command=command or None,
            confined=False,
            probes=probes,
            cancelled=lambda: self.seconds_left <= 0,
            stalls=stalls or (StallWatch(self._patience) if self._patience else None),
        )
        if run.finished.stopped and self.seconds_left <= 0:
            raise TimeIsUp
        return run
