"""`cargo test`. A test's file is the root of its target, and its suites are the target and its modules."""

import re
from collections.abc import Sequence

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import OUTCOMES, Listed, block_after, failure, totals_in, without_repeats

_TARGET = re.compile(r" +(?:Running (?:(?:unittests )?(\S+\.rs) \()?.*[/\\](\w+)-[0-9a-f]{16}|Doc-tests (\S+))")
_RESULT = re.compile(r"test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)(?:, (.*))?$")
_FAILURE = re.compile(r"---- (.+) stdout ----$")
_END = re.compile(r"---- .+ stdout ----$|failures:$|successes:$")
_TOTALS = re.compile(r"test result: \w+\. \d+ passed")
_DOC_TEST = re.compile(r"(\S+\.\w+) - (.*?) ?\(line \d+\)")
_PANIC = re.compile(r"thread '.*' (?:\(\d+\) )?panicked at (.*)")


def read(lines: Sequence[str]) -> Listed:
    tests: list[TestResult] = []
    own: list[TestResult] = []  # of the target that is running
    file, target, is_failures = "", "", False
    for at, line in enumerate(lines):
        if running := _TARGET.match(line):
            file, target = (running[1] or "").replace("\\", "/"), running[2] or running[3]
        elif result := _RESULT.match(line):
            outcome = OUTCOMES[result[2].lower()]
            own.append(TestResult(_id(file, target, result[1]), outcome, result[3] or "", lines=(at + 1,)))
        elif line in ("failures:", "successes:"):
            is_failures = line == "failures:"
        elif is_failures and (heading := _FAILURE.match(line)):
            own.append(_explained(_id(file, target, heading[1]), lines, at))
        elif _TOTALS.match(line):
            tests += map(_without_line_number, without_repeats(own))
            own = []
    is_cut_short = sum(bool(re.match(r"running \d+ tests?$", line)) for line in lines) > sum(
        line.startswith("test result: ") for line in lines
    )
    tests += map(_without_line_number, without_repeats(own))
    return Listed(tests, None if is_cut_short else totals_in(lines, _TOTALS))


def _id(file: str, target: str, path: str) -> TestId:
    suites = [target] if target else []
    if doc_test := _DOC_TEST.fullmatch(path):
        return TestId(doc_test[1], tuple(suites), path.removeprefix(f"{doc_test[1]} - "))
    *modules, name = path.split("::")
    return TestId(file, (*suites, *modules), name)


def _without_line_number(test: TestResult) -> TestResult:
    """A doc test is named after its line, which moves with every edit above it."""
    return test._replace(id=test.id._replace(name=re.sub(r"\(line \d+\)$", "(doc test)", test.id.name)))


def _explained(test: TestId, lines: Sequence[str], heading: int) -> TestResult:
    """What the test has printed comes before its panic. Since Rust 1.73, the message has lines of its own."""
    block = block_after(lines, heading, _END)
    for at in block:
        if panic := _PANIC.match(lines[at]):
            start = at + 1 if panic[1].endswith(":") else at
            return failure(test, lines, heading, range(start, block.stop), lines[at])
    return failure(test, lines, heading, block)
