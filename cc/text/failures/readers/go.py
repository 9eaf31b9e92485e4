"""`go test`, quiet or verbose. A test's suite is its package, which is named only after its tests."""

import re
from collections.abc import Sequence
from itertools import pairwise

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import FAILED, OUTCOMES, PASSED, Listed, failure

RUNNING = re.compile(r"=== (RUN|CONT|NAME|PAUSE) +(\S+)")
RESULT = re.compile(r"\s*--- (FAIL|PASS|SKIP): (\S+) \(")
PACKAGE = re.compile(r"(ok|FAIL) {0,2}\t(\S+)(?:\t| (\[.* failed])|$)")
_LOGGED = re.compile(r"\s+\S+\.go:\d+: ")
_STANDARD_FRAME = re.compile(r"(\s+.*/src/)(?:testing/testing|runtime/panic)\.go:")
_CRASH = re.compile(r"panic: |fatal error: ")


class _Package:
    def __init__(self) -> None:
        self.started: dict[str, int] = {}
        self.ended: dict[str, tuple[str, int]] = {}
        self.said: dict[str, list[int]] = {}
        self.current = ""
        self.has_crashed = False

    def take(self, at: int, line: str) -> None:
        if running := RUNNING.match(line):
            self.started.setdefault(running[2], at)
            self.current = "" if running[1] == "PAUSE" else running[2]
        elif result := RESULT.match(line):
            self.current = result[2]
            if self.ended.get(self.current, ("", 0))[0] != "FAIL":  # With -count, it runs several times.
                self.ended[self.current] = (result[1], at)
        elif self.has_crashed or _CRASH.match(line) or line.startswith(("    ", "\t")):
            self.has_crashed |= bool(_CRASH.match(line))
            self.said.setdefault(self.current, []).append(at)

    def results(self, name: str, lines: Sequence[str]) -> list[TestResult]:
        """The test that was running when the program crashed never gets a result."""
        if self.has_crashed and self.current in self.started:
            self.ended.setdefault(self.current, ("FAIL", self.started[self.current]))
        suites = (name,) if name else ()
        tests = []
        for test, (status, at) in self.ended.items():
            if status == "PASS":
                tests.append(TestResult(TestId("", suites, test), PASSED, lines=(at + 1,)))
                continue
            said = self.said.get(test, [])
            # A log and a failure look alike. Where no panic gives the place, the last is likeliest to be a failure.
            located = [lines[number] for number in said if _LOGGED.match(lines[number])]
            trace = located[-1] if located else ""
            if self.has_crashed and test == self.current:
                trace = _without_standard_library([lines[number] for number in said])
            result = failure(TestId("", suites, test), lines, at, said, trace)
            tests.append(result._replace(outcome=OUTCOMES[status.lower()]))
        return _without_failed_parents(tests)


def read(lines: Sequence[str]) -> Listed:
    tests: list[TestResult] = []
    is_whole, has_ended, package = True, False, _Package()
    for at, line in enumerate(lines):
        if not (end := PACKAGE.match(line)):
            package.take(at, line)
            continue
        own = package.results(end[2], lines)
        # A package that does not build has diagnostics instead.
        if end[1] == "FAIL" and not end[3] and not any(test.outcome == FAILED for test in own):
            own.append(failure(TestId("", (end[2],), ""), lines, at, package.said.get(package.current, ())))
        tests += own
        is_whole &= bool(package.started) or "[no tests to run]" in line
        has_ended, package = True, _Package()
    if has_ended and is_whole and not (package.started or package.ended):
        return Listed.whole(tests)
    return Listed(tests + package.results("", lines))


def _without_standard_library(trace: list[str]) -> str:
    """Go may be installed anywhere, but every test is called from its package `testing`."""
    roots = tuple({found[1] for line in trace if (found := _STANDARD_FRAME.match(line))})
    return "\n".join(line for line in trace if not line.startswith(roots))


def _without_failed_parents(tests: list[TestResult]) -> list[TestResult]:
    """Go fails `TestA` along with `TestA/b`. That is no second failure, unless it has a message of its own."""
    names = sorted((test.id.suites, test.id.name.split("/")) for test in tests if test.outcome == FAILED)
    parents = {
        (suites, "/".join(name))
        for (suites, name), (next_suites, next_name) in pairwise(names)
        if suites == next_suites and len(next_name) > len(name) and next_name[: len(name)] == name
    }
    return [test for test in tests if test.message or (test.id.suites, test.id.name) not in parents]
