"""The failure that is being examined, and whether a run shows it."""

import re

from cc.checks.run import CheckRun
from cc.core.results import TestId, TestOutcome
from cc.debug.experiments import Experiments
from cc.debug.selection import Selection, selection_for, with_variable
from cc.text.failures.identity import function_of


class Victim:
    """The first test that has failed, or where the tests are not known the check as a whole."""

    def __init__(self, experiments: Experiments, failure: CheckRun, selection: Selection | None = None) -> None:
        self.failure = failure
        self.test = next((test.id for test in failure.record.failed[:1] if test.id.name), None)
        self.selection = selection or selection_for(experiments.check, failure, experiments.project)
        self.alone = self.selection.command([self.test]) if self.selection and self.test else ""
        self.last_seconds = failure.seconds
        self._last = failure
        self._experiments = experiments

    @property
    def failed_elsewhere(self) -> bool:
        """Whether its last run has failed at another line than the first."""
        places = [
            next((test.place for test in run.record.failed if self._is_it(test.id)), None)
            for run in (self.failure, self._last)
        ]
        return len({(place.path, place.line) for place in places if place}) > 1

    @property
    def ran_alone(self) -> bool:
        return self.failure.record.tests_complete and len(self.failure.record.tests) == 1

    def fails_in(self, command: str) -> bool | None:
        """On one run with no probe. None if it has not run."""
        run = self._experiments.run(command)
        self.last_seconds, self._last = run.seconds, run
        return self.failed_in(run)

    def failed_in(self, run: CheckRun) -> bool | None:
        if not self.test:
            return False if run.passed else (run.fails_like(self.failure) or run.ending == self.failure.ending or None)
        if any(self._is_it(test.id) for test in run.record.failed):
            return True
        totals = run.record.totals or {}
        if totals.get(TestOutcome.PASSED) or (run.passed and not totals and "no tests to run" not in run.text):
            return False
        # A quiet runner may name no test.
        return None if run.record.failed or run.passed or not totals.get(TestOutcome.FAILED) else True

    def always(self, outcome: bool, command: str, times: int) -> bool:
        return all(self.fails_in(command) is outcome for _ in range(times))

    def _is_it(self, other: TestId) -> bool:
        """The output names a test less fully than a report does."""
        assert self.test
        pairs = ((self.test.file, other.file), (".".join(self.test.suites), ".".join(other.suites)))
        is_near = all(ours.endswith(theirs) or theirs.endswith(ours) for ours, theirs in pairs)
        return is_near and (other.name == self.test.name or other.name == function_of(self.test))


def afresh(experiments: Experiments, command: str) -> str:
    """Go would give the result that it has kept."""
    if experiments.has_code("go") and not re.search(r"-count[= ]", command):
        return with_variable(command, 'GOFLAGS="$(go env GOFLAGS) -count=1"')
    return command
