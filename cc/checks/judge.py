"""Runs the check on states of the project, and says how each compares with the failure that is being traced."""

import threading
import time
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial

from cc.base.background import all_results
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Flaky
from cc.checks.states import State, States
from cc.core.errors import Stopped
from cc.text.failures.comparison import Comparison
from cc.text.failures.identity import family_of
from cc.workspace.trial.checkout import Unfaithful

_SKIP_STATUS = 125  # as for git bisect run
_QUICK_SECONDS = 2


class StateVerdict(Enum):
    GOOD = "passes"
    GOOD_IN_PART = "the failing tests pass, though others fail"
    GOOD_UNTESTED = "passes, but does not run the failing tests"
    BAD = "fails"
    BAD_OTHERWISE = "fails, though not in the same words"
    SKIP = "fails in another way, so it is skipped"
    UNFAITHFUL = "cannot be made as it was, so it is skipped"

    @property
    def is_good(self) -> bool:
        return self in (StateVerdict.GOOD, StateVerdict.GOOD_IN_PART, StateVerdict.GOOD_UNTESTED)

    @property
    def is_bad(self) -> bool:
        return self in (StateVerdict.BAD, StateVerdict.BAD_OTHERWISE)

    @property
    def is_skipped(self) -> bool:
        return not (self.is_good or self.is_bad)


class StateJudge:
    def __init__(
        self,
        runner: CheckRunner,
        states: States,
        *,
        seconds: float,
        jobs: int = 1,
        report: Callable[[str], None] = lambda text: None,
    ) -> None:
        """`seconds` is the time for all runs together."""
        self.jobs = jobs
        self.failure: CheckRun | None = None
        self.last_bad: CheckRun | None = None  # the latest run that has shown the failure
        self.obstacle = ""  # why a state could not be made, the last time that happened
        self._runner = runner
        self.states = states
        self._seconds = seconds
        self._started = time.monotonic()
        self._report = report
        self._over = threading.Event()

    def run_plainly(self) -> CheckRun:
        """On the working tree, with no probes."""
        return self._in_time(self._runner.run(partial(self.states.put, State()), probes=(), cancelled=self._is_over))

    def take_failure(self, plain: CheckRun) -> CheckRun:
        """Runs the working tree again, to learn all its tests. Raises `Flaky`."""
        prepare = partial(self.states.put, State())
        self.failure = self._in_time(self._runner.repeat(plain, prepare=prepare, cancelled=self._is_over))
        if self.failure.passed:
            raise Flaky
        if self._is_quick():
            self._expect([(State(), False)] * 2)
        return self.failure

    def judge(self, states: Sequence[tuple[str, State]]) -> list[StateVerdict]:
        """Each state comes with its name. They run `jobs` at a time."""
        works = (partial(self._judge_one, state) for _, state in states)
        verdicts = all_results(works, threads=self.jobs, cancel=self._over.set)
        for (name, _), verdict in zip(states, verdicts, strict=True):
            self._report(f"{name}: {verdict.value}")
        return verdicts

    def confirm(self, bad: State, good: State) -> None:
        """Raises `Flaky` if either ends otherwise this time. A quick check is repeated more often."""
        self._expect([(bad, False), (good, True)] * (3 if self._is_quick() else 1))

    def _expect(self, expected: list[tuple[State, bool]]) -> None:
        if any(self._judge_one(state).is_good != is_good for state, is_good in expected):
            raise Flaky

    def _judge_one(self, state: State) -> StateVerdict:
        try:
            run = self._runner.run(partial(self.states.put, state), cancelled=self._is_over)
        except Unfaithful as error:
            self.obstacle = str(error)
            return StateVerdict.UNFAITHFUL
        return self._verdict(self._in_time(run))

    def _in_time(self, run: CheckRun) -> CheckRun:
        if self._is_over():
            raise Stopped(f"stopped: the time limit of {self._seconds:g} s was reached; raise it with --timeout.")
        return run

    def _is_quick(self) -> bool:
        return time.monotonic() - self._started < _QUICK_SECONDS * self._runner.runs

    def _is_over(self) -> bool:
        return self._over.is_set() or time.monotonic() - self._started > self._seconds

    def _verdict(self, run: CheckRun) -> StateVerdict:
        failure, ended = self.failure, run.finished
        assert failure
        if run.passed:
            can_tell = failure.record.failed and run.record.tests_complete
            if can_tell and not run.compared_with(failure).fixed:
                return StateVerdict.GOOD_UNTESTED
            return StateVerdict.GOOD
        if ended.stopped or failure.finished.stopped:
            return StateVerdict.BAD if ended.stopped and failure.finished.stopped else StateVerdict.SKIP
        if ended.status != failure.finished.status and (ended.status == _SKIP_STATUS or not ended.output.strip()):
            return StateVerdict.SKIP
        if run.fails_like(failure):
            self.last_bad = run
            return StateVerdict.BAD if run.has_messages_of(failure) else StateVerdict.BAD_OTHERWISE
        if failure.record.failed and _all_fixed(run.compared_with(failure), len(failure.record.failed)):
            return StateVerdict.GOOD_IN_PART
        return StateVerdict.SKIP


def _all_fixed(comparison: Comparison, count: int) -> bool:
    """Cases are often numbered. So if another case of a test fails, it may be the same one under another number."""
    fixed = {family_of(test.id) for test in comparison.fixed}
    return len(comparison.fixed) == count and fixed.isdisjoint(family_of(test.id) for test in comparison.newly_failing)
