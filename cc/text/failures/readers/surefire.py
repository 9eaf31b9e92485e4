"""Maven's Surefire and Failsafe print only the failures, in a form that depends on their version and on JUnit's."""

import re
from collections import Counter
from collections.abc import Sequence

from cc.core.results import TestId, TestOutcome, TestResult
from cc.text.failures.readers.common import (
    FAILED,
    PASSED,
    SKIPPED,
    Listed,
    block_after,
    failure,
    without_repeats,
)

_LEVEL = re.compile(r"\[(?:INFO|WARNING|ERROR)] ?")
_COUNTS = re.compile(r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})(.*)")
_CLASS = re.compile(r"Running ([\w.$]+)$|Tests run: .* -+ in ([\w.$]+)$")
_FAILURE = re.compile(r"(?!Tests run)(\S.*?) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!")
_END = re.compile(r".*Time elapsed: |Results ?:|Running |Failures: *$|Errors: *$")
_FLAKE = re.compile(r"(?:(\w+)\(([\w.$]+)\)|([\w.$]+)\.(\w+))$")


def read(lines: Sequence[str]) -> Listed:
    lines = [line[level.end() :] if (level := _LEVEL.match(line)) else line for line in lines]
    tests: list[TestResult] = []
    flakes: set[TestId] = set()
    totals, owner, in_flakes = None, "", False
    for at, line in enumerate(lines):
        if running := _CLASS.match(line):
            owner = running[1] or running[2]
        elif heading := _FAILURE.match(line):
            tests.append(failure(_id(heading[1], owner), lines, at, block_after(lines, at, _END)))
        elif (counts := _COUNTS.match(line)) and "Time elapsed" not in counts[5]:
            ran, failures, errors, skipped = map(int, counts.groups()[:4])
            totals, in_flakes = totals or Counter[TestOutcome](), False
            totals.update({FAILED: failures + errors, SKIPPED: skipped, PASSED: ran - failures - errors - skipped})
        elif line.startswith(("Flakes:", "Flaked tests:")):
            in_flakes = True
        elif in_flakes and (flake := _FLAKE.match(line)):
            flakes.add(TestId("", (flake[2] or flake[3],), flake[1] or flake[4]))
    tests = [
        test._replace(outcome=PASSED, flaky=True) if test.id in flakes else test for test in without_repeats(tests)
    ]
    return Listed(tests, totals)


def _id(title: str, owner: str) -> TestId:
    """`method(Class)`, `Class.method`, a method of the class that is running, or that class as a whole."""
    if title == owner:
        return TestId("", (owner,), "")
    old = re.fullmatch(r"(.+)\(([\w.$]+)\)", title)
    if old and ("." in old[2] or old[2] == owner):
        return TestId("", (old[2],), old[1])
    if new := re.fullmatch(r"([\w.$]+)\.(.+)", title):
        return TestId("", (new[1],), new[2])
    return TestId("", (owner,) if owner else (), title)
