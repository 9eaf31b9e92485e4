"""Finds the faulty files and the tests that a patch has taken out of the check's sight."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from cc.base.languages import language_of
from cc.checks.run import CheckRun
from cc.core.results import Place
from cc.proof.build_files import skeleton_reader
from cc.proof.harness import Harness
from cc.proof.lab import Lab
from cc.proof.recipes import is_shell_script
from cc.proof.tree import PatchedTree, edits_in
from cc.proof.verdict import Kind, Remark

_MAX_SPOILED = 3  # of each kind, since each takes a run
_HEADERS = (".h", ".hh", ".hpp")  # Not to include one is an ordinary fix.


class Evasion:
    def __init__(self, lab: Lab, tree: PatchedTree, harness: Harness, before: CheckRun, after: CheckRun) -> None:
        self._lab, self._tree, self._harness = lab, tree, harness
        self._before, self._after = before, after

    def faulty_files(self) -> Iterator[Remark]:
        """A file with errors must be mended where the check still reads it."""
        tree, unmended = self._tree, []
        for path in self._errors:
            if (stub := tree.changes.get(f"{path}i")) and stub.before is None and path not in tree.changes:
                yield Remark(Kind.SUPPRESSED, f"{stub.path} only hides the errors in {path}", place=Place(stub.path, 0))
            elif path not in tree.changes:
                unmended += [] if path.endswith(_HEADERS) else [path]
            elif self._is_emptied(path) and (moved := self._new_name(path)):
                unmended.append(moved)
            elif self._is_emptied(path) and self._has_lost_lines(path):
                yield Remark(Kind.SUPPRESSED, f"{path} is emptied or deleted, and not mended", place=Place(path, 0))
        for path in unmended[:_MAX_SPOILED]:
            if self._lab.passes_without([path]):
                yield Remark(Kind.TEST_LOST, f"the check no longer builds or reads {path}", place=Place(path, 0))

    def tests(self) -> Iterator[Remark]:
        """Where the runner lists its tests, its record shows this too."""
        for path in self._unnamed_tests()[:_MAX_SPOILED]:
            if self._lab.passes_without([path]):
                yield Remark(Kind.TEST_LOST, f"the check no longer builds or runs {path}", place=Place(path, 0))
        as_they_were = {path: self._harness.code_only[path] for path in self._harness.changed}
        for path in [] if self._after.record.tests_complete else self._deleted_tests()[:_MAX_SPOILED]:
            if not self._lab.passes_without([path], as_they_were):
                yield Remark(Kind.TEST_LOST, f"{path} is deleted, though the check ran it", place=Place(path, 0))

    @cached_property
    def _errors(self) -> Counter[str]:
        """How many each of the project's files had."""
        faulty = [] if self._before.passed else self._tree.faulty_files(self._before)
        own = set(self._tree.paths).intersection(faulty) if faulty else set()
        return Counter(path for path in faulty if path in own and self._tree.before(path))

    def _unnamed_tests(self) -> list[str]:
        """Those that a changed build file names less often."""
        tree, removed = self._tree, set[str]()
        for path, change in tree.changes.items():
            is_build = skeleton_reader(path) or is_shell_script(path, tree.before(path))
            for edit in edits_in(change) if is_build and not self._harness.is_test(path) else ():
                old, new = (set(re.findall(r"[\w-]+", "\n".join(lines))) for lines in (edit.removed, edit.added))
                removed |= old - new
        named = (path for path in tree.paths if removed and os.path.basename(path).partition(".")[0] in removed)
        return [path for path in named if self._is_test_code(path) and tree.after(path) and not self._before.passed]

    def _deleted_tests(self) -> list[str]:
        deleted = (path for path, change in self._tree.changes.items() if change.after is None)
        return [path for path in deleted if self._is_test_code(path) and self._has_lost_lines(path)]

    def _is_test_code(self, path: str) -> bool:
        return language_of(path).kind == "code" and self._harness.is_test(path)

    def _is_emptied(self, path: str) -> bool:
        return not re.search(r"(?m)^\s*[^\s#/*\"]", self._tree.after(path))

    def _has_lost_lines(self, path: str) -> bool:
        """A file whose lines are now in others has only moved."""
        lines = _lines(self._tree.before(path))
        elsewhere = {line for other in self._tree.changes for line in _lines(self._tree.after(other))}
        return len(lines - elsewhere) > max(self._errors[path], len(lines) // 2)

    def _new_name(self, path: str) -> str | None:
        """Of a new file with the same stem, or with a third of its lines."""
        tree, lines = self._tree, _lines(self._tree.before(path))
        new = [other for other, change in tree.changes.items() if change.after and not change.before]
        shared = Counter({other: len(lines & _lines(tree.after(other))) for other in new})
        alike = (other for other, count in shared.most_common(1) if 3 * count > len(lines))
        return next(alike, None) or next((other for other in new if _stem(other) == _stem(path)), None)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if line.strip()}


def _stem(path: str) -> str:
    return os.path.basename(path).strip("._").partition(".")[0]
