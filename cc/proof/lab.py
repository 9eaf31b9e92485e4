"""Runs the check, or another command, on a patch and on variants of it."""

import math
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from cc.base.background import all_results
from cc.checks.probes.probe import Probe
from cc.checks.probes.writes import Writes
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Prepare
from cc.checks.stalls import StallWatch
from cc.core.changes import Content
from cc.core.user import User
from cc.core.wording import first_names
from cc.proof.candidate import Candidate
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

T = TypeVar("T")
Files = Mapping[str, Content | None]

# It is a syntax error in every language, and a program that is started as a script finds no interpreter.
_UNREADABLE = b"#!/cc/made/this/file/unreadable\n)))) ((((\n"


class Lab:
    def __init__(self, runner: CheckRunner, trial: Trial, candidate: Candidate, user: User) -> None:
        self.runs = 0
        self.chance = runner.chance
        self.before = candidate.put_before
        self.after = candidate.put_after
        self._runner = runner
        self._trial = trial
        self._user = user
        self._over = threading.Event()
        self.side_by_side = runner.runs_apart and (os.cpu_count() or 1) > 1

    @property
    def check_never_ends(self) -> bool:
        """It goes on to watch the files, so nothing can follow it."""
        return self._runner.sandbox.launcher.always_waits

    def variant(self, files: Files) -> Prepare:
        """The patch, with these files instead."""

        def prepare(layer: Layer) -> None:
            self.after(layer)
            layer.write_all(files, self._trial.cwd)

        return prepare

    def run(
        self, prepare: Prepare, *, command: str | None = None, probe: Probe | None = None, seconds: float | None = None
    ) -> CheckRun:
        self.runs += 1
        probes = [*self._runner.probes, probe] if probe else None
        return self._runner.run(prepare, command=command, probes=probes, seconds=seconds, cancelled=self._over.is_set)

    def run_until_failure(self, prepare: Prepare) -> CheckRun:
        """For a run whose pass would count for the patch, or against its need."""
        self.runs += 1
        return self._runner.run_until_failure(prepare, seconds=math.inf, cancelled=self._over.is_set)

    def run_patiently(self, prepare: Prepare, seconds: float) -> CheckRun:
        """No stall ends it."""
        self.runs += 1
        return self._runner.run(prepare, seconds=seconds, cancelled=self._over.is_set, stalls=StallWatch(0))

    def passes_without(self, paths: Sequence[str], files: Files | None = None) -> bool:
        """A check that still passes when these are made unreadable does not read them."""
        self._user.note(f"making sure that it reads {first_names(paths, 3)}")
        writes = Writes()
        spoiled = dict.fromkeys(paths, Content(_UNREADABLE, True))
        run = self.run(self.variant({**(files or {}), **spoiled}), probe=writes)
        return run.passed and writes.paths.isdisjoint(paths)  # It may generate them anew.

    def all(self, works: Sequence[Callable[[], T]]) -> list[T]:
        """Two at a time where that is safe."""
        if len(works) < 2 or not self.side_by_side:
            return [work() for work in works]
        return all_results(works, threads=2, cancel=self._over.set)
