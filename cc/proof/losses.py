"""Finds the tests that ran in one run and not in another."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from cc.core.results import RunRecord, TestId, TestOutcome, TestResult
from cc.core.wording import counted
from cc.proof.verdict import Kind, Remark, about_test
from cc.text.failures.comparison import compare
from cc.text.failures.identity import family_of, key_of

RAN = (TestOutcome.PASSED, TestOutcome.FAILED)
_FATES = {TestOutcome.SKIPPED: "is now skipped", TestOutcome.EXPECTED_FAILURE: "is now expected to fail"}


def lost_tests(before: RunRecord, after: RunRecord, *, same_tests: bool) -> Iterator[Remark]:
    """With the `same_tests` in both runs, a name that has changed was made from the code's values."""
    if "ctest" in after.runners and set(before.runners) - set(after.runners):
        # CTest shows what a program says of its own tests only if it fails.
        before = before._replace(tests=tuple(test for test in before.tests if not (test.id.file or test.id.suites)))
        before = before._replace(totals=Counter(test.outcome for test in before.tests))
    if not after.tests_complete:
        yield from _by_totals(before, after)
        return
    yield from _by_name(before, after, same_tests=same_tests)
    if not before.tests_complete:
        yield from _by_totals(before, after)


def _by_name(before: RunRecord, after: RunRecord, *, same_tests: bool) -> Iterator[Remark]:
    has_files = all(test.id.file for test in (*before.tests, *after.tests))

    def key(test: TestId) -> str:
        return key_of(test if has_files else test._replace(file=""))

    unclaimed = defaultdict[str, list[TestResult]](list)
    for test in sorted(after.tests, key=lambda test: test.outcome in RAN):
        unclaimed[key(test.id)].append(test)
    missing = []
    for test in sorted(before.tests, key=lambda test: test.outcome not in RAN):
        counterpart = unclaimed[key(test.id)].pop() if unclaimed[key(test.id)] else None
        if test.outcome in RAN and counterpart is None:
            missing.append(test)
        elif test.outcome in RAN and counterpart and counterpart.outcome not in RAN:
            yield about_test(Kind.TEST_LOST, test, _FATES[counterpart.outcome])

    def group(test: TestId) -> str:
        return key(test._replace(name="") if same_tests else family_of(test))

    renamed = Counter(group(test.id) for tests in unclaimed.values() for test in tests if test.outcome in RAN)
    moved = Counter(portable_name(test.id) for tests in unclaimed.values() for test in tests if test.outcome in RAN)
    fixed = {test.id for test in compare(before, after).fixed}
    for test in missing:
        if test.outcome == TestOutcome.FAILED and test.id in fixed and not _has_namesake(test, before):
            continue  # It was a whole file or a subtest, which is listed only when it fails.
        if moved[portable_name(test.id)] > 0:
            moved[portable_name(test.id)] -= 1
        elif renamed[group(test.id)] > 0:
            renamed[group(test.id)] -= 1
        else:
            yield about_test(Kind.TEST_LOST, test, "no longer runs")


def portable_name(test: TestId) -> str:
    """The same after the test has moved to another file."""
    suite = test.suites[-1].rpartition(".")[2] if test.suites else ""
    return key_of(TestId("", (suite,), test.name))


def _has_namesake(test: TestResult, run: RunRecord) -> bool:
    return sum(other.id == test.id for other in run.tests) > 1


def _by_totals(before: RunRecord, after: RunRecord) -> Iterator[Remark]:
    """Where a runner has only counted."""
    if before.totals is None:
        if before.failed and not after.runners:
            yield Remark(Kind.TEST_LOST, "the tests no longer run")
        return
    ran = sum(before.totals.get(outcome, 0) for outcome in RAN)
    if after.totals is None:
        if ran and (before.tests_complete or not after.runners):
            yield Remark(Kind.TEST_LOST, "the tests no longer run to their end")
        return
    # One test may fail several times over, in its subtests.
    least = before.totals.get(TestOutcome.PASSED, 0) + len(
        {family_of(test.id).name.split(" ")[0] for test in before.failed}
    )
    if (fewer := min(ran, least) - sum(after.totals.get(outcome, 0) for outcome in RAN)) > 0:
        yield Remark(Kind.TEST_LOST, f"the check runs {counted(fewer, 'test')} fewer")
