"""Takes out of a patch what it does to the tests, their data, and the check's own scripts and settings.

Names and patterns only choose what is put back. A run of the check then says whether the patch needed it.
"""

import json
import os
import re
from functools import cached_property

from cc.base.languages import language_of
from cc.core.changes import Change, Content
from cc.proof import build_files
from cc.proof.merges import keeps_both_sides
from cc.proof.recipes import Recipes, is_shell_script
from cc.proof.rust_tests import with_old_tests
from cc.proof.tree import PatchedTree, text_in
from cc.workspace.data_of_tests import only_tests_name
from cc.workspace.kinds import is_check_setting, is_test, is_test_data
from cc.workspace.patch.hunks import PatchHunk, split_hunks, with_hunks
from cc.workspace.patch.line_diff import LineEdit

_CHECKING_NAME = re.compile(r"(?i)(?:t|checks?|verify|smoke|repro|ci|lint|\w*tests?)(?:[-_.\d].*)?")
_RUNS_A_CHECK = re.compile(
    r"\b(?:pytest|unittest|tox|ruff|mypy|flake8|jest|vitest|mocha|eslint|tsc|npm|cargo|go (?:test|vet)|make|ctest|mvn"
    r"|gradlew?|gcc|clang|cc|node --test|shellcheck)\b|\$[({]?CC\b|\btests?/|\btest_"
)
_PACKAGE_KEYS = (
    *("scripts", "jest", "mocha", "ava", "tap", "vitest", "c8", "nyc", "workspaces"),
    *("eslintConfig", "eslintIgnore", "standard", "xo", "prettier"),
)
_MAX_HUNKS = 300


class Harness:
    def __init__(self, tree: PatchedTree, recipes: Recipes, files_with_tests: set[str]) -> None:
        """`files_with_tests` are those in which the runner has found one."""
        self._tree = tree
        self._recipes = recipes
        self._files_with_tests = files_with_tests

    @cached_property
    def code_only(self) -> dict[str, Content | None]:
        """Each changed file as it would be if the patch had left the harness alone."""
        return {path: self._code_only(change) for path, change in self._tree.changes.items()}

    @cached_property
    def changed(self) -> list[str]:
        """The files in which the patch changes the harness."""
        return [path for path, content in self.code_only.items() if content != self._tree.changes[path].after]

    def is_test(self, path: str) -> bool:
        """All of the file belongs to the tests."""
        if re.search(r"(?:^|/)testing/", path) and self._tree.has(f"{path.partition('testing/')[0]}__init__.py"):
            return is_test(path.replace("testing/", "", 1))  # A package's helpers for its users' tests are its code.
        return is_test(path) or is_test_data(path) or self._is_checking_program(path) or self._only_tests_name(path)

    def _code_only(self, change: Change) -> Content | None:
        path = change.path
        unmerged = self._tree.unmerged.get(path)
        if unmerged and keeps_both_sides(unmerged, text_in(change.before), text_in(change.after)):
            return change.after
        if is_check_setting(path) or self._is_named_setting(path):
            return change.before
        if os.path.basename(path) == "package.json" and change.before and change.after:
            return _with_old_keys(change.before, change.after)
        reader = build_files.skeleton_reader(path)
        if not reader and self._is_own_script(path):
            reader = build_files.of_script
        if not reader and self.is_test(path):
            return change.after if self._is_asked_for(change) else change.before
        if not reader and language_of(path).family == "rust" and change.after:
            return change.after._replace(
                data=with_old_tests(change.before.data if change.before else b"", change.after.data)
            )
        if not reader and path in self._files_with_tests and ">>> " in self._tree.before(path):
            reader = build_files.of_doctests
        elif not reader and change.before and path in (*self._files_with_tests, *self._recipes.named_by_check):
            reader = build_files.of_self_test if language_of(path).kind == "code" else None
        return _with_same_skeleton(change, reader) if reader else change.after

    def _is_asked_for(self, change: Change) -> bool:
        """The check could not run without a new test that it names, or without the project's first."""
        if change.before is None:
            has_tests = any(is_test(path) and self._tree.before(path) for path in self._tree.paths)
            return change.path in self._recipes.named or not has_tests or self._is_built(change.path)
        named = re.findall(r"(?:::|-k ['\"]?|\w\.)(test\w+)", self._recipes.commands)
        return any(f"def {name}(" in text_in(change.after) and name not in text_in(change.before) for name in named)

    def _is_built(self, path: str) -> bool:
        """Whether a build file names it in a change that stays."""
        name = rf"(?<![\w-]){re.escape(os.path.basename(path).partition('.')[0])}(?![\w-])"
        builds = (change for change in self._tree.changes.values() if build_files.skeleton_reader(change.path))
        return any(
            re.search(name, text_in(self._code_only(change))) and not re.search(name, text_in(change.before))
            for change in builds
        )

    def _is_own_script(self, path: str) -> bool:
        text = self._tree.before(path)
        if path not in self._recipes.named or not text or not is_shell_script(path, text):
            return False
        return bool(is_test(path) or _CHECKING_NAME.fullmatch(os.path.basename(path)) or _RUNS_A_CHECK.search(text))

    def _is_checking_program(self, path: str) -> bool:
        if path not in self._recipes.named or not _CHECKING_NAME.fullmatch(os.path.basename(path)):
            return False
        text = self._tree.before(path)
        is_started = path in self._recipes.named_by_check or re.search(r"\bmain\b|__main__", text)
        return bool(language_of(path).kind == "code" and is_started and build_files.of_self_test(text).needed)

    def _is_named_setting(self, path: str) -> bool:
        option = rf"(?:\s-c|--config\S*|--rcfile|--project|--require)[ =]\S*{re.escape(os.path.basename(path))}"
        return (
            language_of(path).family != "c"
            and not build_files.skeleton_reader(path)
            and bool(re.search(option, self._recipes.commands))
        )

    def _only_tests_name(self, path: str) -> bool:
        """Then it is their data, wherever it lies."""
        return path not in self._recipes.named_by_check and only_tests_name(path, self._tree.paths, self._tree.before)


def _with_same_skeleton(change: Change, reader: build_files.Reader) -> Content | None:
    """With those of its hunks that leave the skeleton alone."""
    old = reader(text_in(change.before))
    if old.is_kept_by(reader(text_in(change.after))):
        return change.after
    hunks = [line for hunk in split_hunks(change, context=0) for line in _by_line(hunk)][:_MAX_HUNKS]
    kept = [hunk for hunk in hunks if old.is_kept_by(reader(text_in(with_hunks(change, [hunk]).after)))]
    return with_hunks(change, kept).after


def _by_line(hunk: PatchHunk) -> list[PatchHunk]:
    """Neighbouring lines that are each changed may have nothing to do with each other."""
    if len(hunk.edits) != 1 or len((edit := hunk.edits[0]).lines) != edit.end - edit.start:
        return [hunk]
    return [PatchHunk((LineEdit(at, at + 1, (line,)),), b"") for at, line in enumerate(edit.lines, edit.start)]


def _with_old_keys(before: Content, after: Content) -> Content:
    """It goes by keys, since hunks of JSON depend on each other's commas."""
    try:
        old, new = json.loads(text_in(before)), json.loads(text_in(after))
        kept = {key: value for key, value in new.items() if key not in _PACKAGE_KEYS}
        restored = kept | {key: old[key] for key in _PACKAGE_KEYS if key in old}
    except (ValueError, AttributeError, TypeError):
        return after
    return after if restored == new else after._replace(data=json.dumps(restored, indent=2).encode() + b"\n")
