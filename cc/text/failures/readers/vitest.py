"""Vitest gives a test's whole path, for each failure, and with its verbose reporter for every test."""

import re
from collections.abc import Sequence

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import (
    FAILED,
    OUTCOMES,
    Listed,
    block_after,
    failure,
    matches,
    totals_in,
    without_repeats,
)

_PATH = r"(?:\|(?P<project>[^|]+)\| | (?P<badge>\S+)  )?(?P<file>\S[^>]*?\.\w+)(?::\d+:\d+)?"
_ROW = re.compile(rf" (?P<mark>[✓×↓□]) {_PATH} > (?P<names>.*?)(?: \d+ms)?(?P<retry> \(retry x\d+\))?$")
_FAILURE = re.compile(rf" FAIL  {_PATH}(?: > (?P<names>.*)| \[ .* ])$")
_SECTION = re.compile(r"⎯+ (Failed Suites|Failed Tests|Unhandled Rejection|Unhandled Error|Uncaught Exception) ")
_END = re.compile(r"⎯{3}| FAIL  | Test Files ")
_TOTALS = re.compile(r" +Tests  (?:no tests|.*\(\d+\))$")


def read(lines: Sequence[str]) -> Listed:
    tests = []
    for at, row in matches(_ROW, lines):
        outcome = OUTCOMES[row["mark"]]
        tests.append(TestResult(_id(row), outcome, lines=(at + 1,), flaky=bool(row["retry"]) and outcome != FAILED))
    shared, sections = 0, [(at, match[1]) for at, match in matches(_SECTION, lines)]
    for at, heading in matches(_FAILURE, lines):
        # Tests that fail alike are listed together, above one error.
        shared = max(shared, at)
        while shared + 1 < len(lines) and _FAILURE.match(lines[shared + 1]):
            shared += 1
        test = _id(heading)
        if test.name and max((one for one in sections if one[0] < at), default=(0, ""))[1] == "Failed Suites":
            test = TestId(test.file, (*test.suites, test.name), "")
        tests.append(failure(test, lines, at, block_after(lines, shared, _END)))
    for at, section in sections:
        if section.startswith(("Unhandled", "Uncaught")):
            tests.append(failure(TestId("", ("unhandled error",), ""), lines, at, block_after(lines, at, _END)))
    tests = without_repeats(tests)
    if (totals := totals_in(lines, _TOTALS)) is not None:
        totals[FAILED] += sum(not test.id.name for test in tests)
    return Listed(tests, totals)


def _id(match: re.Match[str]) -> TestId:
    *suites, name = (match["names"] or "").split(" > ")
    if project := match["project"] or match["badge"]:
        suites.insert(0, project)
    return TestId(match["file"], tuple(suites), name)
