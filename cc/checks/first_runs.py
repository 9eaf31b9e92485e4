"""The runs of the unedited check in the sandbox, plain and traced, beside the run outside it."""

import math
import threading
import time
from concurrent.futures import Future
from typing import Self

from cc.base.background import background
from cc.base.settings.schema import Settings
from cc.checks.probes.tracing import Tracing, dropped
from cc.checks.run import CheckRun, Trace
from cc.checks.runner import CheckRunner
from cc.core.errors import Error
from cc.workspace.project import Project

# A run in the sandbox may take this many times as long as the one outside, and so much more for empty caches.
_SLOWER, _COLD_SECONDS = 10, 120


class SandboxRuns:
    """They start at once where they cannot disturb the run outside: with no network, and files of their own.

    The traced run also serves as the run in the sandbox, if it ends as the one outside does.
    """

    def __init__(self, runner: CheckRunner, project: Project, settings: Settings, *, at_once: bool = True) -> None:
        self._runner = runner
        self._at_once = at_once
        self._tracing = None
        if settings.trace_timeout and settings.project_context:
            tracing = Tracing(project, settings.trace_timeout)
            self._tracing = tracing if tracing.is_possible else None
        self._most_seconds = math.inf
        self._over = threading.Event()
        self._plain: Future[CheckRun] | None = None
        self._traced: Future[CheckRun] | None = None

    def __enter__(self) -> Self:
        if self._at_once and self._runner.runs_apart:
            self._start_trace()
            if not (self._tracing and self._tracing.keeps_output):
                self._plain = background(self._run_plainly)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._over.set()
        for future in (self._plain, self._traced):
            if future:
                future.exception()  # Its processes must end before the scratch folder goes.
        if self._tracing:
            self._tracing.close()
            self._tracing = None

    def take_reference(self, reference: CheckRun) -> None:
        """The run outside has just ended."""
        self._most_seconds = _SLOWER * reference.seconds + _COLD_SECONDS
        if self._tracing:
            self._tracing.pace(reference.seconds, reference.record.failed, has_passed=reference.passed)

    def confined(self, reference: CheckRun) -> CheckRun:
        if reference.finished.stopped:  # It need only get as far.
            self.close()
            return self._runner.run(probes=(), seconds=reference.patience)
        if self._tracing and self._tracing.keeps_output and (self._traced or not reference.passed):
            self._start_trace()
            if self._traced and not self._traced.exception() and self._traced.result().agrees_with(reference):
                return self._traced.result()
        run = self._plain.result() if self._plain else self._run_plainly()
        return run if run.finished.stopped else self._runner.repeat(reference, run)

    def trace(self) -> Trace | None:
        """Trouble is never raised."""
        self._start_trace()
        try:
            return self._traced.result().trace if self._traced else None
        except (Error, OSError) as error:
            return dropped(str(error))

    def _run_plainly(self) -> CheckRun:
        """A check that lacks a service may try to reach it for ever."""
        started = time.monotonic()

        def is_late() -> bool:
            return time.monotonic() - started > self._most_seconds

        run = self._runner.run(cancelled=lambda: self._over.is_set() or is_late())
        if run.finished.stopped and is_late():
            return run._replace(finished=run.finished._replace(stopped=f"it had not ended after {run.seconds:.0f} s"))
        return run

    def _start_trace(self) -> None:
        runner, tracing = self._runner, self._tracing
        if not tracing or self._traced:
            return
        probes, seconds = [*runner.probes, tracing], runner.seconds
        if not tracing.keeps_output:
            probes, seconds = [tracing], min(seconds, tracing.most_seconds)
        self._traced = background(lambda: runner.run(probes=probes, seconds=seconds, cancelled=self._over.is_set))
