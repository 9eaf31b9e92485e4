"""The runs of the check before any edit: as the user would run it, in the sandbox, and traced."""

import threading
import time
from concurrent.futures import Future
from typing import NamedTuple

from cc.agent.editing.session import EditSession
from cc.agent.limits import Limits
from cc.agent.prefetch import Prefetch
from cc.agent.runtime import Runtime
from cc.base.background import background
from cc.core.errors import Error, Stopped
from cc.core.sandbox import Finished
from cc.knowledge.suspects.clues import Observed
from cc.sandbox.endings import ending, why_unrunnable
from cc.tasks.fix import baseline
from cc.tasks.fix.blame import blamed_lines
from cc.tasks.fix.request import FixRequest
from cc.tasks.fix.tracing.trace import Trace, Tracer
from cc.text.cleaning import clean
from cc.text.failures.failed_tests import failed_tests

_NAMED_CHARS = 1_000_000


class FirstRun(NamedTuple):
    run: Finished
    observed: Observed | None = None  # None if it passes


def check_unedited(runtime: Runtime, request: FixRequest, editing: EditSession, prefetch: Prefetch) -> FirstRun:
    user, sandbox = runtime.user, editing.sandbox
    user.note(f"running the check: {runtime.redactor.redact(request.check)}")
    limits = Limits(runtime.settings)
    with _SandboxRuns(runtime, editing) as inside:
        reference = baseline.run_unconfined(runtime, sandbox)
        seconds = inside.take_reference(reference)
        if limit := limits.time_limit():
            raise Stopped(f"stopped: {limit}.")
        if request.is_fix and reference.passed:
            return FirstRun(reference)
        if request.is_fix and (complaint := why_unrunnable(reference)):
            raise Error(f"cannot run the check: {runtime.redactor.redact(complaint)}")
        prefetch.start()
        if reference.stopped:  # A second wait would tell nothing new.
            user.note(f"it {ending(reference)}")
            return FirstRun(reference, Observed(request.check))
        user.note(f"it {ending(reference)}; running it in the sandbox ({sandbox.name})")
        run = baseline.run_confined(runtime, sandbox, reference, request.trust_sandbox, inside.confined(reference))
        if run.passed:
            return FirstRun(run)
        trace = inside.trace()
    if trace.note:
        user.note(trace.note)
    blamed = blamed_lines(editing, run, seconds) if runtime.settings.project_context else {}
    return FirstRun(run, Observed(request.check, trace.line_scores, blamed))


class _SandboxRuns:
    """They start at once where they cannot disturb the run outside: with no network, and files of their own.

    The traced run also serves as the run in the sandbox, if it ends as the one outside does.
    """

    def __init__(self, runtime: Runtime, editing: EditSession) -> None:
        self._runtime = runtime
        self._editing = editing
        self._timeout = baseline.check_seconds(runtime)
        is_wanted = runtime.settings.trace_timeout and runtime.settings.project_context
        self._tracer = Tracer(editing.sandbox, editing.trial, runtime.settings.trace_timeout) if is_wanted else None
        self._over = threading.Event()
        self._started = time.monotonic()
        self._plain: Future[Finished] | None = None
        self._trace: Future[Trace] | None = None

    def __enter__(self) -> "_SandboxRuns":
        sandbox = self._editing.sandbox
        if sandbox.isolated and sandbox.is_quick and not self._runtime.settings.sandbox_network:
            self._start_trace()
            if not (self._trace and self._tracer and self._tracer.keeps_output):
                self._plain = background(self._run_plainly)
        return self

    def __exit__(self, *exception: object) -> None:
        self._over.set()
        for future in (self._plain, self._trace):
            if future:
                future.exception()  # Its processes must end before the scratch folder goes.

    def take_reference(self, reference: Finished) -> float:
        """The run outside has just ended. Returns its seconds."""
        seconds = time.monotonic() - self._started
        if self._tracer:
            self._tracer.pace(seconds, failed_tests(clean(reference.output[-_NAMED_CHARS:])))
        return seconds

    def confined(self, reference: Finished) -> Finished:
        if not self._plain and self._tracer and self._tracer.keeps_output and (self._trace or not reference.passed):
            run = self.trace().run
            if run and baseline.agrees(run, reference, self._runtime):
                return run
        return self._plain.result() if self._plain else self._run_plainly()

    def trace(self) -> Trace:
        self._start_trace()
        return self._trace.result() if self._trace else Trace({})

    def _start_trace(self) -> None:
        if (tracer := self._tracer) and tracer.is_possible and not self._trace:
            self._trace = background(lambda: tracer.run(self._timeout, self._over.is_set))

    def _run_plainly(self) -> Finished:
        return self._editing.sandbox.run_check(self._timeout, cancelled=self._over.is_set)
