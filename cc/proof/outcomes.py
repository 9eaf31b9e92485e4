"""What the check's runs with and without a patch say by themselves."""

from collections import Counter
from collections.abc import Iterator

from cc.checks.run import CheckRun
from cc.core.results import RunRecord, TestOutcome
from cc.core.wording import counted
from cc.proof.verdict import Counts, Kind, Remark, about_test
from cc.text.failures.identity import key_of


def check_failure(before: CheckRun, after: CheckRun) -> Iterator[Remark]:
    """A check may also exit with 0 though a test has failed."""
    comparison = after.compared_with(before)
    if not after.passed:
        yield Remark(Kind.CHECK_FAILS, f"the check {after.summary}{_progress(before, after)}")
        yield from (about_test(Kind.CHECK_FAILS, test, "still fails", why=True) for test in comparison.still_failing)
        yield from (about_test(Kind.CHECK_FAILS, test, "fails", why=True) for test in comparison.newly_failing)
        return
    hidden = comparison.newly_failing if before.passed else after.record.failed
    yield from (about_test(Kind.CHECK_FAILS, test, "fails, though the check exits with 0") for test in hidden)


def count_tests(before: CheckRun, after: CheckRun, on_old_code: CheckRun | None) -> Counts:
    """`on_old_code` has run the patch's tests without its code."""
    old, new = before.record, after.record
    errors = Counts(errors_before=len(old.errors), errors_after=len(new.errors))
    passed = (new.totals or {}).get(TestOutcome.PASSED)
    if passed is None:
        return errors
    reference = on_old_code if on_old_code and not on_old_code.passed else before
    record = reference.record
    if not (record.tests_complete and new.tests_complete):
        if not reference.passed and not record.tests and not record.totals:  # It did not get as far as its tests.
            return errors._replace(now_pass=passed, still_pass=0) if reference is before else errors
        now = min(passed, len(record.failed))
        return errors._replace(
            now_pass=now, still_pass=min(passed - now, (record.totals or {}).get(TestOutcome.PASSED, 0))
        )
    fixed = after.compared_with(reference).fixed
    unloaded = {test.id.file for test in fixed if not test.id.name}
    had_passed = _passes(record)
    if reference is not before:
        had_passed |= _passes(old) - Counter(key_of(test.id) for test in fixed)
    still = (had_passed & _passes(new)).total()
    loaded = sum(
        test.id.file in unloaded and test.outcome == TestOutcome.PASSED and key_of(test.id) not in had_passed
        for test in new.tests
    )
    return errors._replace(
        now_pass=min(passed - still, loaded + sum(bool(test.id.name) for test in fixed)), still_pass=still
    )


def unknowns(before: CheckRun, after: CheckRun, accepts_test_changes: bool) -> Iterator[str]:
    record = after.record
    is_only_a_linter = before.record.errors and not record.runners
    if accepts_test_changes or record.tests_complete or is_only_a_linter:
        return
    if not record.runners:
        yield "whether every test still runs, since the runner is unknown"
    else:
        yield "whether each test still runs, since the runner did not list them"


def _passes(record: RunRecord) -> Counter[str]:
    return Counter(key_of(test.id) for test in record.tests if test.outcome == TestOutcome.PASSED)


def _progress(before: CheckRun, after: CheckRun) -> str:
    for noun, old, new in (
        ("failing test", len(before.record.failed), len(after.record.failed)),
        ("error", len(before.record.errors), len(after.record.errors)),
    ):
        if old > 1 and new and new != old:
            return f": {counted(old, noun)} are now {new:,}"
    return ""
