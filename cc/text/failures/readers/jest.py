"""Jest: for each file a heading, with `--verbose` a tree of its tests, and then its failures."""

import re
from collections.abc import Sequence

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import (
    FAILED,
    OUTCOMES,
    Headings,
    Listed,
    block_after,
    failure,
    totals_in,
    without_repeats,
)

_FILE = re.compile(r" ?(?:PASS|FAIL)  ?(?: ?([^\s/]+)  ?)?(\S.*\.\w+)(?: \([\d.]+ ?m?s.*\))?$")
_ROW = re.compile(r"( +)(?:([✓✕√×]|○(?= skipped)|✎(?= todo)) (?:skipped |todo )?)?(\S.*?)(?: \([\d.]+ ?m?s\))?$")
_FAILURE = re.compile(r"  ● (?!Console$| )(.*)")
_END = re.compile(r"  ● | ?(?:PASS|FAIL) |Test Suites: |Summary of all|-{10}")
_TOTALS = re.compile(r"Tests: +.*\d+ total$")
_WHOLE_FILE = "Test suite failed to run"


def read(lines: Sequence[str]) -> Listed:
    tests: list[TestResult] = []
    file, project, suites = "", tuple[str, ...](), None
    for at, line in enumerate(lines):
        if heading := _FILE.match(line):
            file, project, suites = heading[2], (heading[1],) if heading[1] else (), Headings()
        elif named := _FAILURE.match(line):
            *path, name = ("",) if named[1] == _WHOLE_FILE else named[1].split(" › ")
            suites = None
            if file or path:  # Otherwise it is a warning about the settings, or a list of open handles.
                tests.append(failure(TestId(file, (*project, *path), name), lines, at, block_after(lines, at, _END)))
        elif suites and (row := _ROW.match(line)):
            if row[2]:
                test = TestId(file, (*project, *suites.above(len(row[1]))), row[3])
                tests.append(TestResult(test, OUTCOMES[row[2]], lines=(at + 1,)))
            else:
                suites.open(len(row[1]), row[3])
        else:
            suites = None
            if line.startswith("Test Suites: "):
                file = ""
    tests = without_repeats(tests)
    if (totals := totals_in(lines, _TOTALS)) is not None:
        totals[FAILED] += sum(not test.id.name for test in tests)
    return Listed(tests, totals)
