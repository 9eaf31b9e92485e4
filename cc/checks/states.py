"""States of the project on which a check can run: the working tree or a commit, with some files changed."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from cc.base.git import git, git_paths, git_write_files
from cc.base.secret_files import is_secret_file
from cc.base.text_files import ReadError, read_text
from cc.checks.carrying import carried_back
from cc.core.changes import Change, ChangeSet, Content
from cc.core.errors import ToolError
from cc.workspace.data_of_tests import only_tests_name
from cc.workspace.dependencies import FOLDERS, is_dependency
from cc.workspace.disk import is_direct
from cc.workspace.folder_changes import changes_between, holds_file, without_hunks
from cc.workspace.kinds import BUILD_MARKERS, is_test, is_test_data, looks_generated
from cc.workspace.text_edits import TextFile
from cc.workspace.trial.checkout import Checkouts, Unfaithful, overlooked_by_git
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

_NAMES = ("diff", "--name-only", "-z", "--no-renames", "--no-relative")
_MAX_SOURCE_BYTES = 1_000_000
_CHECK_SCRIPT = r"(?i)check|verify|smoke|repro"


class State(NamedTuple):
    commit: str | None = None  # None for the working tree
    files: Mapping[str, Content | None] = MappingProxyType({})  # those that differ from it
    carried: ChangeSet = ()  # later changes that are made on top, the oldest first
    whole_tests: bool = False  # A carried test brings all of its file, and not only its own lines.
    clean: bool = False  # The user's leftovers are not there.


class Difference(NamedTuple):
    changes: list[Change]
    unread: tuple[str, ...]  # links, submodules and very large files
    new: list[str]  # of both kinds


class States:
    def __init__(self, trial: Trial, check: str) -> None:
        self.checkouts = Checkouts(trial)
        self._trial = trial
        self._root = trial.root
        self._named = {os.path.normpath(trial.cwd / word) for word in re.findall(r"[\w./+-]+", check)}
        self._read = cache(self._text_of)
        self._varied: frozenset[str] = frozenset()  # the files that some state has had in another form

    def put(self, state: State, layer: Layer) -> None:
        """Raises `Unfaithful`.

        If the project holds a build, every source is made newer than it. In any case those are that an earlier state
        has changed, since the check may have built that one outside the project.
        """
        if state.clean:
            layer.remove(self.leftovers, self._trial.cwd)
        if state.commit:
            self._wait_for_a_new_second()
            self._varied |= self.checkouts.put(state.commit, layer, None if self._seems_built else self._varied)
        else:
            self.checkouts.detach_submodules(layer)
            for path in self._sources if self._seems_built else self._varied:
                if self._is_file(path):
                    layer.put(path, self._root / path)
                    os.utime(layer.folder / path)
        self._write(state.files, layer)
        for change in state.carried:
            self._write({change.path: self._carried(change, layer, whole=state.whole_tests)}, layer)

    def uncommitted(self) -> list[Change]:
        """From the last commit to the working tree. A new file that the check names is part of the check."""
        new = (path for path in self._untracked if path not in self.leftovers and not self._is_named(path))
        paths = sorted({*self._differing("HEAD"), *self._hidden_from_git, *new})
        return changes_between(paths, self._exported("HEAD", paths), self._root)

    def since(self, commit: str) -> Difference:
        """From a commit to the working tree, with every new file that is no build product."""
        untracked = (path for path in self._untracked if path not in self.leftovers)
        paths = sorted({*self._differing(commit), *self._hidden_from_git, *untracked, *self._newly_vendored()})
        if any(Path(path).name == ".gitignore" for path in paths):
            paths = sorted({*paths, *self._newly_ignored(commit)})
        before = self._exported(commit, paths)
        unread = {*without_hunks(paths, before, self._root), *self._changed_submodules(commit)}
        new = [path for path in paths if holds_file(self._root, path) and not holds_file(before, path)]
        return Difference(changes_between(paths, before, self._root), tuple(sorted(unread)), new)

    def made_by(self, commit: str) -> list[Change]:
        paths = self._differing(f"{commit}^", commit)
        return changes_between(paths, self._exported(f"{commit}^", paths), self._exported(commit, paths))

    def is_local_setting(self, change: Change) -> bool:
        """An edit that the user has told git to overlook, so that it stays through every checkout."""
        return change.path in self._hidden_from_git

    def is_check_script(self, path: str) -> bool:
        """A file that the check names, and whose own name says that it checks."""
        return self._is_named(path) and bool(re.match(_CHECK_SCRIPT, Path(path).name))

    def is_test(self, path: str) -> bool:
        """A test, its data, or a script that the check names."""
        if is_test(path) or is_test_data(path):
            return True
        if self._is_named(path):
            return self.is_check_script(path)
        return only_tests_name(path, self._sources, self._read)

    @cached_property
    def leftovers(self) -> set[str]:
        """What an earlier build may have left, though some may be the check's input. Packages are not among them, nor
        the folders of tools that know when to build again."""
        ignored = [
            prefix + path.rstrip("/")
            for prefix in self.checkouts.work_trees
            for path in git_paths(self._root / prefix, "--others", "--ignored", "--exclude-standard", "--directory")
        ]
        products = [path for path in self._untracked if looks_generated(self._root, path) or self._is_program(path)]
        return {path for path in (*ignored, *products) if not self._is_lasting(path)}

    @cached_property
    def unversioned(self) -> set[str]:
        """All that git does not track, every build included. Only packages and the current folder are not among it."""
        found = (
            prefix + path.rstrip("/")
            for prefix in self.checkouts.work_trees
            for which in ((), ("--ignored", "--directory"))
            for path in git_paths(self._root / prefix, "--others", "--exclude-standard", *which)
        )
        return {
            path
            for path in found
            if not (is_dependency(self._root, path) or self._trial.cwd.is_relative_to(self._root / path))
        }

    @cached_property
    def _seems_built(self) -> bool:
        return any(_may_be_built(self._root / path) for path in self.leftovers)

    def _is_lasting(self, path: str) -> bool:
        return (
            "__pycache__" in Path(path).parts
            or is_dependency(self._root, path)
            or self._trial.cwd.is_relative_to(self._root / path)
            or any(os.path.exists(self._root / path / marker) for marker in BUILD_MARKERS)
        )

    def _write(self, files: Mapping[str, Content | None], layer: Layer) -> None:
        self._varied |= set(files)
        layer.write_all(files, self._trial.cwd)

    def _carried(self, change: Change, layer: Layer, *, whole: bool) -> Content | None:
        if whole and self.is_test(change.path):
            return change.after
        try:
            return carried_back(change, layer.read(change.path), may_replace=self.is_test(change.path))
        except ToolError as error:
            raise Unfaithful(str(error)) from None

    def _wait_for_a_new_second(self) -> None:
        """Python takes a file for the one that it has compiled if they agree in size and in whole seconds."""
        wait = self._newest_second + 1.02 - time.time()
        if 0 < wait < 2:
            time.sleep(wait)

    @cached_property
    def _newest_second(self) -> int:
        modules = (path for path in self._sources if path.endswith(".py"))
        return max((int(os.path.getmtime(self._root / path)) for path in modules), default=0)

    @cached_property
    def _sources(self) -> list[str]:
        paths = (prefix + path for prefix in self.checkouts.work_trees for path in git_paths(self._root / prefix))
        return list(filter(self._is_file, paths))

    @cached_property
    def _untracked(self) -> list[str]:
        paths = git_paths(self._root, "--others", "--exclude-standard")
        return [
            path
            for path in paths
            if not (path.endswith("/") or "__pycache__" in Path(path).parts or is_dependency(self._root, path))
        ]

    @cached_property
    def _hidden_from_git(self) -> set[str]:
        return overlooked_by_git(self._root)

    def _text_of(self, path: str) -> str:
        try:
            return read_text(self._root / path, max_bytes=_MAX_SOURCE_BYTES)
        except ReadError:
            return ""

    def _is_file(self, path: str) -> bool:
        return is_direct(self._root, path) and os.path.isfile(self._root / path)

    def _is_named(self, path: str) -> bool:
        return str(self._root / path) in self._named

    def _is_program(self, path: str) -> bool:
        if not self._is_file(path) or not os.access(self._root / path, os.X_OK):
            return False
        with (self._root / path).open("rb") as file:
            return TextFile.decode(file.read(1024)) is None

    def _differing(self, *commits: str) -> list[str]:
        names = git(self._root, *_NAMES, "--ignore-submodules=all", *commits, "--")
        return os.fsdecode(names).split("\0")[:-1]

    def _newly_vendored(self) -> Iterator[str]:
        """New files in those folders of packages that the project keeps in git."""
        folders = {os.path.dirname(path) for path in git_paths(self._root)}
        kept = {
            str(step) for folder in map(Path, folders) for step in (folder, *folder.parents) if step.name in FOLDERS
        }
        if kept:
            paths = git_paths(self._root, "--others", "--exclude-standard", "--", *kept, literal=True)
            yield from (
                path for path in paths if holds_file(self._root, path) and not looks_generated(self._root, path)
            )

    def _newly_ignored(self, commit: str) -> set[str]:
        """The files that the commit's own rules would show. A change must not hide a part of itself."""
        ignored = {
            path
            for path in self.leftovers
            if self._is_file(path)
            and not (looks_generated(self._root, path) or self._is_program(path) or is_secret_file(path))
        }
        folder = self._exported(commit, git_paths(self._root, f"--with-tree={commit}", ":(glob)**/.gitignore"))
        for path in ignored:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).touch()
        shown = git(self._root, "--work-tree", str(folder), "ls-files", "-z", "--others", "--exclude-standard")
        return ignored.intersection(os.fsdecode(shown).split("\0"))

    def _changed_submodules(self, commit: str) -> Iterator[str]:
        for prefix in self.checkouts.work_trees[1:]:
            path = prefix.removesuffix("/")
            moved = git(self._root, "--literal-pathspecs", "diff", "--raw", commit, "--", path)
            if moved or git(self._root / path, "status", "--porcelain", "--untracked-files=no"):
                yield path

    def _exported(self, commit: str, paths: list[str]) -> Path:
        """A folder with these files as a checkout would write them: through their filters, and with their modes."""
        folder = Path(tempfile.mkdtemp(dir=self._trial.scratch))
        index, where = Path(f"{folder}.index"), ("--work-tree", str(folder))
        git_write_files(self._root, *where, "read-tree", "--no-sparse-checkout", commit, index=index)
        present = set(git_paths(self._root, env={"GIT_INDEX_FILE": str(index)})).intersection(paths)
        names = b"".join(os.fsencode(path) + b"\0" for path in present)
        git_write_files(self._root, *where, "checkout-index", "-z", "--stdin", index=index, stdin=names)
        return folder


def _may_be_built(path: Path) -> bool:
    is_setting = path.name.startswith(".") and not path.is_dir()
    return not is_setting and path.suffix not in (".log", ".egg-info")
