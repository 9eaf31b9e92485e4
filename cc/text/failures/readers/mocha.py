"""Mocha: a tree of tests, the totals, and then the numbered failures. Only a stack trace names a test's file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import (
    OUTCOMES,
    PASSED,
    Headings,
    Listed,
    block_after,
    failure,
    matches,
    totals_in,
)

_PASSING = re.compile(r"  (\d{1,9}) passing \(\d+\w+\)$")
_TOTALS = re.compile(r"  \d+ (?:passing \(\d+\w+\)|pending|failing)$")
_ROW = re.compile(r"((?:  )+)(?:([✔✓√-]|\d+\)) )?(\S.*?)(?: \(\d+ms\))?$")
_FAILURE = re.compile(r"  \d+\) (.*)")
_END = re.compile(r"  \d+\) |-{10}|={10}|npm |  \d+ passing ")
_TEST_FRAME = re.compile(r"at (?:async )?Context\.\S+ \((?:file://)?(.*?):\d+:\d+\)")
_HOOK = re.compile(r'"(?:before|after) (?:all|each)" hook')
_MAX_DEPTH = 12


def read(lines: Sequence[str]) -> Listed:
    tests: list[TestResult] = []
    start = 0
    for at, passing in matches(_PASSING, lines):
        listed, failed_titles = _tree(lines, start, at)
        # Other programs print ticks too.
        if Counter(test.outcome for test in listed)[PASSED] == int(passing[1]):
            tests += listed
        start = at
        failing = next((line for line in lines[at + 1 : at + 3] if line.endswith(" failing")), "")
        if failing and _TOTALS.match(failing):
            tests += _failures(lines, at, int(failing.split()[0]), failed_titles)
    return Listed(tests, totals_in(lines, _TOTALS))


def _id(file: str, titles: Sequence[str]) -> TestId:
    """A hook's failure is that of its suite."""
    return TestId(file, tuple(titles[:-1]), "" if _HOOK.match(titles[-1]) else titles[-1])


def _tree(lines: Sequence[str], start: int, end: int) -> tuple[list[TestResult], dict[str, list[str]]]:
    """The tests that have not failed. Then the titles of each that has, under the one line that they make together."""
    suites, tests, failed = Headings(), [], {}
    for at, row in matches(_ROW, lines[start:end]):
        if not row[2]:
            suites.open(len(row[1]), row[3])
        elif row[2] in OUTCOMES:
            test = TestId("", suites.above(len(row[1])), row[3])
            tests.append(TestResult(test, OUTCOMES[row[2]], lines=(start + at + 1,)))
        else:
            titles = [*suites.above(len(row[1])), row[3]]
            failed[" ".join(titles)] = titles
    return tests, failed


def _failures(lines: Sequence[str], at: int, count: int, known: dict[str, list[str]]) -> Iterator[TestResult]:
    """A failure's titles take a line each, and the last ends with a colon. Old versions put them on one line."""
    for _ in range(count):
        at = block_after(lines, at, _FAILURE).stop
        if at == len(lines) or not (heading := _FAILURE.match(lines[at])):
            return
        titles, last = [heading[1]], at
        while (
            last + 1 < len(lines) and len(titles) < _MAX_DEPTH and _is_title(lines[last + 1], len(titles), titles[-1])
        ):
            last += 1
            titles.append(lines[last].strip())
        titles[-1] = titles[-1].removesuffix(":")
        if len(titles) == 1:
            titles = known.get(titles[0], titles)
        block = block_after(lines, last, _END)
        files = _TEST_FRAME.findall("\n".join(lines[block.start : block.stop]))
        yield failure(_id(files[-1] if files else "", titles), lines, last, block)


def _is_title(line: str, depth: int, above: str) -> bool:
    """Each is indented further than the one above. A suite's title may itself end with a colon."""
    indent = len(line) - len(line.lstrip())
    return indent == 5 + 2 * depth or (not above.endswith(":") and bool(line.strip()))
