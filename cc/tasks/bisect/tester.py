"""Runs the check on states of the project, and says how each compares with the failure that is being traced."""

import threading
import time
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial

from cc.base.background import background_all
from cc.core.errors import Error, Stopped
from cc.core.sandbox import Finished
from cc.tasks.bisect.states import State, States
from cc.text.cleaning import clean
from cc.text.failures.comparison import is_same_failure
from cc.workspace.trial.sandbox import TrialSandbox

_COMPARED_CHARS = 1_000_000
_SKIP_STATUS = 125  # as for git bisect run
_QUICK_SECONDS = 2


class CheckResult(Enum):
    GOOD = "passes"
    BAD = "fails"
    SKIP = "fails in another way, so it is skipped"


class NoCulprit(Error):
    exit_code = 1


class Tester:
    def __init__(
        self,
        sandbox: TrialSandbox,
        states: States,
        *,
        run_seconds: float,
        all_seconds: float,
        jobs: int = 1,
        report: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.jobs = jobs
        self.runs = 0
        self.failure = Finished(1, "")
        self._sandbox = sandbox
        self._states = states
        self._run_seconds = run_seconds
        self._all_seconds = all_seconds
        self._started = time.monotonic()
        self._report = report
        self._over = threading.Event()

    def run(self, state: State) -> Finished:
        self.runs += 1
        run = self._sandbox.run_check(
            self._run_seconds, cancelled=self._is_over, prepare=partial(self._states.put, state)
        )
        if self._is_over():
            raise Stopped(f"stopped: the time limit of {self._all_seconds:g} s was reached; raise it with --timeout.")
        return run

    def test(self, states: Sequence[tuple[str, State]]) -> list[CheckResult]:
        """Each state comes with its name. They run `jobs` at a time."""
        futures = background_all((partial(self.run, state) for _, state in states), threads=self.jobs)
        try:
            verdicts = [self._verdict(future.result()) for future in futures]
        except BaseException:
            self._over.set()
            for future in futures:  # Their processes must end before the scratch folder goes.
                future.exception()
            raise
        for (name, _), verdict in zip(states, verdicts, strict=True):
            self._report(f"{name}: {verdict.value}")
        return verdicts

    def confirm(self, bad: State, good: State | None = None) -> None:
        """Raises `NoCulprit` if either ends otherwise this time. A quick check is repeated more often."""
        is_quick = time.monotonic() - self._started < _QUICK_SECONDS * self.runs
        expected = [(bad, False), *([(good, True)] if good is not None else [])] * (3 if is_quick else 1)
        if any(self.run(state).passed != passes for state, passes in expected):
            raise NoCulprit(
                "the check is flaky: on the same files, it passes on some runs and fails on others.\n"
                "Give one that repeats it, as in: -- 'for i in 1 2 3 4 5; do CHECK || exit; done'"
            )

    def _is_over(self) -> bool:
        return self._over.is_set() or time.monotonic() - self._started > self._all_seconds

    def _verdict(self, run: Finished) -> CheckResult:
        if run.passed:
            return CheckResult.GOOD
        if run.stopped or self.failure.stopped:
            return CheckResult.BAD if run.stopped and self.failure.stopped else CheckResult.SKIP
        text, original = (clean(one.output[-_COMPARED_CHARS:]) for one in (run, self.failure))
        is_comparable = run.status == self.failure.status or (run.status != _SKIP_STATUS and bool(text.strip()))
        return CheckResult.BAD if is_comparable and is_same_failure(text, original) else CheckResult.SKIP
