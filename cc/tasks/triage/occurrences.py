"""What is kept of one log: its failures, and how its tests went."""

from collections.abc import Mapping
from typing import NamedTuple

from cc.core.results import TestOutcome, TestResult
from cc.store.history.jobs import Earlier
from cc.store.history.standing import Standing


class Evidence(NamedTuple):
    line: int
    text: str


class Occurrence(NamedTuple):
    """One failure in one log. All its text is redacted."""

    fingerprint: str
    title: str
    evidence: tuple[Evidence, ...]
    ending: str = ""  # how the CI system says that the job ended
    test: TestResult | None = None
    is_from_report: bool = False
    earlier: tuple[Earlier, ...] = ()  # what a history of an earlier format has for it
    standing: Standing | None = None
    source: tuple[str, int] | None = None  # its test's file in the project, and the line or 0

    @property
    def passed_later(self) -> bool:
        return bool(self.test and self.test.flaky)


class Examined(NamedTuple):
    failures: tuple[Occurrence, ...] = ()
    cancelled: bool = False
    error: str = ""
    unfinished: bool = False  # A runner was killed, or gave up.
    runners: tuple[str, ...] = ()
    totals: Mapping[TestOutcome, int] | None = None
    test_keys: str = ""  # if it names every test that ran

    @property
    def tests_run(self) -> int:
        return sum(count for outcome, count in (self.totals or {}).items() if outcome != TestOutcome.SKIPPED)

    @property
    def has_failed(self) -> bool:
        return not all(failure.passed_later for failure in self.failures)

    @property
    def is_empty(self) -> bool:
        """A runner has ended without running any test."""
        return self.totals is not None and not (self.tests_run or self.failures or self.error or self.unfinished)

    @property
    def is_clean(self) -> bool:
        return not (self.failures or self.cancelled or self.error or self.unfinished or self.is_empty)
