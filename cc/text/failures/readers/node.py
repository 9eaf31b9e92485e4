"""The `spec` reporter of `node --test`: a tree of all tests, and then each failure with its file."""

import re
from collections import Counter
from collections.abc import Sequence

from cc.core.results import TestId, TestOutcome, TestResult
from cc.text.failures.readers.common import (
    EXPECTED_FAILURE,
    FAILED,
    OUTCOMES,
    Headings,
    Listed,
    block_after,
    failure,
    matches,
)

_ROW = re.compile(r"( *)([▶✔✖﹣⚠]) (.*?)( \([\d.]+ms\))?(?: # (.*))?$")
_FILE = re.compile(r"test at (.*):\d+:\d+$")
_UNINDENTED = re.compile(r"\S")
_TOTAL = re.compile(r"ℹ (pass|fail|cancelled|skipped|todo) (\d{1,9})$")


def read(lines: Sequence[str]) -> Listed:
    tests: list[TestResult] = []
    unexplained: dict[str, list[int]] = {}  # indexes into `tests`, by name
    suites = Headings()
    for at, row in matches(_ROW, lines):
        indent, mark, name, is_timed = len(row[1]), row[2], row[3], bool(row[4])
        if mark == "▶" and not is_timed:
            suites.open(indent, name)
        elif at and (file := _FILE.match(lines[at - 1])):
            if mark == "✖" and not row[5]:
                _explain(tests, unexplained.get(name, []), TestId(file[1], (), name), lines, at)
        elif suites.is_open(indent, name):  # A suite is named again at its end.
            suites.above(indent)
        elif is_timed and mark != "▶":
            outcome = EXPECTED_FAILURE if mark == "⚠" or (mark == "✖" and row[5]) else OUTCOMES[mark]
            if outcome == FAILED:
                unexplained.setdefault(name, []).append(len(tests))
            tests.append(TestResult(TestId("", suites.above(indent), name), outcome, lines=(at + 1,)))
    totals = Counter[TestOutcome]()
    for _, total in matches(_TOTAL, lines):
        totals[EXPECTED_FAILURE if total[1] == "todo" else OUTCOMES[total[1]]] += int(total[2])
    return Listed(tests, totals or None)


def _explain(tests: list[TestResult], namesakes: list[int], test: TestId, lines: Sequence[str], at: int) -> None:
    """The failures come in the order of the tree."""
    block = block_after(lines, at, _UNINDENTED)
    if namesakes:
        index = namesakes.pop(0)
        tests[index] = failure(tests[index].id._replace(file=test.file), lines, at, block)
    else:
        tests.append(failure(test, lines, at, block))
