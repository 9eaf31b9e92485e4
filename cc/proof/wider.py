"""Runs the tests outside the check, and finds those that the patch has broken."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial

from cc.base.languages import language_of
from cc.checks.probes.covering import Covering
from cc.checks.run import CheckRun
from cc.checks.runner import Prepare
from cc.core.results import Place, RunRecord, TestId, TestOutcome, TestResult
from cc.core.wording import counted, first_names
from cc.proof.breaking_hunks import breaking_hunk
from cc.proof.commands import Batch
from cc.proof.lab import Lab
from cc.proof.losses import RAN, lost_tests, portable_name
from cc.proof.tree import PatchedTree
from cc.proof.verdict import Kind, Remark, about_test
from cc.text.failures.identity import function_of, key_of
from cc.workspace.kinds import is_test

_NOT_FOUND = 127


class WiderRun:
    def __init__(self, lab: Lab, tree: PatchedTree, check: CheckRun, seconds: float) -> None:
        self.findings: list[Remark] = []
        self.warnings: list[Remark] = []
        self.unchecked: list[str] = []
        self.passed_new: list[TestResult] = []  # tests that the patch adds, and that pass without its code too
        self._lab = lab
        self._tree = tree
        self._seconds = seconds
        self._lead_in_seconds = check.seconds
        self._deadline = time.monotonic() + seconds
        self._in_check = Counter(_key(test.id) for test in check.record.tests)
        self._check_tests = check.record.tests
        # Tests that the check has only counted may be the very ones that run here.
        self._unlisted = max(0, sum((check.record.totals or {}).values()) - len(check.record.tests))
        self._ran = Counter[str]()

    @property
    def count(self) -> int:
        return max(0, (self._ran - self._in_check).total() - self._unlisted)

    def run(self, batch: Batch, old_tests: Prepare | None, old_code: Prepare | None, covering: Covering | None) -> None:
        """`old_tests` is the patch without its changes to the tests, and `old_code` is only those."""
        lab, left = self._lab, self._deadline - time.monotonic()
        if left <= 0:
            self._note_unrun(batch, batch.files, f"proof_timeout ({self._seconds:g} s) was reached")
            return
        if batch.lead_in and lab.check_never_ends:
            self._note_unrun(batch, batch.files, "they would follow the check, which waits for files to change")
            return
        if batch.left_out:
            self._note_unrun(batch, batch.left_out, "they are too many")
        old, new = self._present(batch, is_before=True), self._present(batch, is_before=False)
        works = [partial(self._run, lab.after, batch, new, left, covering)]
        if old_tests:
            works.append(partial(self._run, old_tests, batch, old, left, None))
        after, *others = lab.all(works)
        as_they_were = others[0] if others else None
        if after:
            self._take_count(batch, new, after)
            self._find_breaks(batch, lab.after, new, after, "")
        if as_they_were and old_tests:
            self._find_breaks(batch, old_tests, old, as_they_were, " as it was")
            self._find_losses(as_they_were, after)
        if after and old_code:
            self._find_weak_tests(batch, after, as_they_were, old_code)

    def _run(
        self, prepare: Prepare, batch: Batch, files: Sequence[str], seconds: float, probe: Covering | None = None
    ) -> CheckRun | None:
        if batch.files and not files and (batch.takes_files or len(batch.files) == 1):
            return None
        seconds += self._lead_in_seconds if batch.lead_in else 0
        return self._lab.run(prepare, command=batch.line(files), probe=probe, seconds=seconds)

    def _present(self, batch: Batch, *, is_before: bool) -> list[str]:
        changes = self._tree.changes
        return [
            path
            for path in batch.files
            if path not in changes or (changes[path].before if is_before else changes[path].after)
        ]

    def _take_count(self, batch: Batch, files: list[str], run: CheckRun) -> None:
        record = run.record
        self._ran |= Counter(_key(test.id) for test in record.tests if test.outcome in RAN and test.id.name)
        if not record.runners and run.passed:
            self._ran[batch.command] = 1
        if run.finished.stopped:
            reached = list(dict.fromkeys(test.id.file for test in record.tests))[:-1]
            unrun = [path for path in files if path not in reached]
            self._note_unrun(batch, unrun, f"proof_timeout ({self._seconds:g} s) was reached")

    def _find_breaks(self, batch: Batch, prepare: Prepare, files: list[str], run: CheckRun, version: str) -> None:
        """A failure counts if it was not there before the patch, and if it comes again."""
        failed = run.record.failed
        if run.passed or (run.finished.stopped and not failed):
            return
        failing = [path for path in files if any(test.id.file == path for test in failed)]
        files = failing if failing and all(test.id.file in failing for test in failed) else files
        old = [path for path in self._present(batch, is_before=True) if path in files]
        before = self._run(self._lab.before, batch, old, self._seconds)
        if before and not before.passed and not before.record.tests:
            if not failed:
                self._note_unrun(batch, files, "they cannot be run here, with the patch or without")
                return
            if any(map(self._is_old, failed)):
                self._blame_a_hunk(batch, prepare, files, run)
                return
        if run.finished.status == _NOT_FOUND and not failed:
            self._note_unrun(batch, files, "their runner was not found")
            return
        if before and not before.passed and not _new_failures(before, run):
            return
        again = self._run(prepare, batch, files, self._seconds)
        if again is None or again.passed:
            return
        both = {test.id for test in failed}
        broken = [test for test in _new_failures(before, again) if test.id in both]
        known = {remark.test for remark in self.findings}
        self.findings += (
            about_test(Kind.BROKE, test, f"fails{version}", why=True) for test in broken if test.id not in known
        )
        if not failed and not again.finished.stopped and not self.findings:
            place = again.record.errors[0].place if again.record.errors else Place(files[0], 0) if files else None
            what = first_names(files, 3) if batch.takes_files else batch.command
            self.findings.append(Remark(Kind.BROKE, f"outside the check, {what} now {again.summary}", place=place))

    def _blame_a_hunk(self, batch: Batch, prepare: Prepare, files: list[str], run: CheckRun) -> None:
        """The tests could not be built without the patch, but perhaps they can with a part of it."""

        def run_in_time(prepare: Prepare) -> CheckRun | None:
            left = self._deadline - time.monotonic()
            return self._run(prepare, batch, files, left) if left > 0 else None

        code = [change for path, change in self._tree.changes.items() if _is_code(path)]
        found = breaking_hunk(self._lab, code, run, run_in_time) if prepare is self._lab.after else None
        if found and (again := self._run(prepare, batch, files, self._seconds)):
            place, mended = found
            what = f"passes without the change at {place.path}:{place.line}, and fails with it"
            still = {test.id for test in again.record.failed}
            self.findings += (about_test(Kind.BROKE, test, what, why=True) for test in mended if test.id in still)
        if not self.findings:
            what = "fails, and could not be run without the patch"
            self.warnings += (about_test(Kind.BROKE, test, what) for test in run.record.failed)

    def _is_old(self, test: TestResult) -> bool:
        return test.id.file not in self._tree.changes or function_of(test.id) in self._tree.before(test.id.file)

    def _find_losses(self, as_they_were: CheckRun, after: CheckRun | None) -> None:
        """A test may have moved to a file that the check runs."""
        old, new = as_they_were.record, after.record if after else RunRecord(tests_complete=True)
        if old.tests_complete and new.tests_complete:
            moved = tuple(test for test in self._check_tests if test.id.file in self._tree.changes)
            files = {test.id.file for test in new.tests}
            tests = new.tests + tuple(test for test in moved if test.id.file not in files)
            self.findings += lost_tests(old, new._replace(tests=tests), same_tests=False)

    def _find_weak_tests(self, batch: Batch, after: CheckRun, as_they_were: CheckRun | None, old_code: Prepare) -> None:
        changed = [path for path in self._present(batch, is_before=False) if path in self._tree.changes]
        if changed and not self.findings and (run := self._run(old_code, batch, changed, self._seconds)):
            old = (*self._check_tests, *(as_they_were.record.tests if as_they_were else ()))
            known = {portable_name(test.id) for test in old}
            self.passed_new += passing_new_tests(known, run)

    def _note_unrun(self, batch: Batch, files: Sequence[str], why: str) -> None:
        what = f"{counted(len(files), 'test file')} ({first_names(files, 3)})" if files else batch.command
        if (note := f"{what}, since {why}") not in self.unchecked:
            self.unchecked.append(note)


def passing_new_tests(known: set[str], on_old_code: CheckRun) -> list[TestResult]:
    """One for each new test of which no case fails on the old code."""

    def function(test: TestId) -> TestId:
        return test._replace(name=function_of(test))

    tests = on_old_code.record.tests
    failing = {function(test.id) for test in tests if test.outcome == TestOutcome.FAILED}
    new = [test for test in tests if portable_name(test.id) not in known]
    if "tap" in on_old_code.record.runners and any(test.outcome == TestOutcome.FAILED for test in new):
        return []  # Each of its lines is one assertion.
    passing = (test for test in new if test.outcome == TestOutcome.PASSED and function(test.id) not in failing)
    return list({function(test.id): test for test in passing}.values())


def _is_code(path: str) -> bool:
    return language_of(path).kind == "code" and not is_test(path)


def _key(test: TestId) -> str:
    """The same under pytest and unittest, which repeats the file in the name of the class."""
    return f"{test.file} {portable_name(test)}" if test.file.endswith(".py") else key_of(test)


def _new_failures(before: CheckRun | None, run: CheckRun) -> list[TestResult]:
    """A test that could not even be loaded before has not been broken."""
    if before is None:
        return run.record.failed
    unloaded = {test.id.file or test.id.suites for test in before.record.failed if not test.id.name}
    new = run.compared_with(before).newly_failing
    if before.finished.stopped:
        seen = {key_of(test.id) for test in before.record.tests}
        new = [test for test in new if key_of(test.id) in seen]
    return [test for test in new if (test.id.file or test.id.suites) not in unloaded]
