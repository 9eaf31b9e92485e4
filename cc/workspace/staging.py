"""Puts files into git's index, or into a copy of it, without touching the working tree."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from cc.base.git import git, git_path, git_store_files


class GitFile(NamedTuple):
    path: str
    mode: str
    blob: str


class TreeChange(NamedTuple):
    old: GitFile | None
    new: GitFile | None

    @property
    def path(self) -> str:
        """The newest one that the file has."""
        file = self.new or self.old
        assert file
        return file.path


Updates = Mapping[str, GitFile | None]  # by path; None removes the file


class GitIndex:
    def __init__(self, root: Path, path: Path | None = None) -> None:
        """With a `path`, it is a copy of the user's index that is made there. Otherwise it is the real one."""
        self._root = root
        self._path = path
        self.env = {"GIT_INDEX_FILE": str(path)} if path else {}
        if path:
            path.unlink(missing_ok=True)
            if (real := git_path(root, "index")).exists():
                shutil.copy2(real, path)  # git goes by its time to tell which files it must read again.

    def reset(self, tree: str) -> None:
        self._git("read-tree", "--reset", tree)

    def update(self, updates: Updates) -> None:
        # Removals come first, since a folder may take the place of a file.
        removed = b"".join(os.fsencode(path) + b"\0" for path, file in updates.items() if file is None)
        entries = b"".join(os.fsencode(f"{file.mode} {file.blob}\t{file.path}\0") for file in updates.values() if file)
        if removed:
            self._git("update-index", "-z", "--force-remove", "--stdin", stdin=removed)
        if entries:
            self._git("update-index", "-z", "--index-info", stdin=entries)

    def add(self, paths: Iterable[str]) -> None:
        """As they are in the working tree. Only for a copy."""
        assert self._path
        names = b"".join(os.fsencode(path) + b"\0" for path in paths)
        arguments = ("update-index", "-z", "--add", "--remove", "--replace", "--stdin")
        git_store_files(self._root, *arguments, index=self._path, stdin=names)

    def tree(self) -> str:
        return self._git("write-tree", "--missing-ok").decode().strip()

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        # A copy must not write shared parts, which could make those of the real index expire.
        options = ("-c", "core.splitIndex=false") if self._path else ()
        return git(self._root, *options, *arguments, stdin=stdin, env=self.env)


def tree_changes(root: Path, old: str, new: str, *, renames: bool = False) -> list[TreeChange]:
    finding = ("--find-renames", "-l1000") if renames else ("--no-renames",)
    listed = git(root, "diff-tree", "-r", "-z", "--no-abbrev", "--ignore-submodules=none", *finding, old, new)
    fields = iter(os.fsdecode(listed).split("\0")[:-1])
    changes = []
    for facts in fields:
        old_mode, new_mode, old_blob, new_blob, status = facts.removeprefix(":").split()
        old_path = next(fields)
        new_path = next(fields) if status.startswith("R") else old_path
        before = None if status == "A" else GitFile(old_path, old_mode, old_blob)
        after = None if status == "D" else GitFile(new_path, new_mode, new_blob)
        changes.append(TreeChange(before, after))
    return changes


def updates_between(root: Path, old: str, new: str) -> Updates:
    return {change.path: change.new for change in tree_changes(root, old, new)}


def store_blob(root: Path, data: bytes) -> str:
    return git(root, "hash-object", "-w", "--stdin", stdin=data).decode().strip()
