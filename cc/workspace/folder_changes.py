"""How some files differ between two folders."""

import filecmp
import os
from pathlib import Path

from cc.core.changes import Change, Content
from cc.core.errors import ToolError
from cc.workspace.disk import is_direct, read_content


def changes_between(paths: list[str], before: Path, after: Path) -> list[Change]:
    """Links and very large files have no hunks, so they are left out."""
    changes = []
    for path in paths:
        try:
            change = Change(path, _content(before, path), _content(after, path))
        except ToolError:
            continue
        if change.before != change.after:
            changes.append(change)
    return changes


def without_hunks(paths: list[str], before: Path, after: Path) -> list[str]:
    """The changed files that `changes_between` leaves out."""
    found = []
    for path in paths:
        try:
            _content(before, path)
            _content(after, path)
        except ToolError:
            if not _is_same(path, before, after):
                found.append(path)
    return found


def holds_file(folder: Path, path: str) -> bool:
    """A link counts as a file, and what lies behind a linked folder does not."""
    return is_direct(folder, os.path.dirname(path)) and (os.path.islink(folder / path) or os.path.isfile(folder / path))


def _is_same(path: str, before: Path, after: Path) -> bool:
    if not (holds_file(before, path) and holds_file(after, path)):
        return holds_file(before, path) == holds_file(after, path)
    old, new = before / path, after / path
    if old.is_symlink() or new.is_symlink():
        return old.is_symlink() and new.is_symlink() and old.readlink() == new.readlink()
    return filecmp.cmp(old, new, shallow=False)


def _content(folder: Path, path: str) -> Content | None:
    """Where the other side has a file, a folder counts as none."""
    if is_direct(folder, path) and os.path.isdir(folder / path):
        return None
    return read_content(folder, path)
