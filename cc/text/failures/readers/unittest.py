"""Python's unittest, and the runners that are built on it. A test's suite is its module and class."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cc.core.results import TestId, TestOutcome, TestResult
from cc.text.failures.readers.common import (
    EXPECTED_FAILURE,
    FAILED,
    OUTCOMES,
    PASSED,
    SKIPPED,
    Listed,
    block_after,
    failure,
    matches,
    without_repeats,
)

_TEST = r"(\w\S*) \(([\w.]+)\)"
_AS_IT_RUNS = re.compile(_TEST)
_STATUS = re.compile(r".* \.\.\. (ok|FAIL|ERROR|skipped|expected|unexpected)(?: failure| success| ['\"](.*).)?$")
_HEADING = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s])?: (?:{_TEST}|([\w.]+)\.(\w+)$)")
_END = re.compile(r"={20,}$|Ran \d+ tests? in ")
_RAN = re.compile(r"Ran (\d{1,9}) tests? in ")
_VERDICT = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$")
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")


def read(lines: Sequence[str]) -> Listed:
    failures = list(_failures(lines))
    tests = without_repeats((*_as_they_run(lines), *failures))
    return Listed(tests, _totals(lines, failures))


def id_of_title(title: str) -> TestId:
    named = _AS_IT_RUNS.match(title)
    return _id(named[2], named[1], title[named.end() :]) if named else TestId("", (), title)


def explained(test: TestId, lines: Sequence[str], heading: int, block: range) -> TestResult:
    """The message follows the last frame of the traceback."""
    frames = [at for at in block if lines[at].startswith('  File "')]
    after = range(frames[-1] if frames else block.start, block.stop)
    start = next((at for at in after if lines[at][:1].isalpha()), block.stop)
    said = (at for at in range(start, block.stop) if not lines[at].startswith("-----"))
    return failure(test, lines, heading, said, "\n".join(lines[at] for at in frames))


def _id(owner: str, name: str, subtest: str = "") -> TestId:
    """Since Python 3.11, the owner is printed with the name."""
    if "_FailedTest" in owner:  # It stands for a module that cannot be imported.
        return TestId("", (owner.partition("_FailedTest.")[2] or name,), "")
    return TestId("", (owner.removesuffix(f".{name}"),), "" if name in _FIXTURES else name + subtest)


def _as_they_run(lines: Sequence[str]) -> Iterator[TestResult]:
    for at, test in matches(_AS_IT_RUNS, lines):
        # The first line of a docstring comes between the name and the status.
        has_docstring = test.end() == len(lines[at]) and at + 1 < len(lines)
        if status := _STATUS.match(lines[at + 1] if has_docstring else lines[at]):
            outcome = OUTCOMES.get(status[1].lower(), FAILED)
            yield TestResult(_id(test[2], test[1]), outcome, status[2] or "", lines=(at + 1,))


def _failures(lines: Sequence[str]) -> Iterator[TestResult]:
    for at, match in matches(_HEADING, lines):
        if match[1] or lines[at - 1].startswith("====="):
            test = _id(match[2] or match[3], match[1] or match[4], lines[at][match.end() :])
            yield explained(test, lines, at, block_after(lines, at, _END))


def _totals(lines: Sequence[str], failures: list[TestResult]) -> Counter[TestOutcome] | None:
    """A subtest or a fixture that fails counts as a failure, but not as a test that ran."""
    ran, counts = None, Counter[str]()
    for at, match in matches(_RAN, lines):
        ran = (ran or 0) + int(match[1])
        for _, verdict in matches(_VERDICT, lines[at + 1 : at + 3]):
            counts.update({name: int(count) for name, count in re.findall(r"(\w[\w ]*)=(\d{1,9})", verdict[1] or "")})
    if ran is None:
        return None
    failed = counts["failures"] + counts["errors"] + counts["unexpected successes"]
    methods = {(test.id.suites, test.id.name.partition(" ")[0]) for test in failures}
    subtests = len(failures) - len(methods)
    fixtures = sum(match[1] in _FIXTURES for _, match in matches(_HEADING, lines))
    totals = Counter({FAILED: failed, SKIPPED: counts["skipped"], EXPECTED_FAILURE: counts["expected failures"]})
    totals[PASSED] = ran + fixtures + subtests - totals.total()
    return +totals
