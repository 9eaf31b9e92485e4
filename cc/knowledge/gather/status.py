"""What git knows: the files that it tracks, the branch, and what has changed."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cc.base.git import GitError, git, git_paths
from cc.workspace.project import Project

MAX_CHANGES = 1_000
_SHOWN = 30
_STATUS = ("status", "--porcelain", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")


class FileStatus(NamedTuple):
    code: str  # the two letters of `git status --short`
    path: str


class Status(NamedTuple):
    branch: str
    changes: list[FileStatus]  # the latest first; only of files that are not withheld
    only: Sequence[str]  # the folders that were looked at, if not all were

    def describe(self) -> str:
        scope = f" among the tracked files in {', '.join(f'{folder}/' for folder in self.only)}" if self.only else ""
        lines = [f"branch: {self.branch}"]
        if self.changes:
            lines += f"changed{scope}, the latest first:", *(f"{code} {path}" for code, path in self.changes[:_SHOWN])
        else:
            lines.append(f"nothing changed{scope}")
        if len(self.changes) > _SHOWN:
            lines.append("[and more]")
        return "\n".join(lines)


def tracked_files(root: Path) -> list[str] | None:
    """Sorted, as git keeps them. None if git cannot tell."""
    try:
        return git_paths(root)
    except GitError:
        return None


def read_status(project: Project, only: Sequence[str] = ()) -> Status | None:
    """None outside git. `only` names folders: only the tracked files directly in them are looked at."""
    if not project.is_git:
        return None
    # To find untracked files git walks the whole tree, whichever paths it is given.
    scope = ["-uno", "--", *(f":(glob){_escaped(folder)}/*" for folder in only)] if only else ["-uall"]
    try:
        printed = git(project.root, *_STATUS, *scope, env={"GIT_NO_LAZY_FETCH": "1"})
    except GitError:
        return None
    head, *entries = os.fsdecode(printed).split("\0")[:-1]
    changes = [FileStatus(entry[:2], entry[3:]) for entry in entries[:MAX_CHANGES] if not project.withholds(entry[3:])]
    changes.sort(key=lambda change: -changed_at(project.root / change.path))
    return Status(head.removeprefix("## ").partition("...")[0], changes, only)


def changed_at(path: Path) -> int:
    try:
        return path.lstat().st_mtime_ns
    except OSError:
        return 0


def _escaped(folder: str) -> str:
    return "".join(f"\\{char}" if char in "\\*?[" else char for char in folder)
