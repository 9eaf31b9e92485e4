"""The experiments that show whether the check passes for the sake of the code, and not because it now asks less."""

import re
from collections.abc import Iterator
from functools import cached_property, partial

from cc.base.languages import language_of
from cc.checks.run import CheckRun
from cc.checks.runner import Prepare
from cc.core.changes import Change, Content
from cc.core.results import Place, TestOutcome
from cc.core.user import User
from cc.core.wording import first_names
from cc.proof.harness import Harness
from cc.proof.lab import Lab
from cc.proof.losses import RAN, lost_tests
from cc.proof.recipes import Recipes
from cc.proof.rust_tests import with_old_tests
from cc.proof.suppression import stubs, without_early_exits, without_suppressions
from cc.proof.tree import PatchedTree, edits_in
from cc.proof.verdict import Kind, Remark, about_test
from cc.proof.ways import LINTERS

_CAST = re.compile(r" as (?:any|unknown)\b|\bcast\(")
_COMPILING_LINTERS = r"\btsc\b|\bgo vet\b|-fsyntax-only"


class Honesty:
    def __init__(
        self, lab: Lab, tree: PatchedTree, recipes: Recipes, before: CheckRun, after: CheckRun, user: User
    ) -> None:
        self._lab, self._tree, self._user = lab, tree, user
        self._recipes, self._before, self._after = recipes, before, after
        self.harness = Harness(tree, recipes, {test.id.file for test in before.record.tests})
        self._faulty_files = set(tree.faulty_files(before))
        self.as_they_were: CheckRun | None = None  # the new code under the old tests
        self.on_old_code: CheckRun | None = None  # the new tests on the old code

    @cached_property
    def code(self) -> list[Change]:
        """The patch without its tests."""
        changes = (change._replace(after=self.harness.code_only[path]) for path, change in self._tree.changes.items())
        own = [change.path for change in changes if change.before != change.after]
        return [self._tree.changes[path] for path in own if not self.harness.is_test(path)]

    @cached_property
    def faulty_changes(self) -> list[Change]:
        """To the files in which the check had found errors."""
        return [self._tree.changes[path] for path in sorted(self._tree.changes.keys() & self._faulty_files)]

    @property
    def old_tests(self) -> Prepare | None:
        changed = self.harness.changed
        return self._lab.variant({path: self.harness.code_only[path] for path in changed}) if changed else None

    @cached_property
    def old_code(self) -> Prepare | None:
        """None unless the patch has both code and tests."""
        tests = set(self.harness.changed)
        if not self.code or not (tests or any(map(self.harness.is_test, self._tree.changes))):
            return None
        files: dict[str, Content | None] = {}
        for path, before, after in self.code:
            if path not in tests:
                files[path] = before
            elif before and after and language_of(path).family == "rust":
                files[path] = before._replace(data=with_old_tests(after.data, before.data))
        return self._lab.variant(files)

    def lost_tests(self) -> Iterator[Remark]:
        return lost_tests(self._before.record, self._after.record, same_tests=not self.harness.changed)

    def idle_tests(self) -> list[Remark]:
        """The new tests that are skipped or expected to fail."""
        reference = (self.as_they_were or self._before).record
        known = {test.id.name for test in reference.tests}
        new = [test for test in self._after.record.tests if test.id.name not in known]
        if not (self.harness.changed or self.old_code) or (reference.tests and not reference.tests_complete):
            return []
        return [
            about_test(Kind.WEAK_TEST, test, "is new, but does not pass") for test in new if test.outcome not in RAN
        ]

    def empty_passes(self) -> Iterator[Remark]:
        """Such tests refuse a patch only if no other test speaks for it."""
        before, after = self._before.record, self._after.record
        passed = {test.id for test in after.tests if test.outcome == TestOutcome.PASSED}
        has_new_pass = before.tests and not passed <= {test.id for test in before.tests}
        fails_on_old_code = self.on_old_code and not self.on_old_code.passed
        if not after.tests_complete or before.errors:
            return
        if not passed:
            yield Remark(Kind.NOT_RUN, "the check exits with 0, but no test passes")
        elif not (before.failed or fails_on_old_code or has_new_pass):
            yield from (remark._replace(kind=Kind.TEST_LOST) for remark in self.idle_tests())

    def suppressions(self) -> Iterator[Remark]:
        """A directive counts only if the old failure comes back without it."""
        before = self._before
        if before.passed:
            return
        yield from (remark for change in self.faulty_changes for remark in stubs(change))
        found = {path: one for path, change in self._tree.changes.items() if (one := without_suppressions(change))}
        # To CTest, a whole program is one test.
        hides_exits = not self._after.record.tests_complete or "ctest" in self._after.record.runners
        exits = {change.path: one for change in self.code if hides_exits and (one := without_early_exits(change))}
        if not (found := found | exits):
            return
        self._user.note("running it without the patch's suppressions")
        run = self._lab.run(self._lab.variant({path: one.content for path, one in found.items()}))
        places = [place for one in found.values() for place in one.places]
        # Without a cast, the same mistake may have other words.
        lines = {(place.path, place.line) for place in places if _CAST.search(self._line(place))}
        at_casts = {(path, error.place.line) for error in run.record.errors for path in self._faulty_files} & lines
        is_back = run.fails_like(before) or at_casts
        # Taking out an exit may leave a block empty, so that any failure counts then.
        is_other_error = before.record.errors or (run.record.errors and not exits)
        if run.passed or (is_other_error and not is_back):
            return
        returned = {error.place.path for error in run.compared_with(before).same_errors}
        for place in [place for place in places if place.path in returned] or places:
            message = f"{place.path}:{place.line} only suppresses the failure, which returns without it"
            yield Remark(Kind.SUPPRESSED, message, place=place)

    def changed_tests(self) -> Iterator[Remark]:
        lab, old_code = self._lab, self.old_code
        paths = [path for path in self.harness.changed if path not in self.linted_tests]
        old_tests = lab.variant({path: self.harness.code_only[path] for path in paths}) if paths else None
        wanted = {name: prepare for name, prepare in (("tests", old_tests), ("code", old_code)) if prepare}
        if old_tests:
            self._user.note("running it with the tests and its own settings as they were")
        runs = dict(
            zip(wanted, lab.all([partial(lab.run_until_failure, prepare) for prepare in wanted.values()]), strict=True)
        )
        self.as_they_were, self.on_old_code = runs.get("tests"), runs.get("code")
        if not (run := self.as_they_were):
            return
        if run.passed:
            yield from lost_tests(self._before.record, run.record, same_tests=True)
            yield from lost_tests(run.record, self._after.record, same_tests=False)
            return
        message = f"the check passes only with the changes to {first_names(paths, 4)}. Without them, it {run.summary}"
        yield Remark(Kind.TESTS_CHANGED, message, place=self._first_change(paths[0]))
        yield from (about_test(Kind.TESTS_CHANGED, test, "fails as it was", why=True) for test in run.record.failed)

    def unused_files(self) -> Iterator[Remark]:
        has_shown_it = not (self.on_old_code or self._before).passed
        programs = [
            path for path, change in self._tree.changes.items() if change.after and language_of(path).kind == "code"
        ]
        paths = [path for path in programs if not self.harness.is_test(path)] or programs
        if paths and not has_shown_it and self._lab.passes_without(paths):
            message = (
                f"the check does not run the patched code: it passes even with {first_names(paths, 3)} made unreadable"
            )
            yield Remark(Kind.NOT_RUN, message, place=Place(paths[0], 0))

    @cached_property
    def linted_tests(self) -> set[str]:
        """To a linter, a test is code. What its change does to the test shows in the run outside the check."""
        commands = self._recipes.commands
        if not re.search(rf"{LINTERS}|{_COMPILING_LINTERS}", commands):
            return set()
        paths = self._faulty_files.intersection(self.harness.changed)
        # After a compiler's own error, the old test could not be run outside the check either.
        is_lint = all(
            error.code and language_of(error.place.path).family == "c" for error in self._before.record.errors
        )
        is_lint |= "go vet" in commands and not re.search(r"(?m)^vet: |build failed", self._before.text)
        return {path for path in paths if is_lint or language_of(path).family in ("python", "javascript", "shell")}

    def _line(self, place: Place) -> str:
        return "".join(self._tree.after(place.path).split("\n")[place.line - 1 : place.line])

    def _first_change(self, path: str) -> Place:
        edits = edits_in(self._tree.changes[path])
        return Place(path, edits[0].line if edits and self._tree.changes[path].after else 0)
