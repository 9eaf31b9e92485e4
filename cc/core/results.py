"""What a run of a check has shown: its tests, and the diagnostics of its compilers and linters."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple

LineScores = Mapping[str, Mapping[int, float]]  # path in the project -> line -> above 0, up to 1


class TestOutcome(StrEnum):
    FAILED = "failed"
    PASSED = "passed"
    SKIPPED = "skipped"
    EXPECTED_FAILURE = "expected_failure"


class TestId(NamedTuple):
    """A part that the runner does not give is empty. With no name, it is a file or suite that failed as a whole."""

    file: str
    suites: tuple[str, ...]  # the outermost first
    name: str

    def __str__(self) -> str:
        return " > ".join(part for part in (self.file, *self.suites, self.name) if part)

    def redacted(self, redact: Callable[[str], str]) -> "TestId":
        return TestId(redact(self.file), tuple(map(redact, self.suites)), redact(self.name))


class Place(NamedTuple):
    path: str
    line: int
    column: int = 0


class TestResult(NamedTuple):
    id: TestId
    outcome: TestOutcome
    message: str = ""  # why it failed or was skipped
    place: Place | None = None  # where it failed
    lines: tuple[int, ...] = ()  # the lines of the output that name it and then explain it, counted from 1
    flaky: bool = False  # it passed, but only when it was run again
    retried: bool = False  # it was run again, and failed every time


class Diagnostic(NamedTuple):
    place: Place
    code: str
    message: str
    severity: str  # error or warning, or empty if the line does not say
    line: int = 0  # of the output


class RunRecord(NamedTuple):
    """With no runner, the tests are unknown, which is not to say that there are none."""

    tests: tuple[TestResult, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    runners: tuple[str, ...] = ()
    totals: Mapping[TestOutcome, int] | None = None  # as the runners counted, if all of them came to their end
    tests_complete: bool = False  # every test that those runners ran or skipped is listed
    diagnostics_complete: bool = False  # the tools counted their errors, and all are listed

    @property
    def failed(self) -> list[TestResult]:
        return [test for test in self.tests if test.outcome == TestOutcome.FAILED]

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]
