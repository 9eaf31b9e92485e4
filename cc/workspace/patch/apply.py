"""Changes the user's files, all or none, and changes them back.

The journal holds both contents of every file before one is touched, and each file is replaced by a rename. So
wherever the process dies, each file is whole, and the next run finds a pending entry and takes it back.
"""

import os
import stat
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cc.core.changes import Change, ChangeSet, Content
from cc.core.errors import Error, ToolError
from cc.core.user import User
from cc.core.wording import first_names
from cc.workspace.disk import is_direct, lstat, read_content, write_new
from cc.workspace.patch.journal import Journal, JournalEntry, journal_folder, open_journal
from cc.workspace.patch.merge import left_out, rebase


def apply_changes(root: Path, changes: ChangeSet, title: str) -> None:
    with open_journal(root) as journal:
        _refuse_if_changed(root, changes)
        modes = {path: stat.S_IMODE((root / path).stat().st_mode) for path, _, after in changes if after is None}
        parents = {str(parent) for change in changes for parent in Path(change.path).parents}
        entry = journal.begin(title, changes, modes, tuple(sorted(p for p in parents if not (root / p).exists())))
        try:
            _write_all(root, changes, {})
        except BaseException:
            _take_back(root, journal, entry)
            raise
        journal.commit(entry)


def undo_entry(root: Path, entry: JournalEntry) -> ChangeSet:
    """Returns the changes that the files did not hold whole. They may be in a stash, so the entry keeps them."""
    with open_journal(root) as journal:
        _require_applied(journal, entry)
        changes = undoing(root, entry)
        journal.reopen(entry)
        try:
            _write_all(root, changes, entry.modes)
        except BaseException:
            _write_all(root, reverse([change for change in changes if _holds(root, change.path, change.after)]), {})
            journal.commit(entry)
            raise
        if absent := reverse(left_out(reverse(entry.changes), changes)):
            journal.narrow(entry, absent)
            _remove_folders(root, entry)
        else:
            _forget(root, journal, entry)
        return absent


def forget_entry(root: Path, entry: JournalEntry) -> None:
    """No file is changed."""
    with open_journal(root) as journal:
        _require_applied(journal, entry)
        journal.forget(entry)


def _require_applied(journal: Journal, entry: JournalEntry) -> None:
    if entry.number not in journal.applied() or journal.read(entry.number) != entry:
        raise Error("that change has already been undone.")


def undoing(root: Path, entry: JournalEntry) -> ChangeSet:
    """The changes that take an entry back, and keep what has been edited since."""
    changes, conflicting = rebase(root, reverse(entry.changes))
    if conflicting:
        raise Error(
            f"{_names([change.path for change in conflicting])} changed after cc's edit, in the same lines, and "
            "undoing would lose those changes. Nothing was undone.\n"
            f"To undo by hand, start from: cc undo {entry.number} --dry-run\n"
            f"To get past it: cc undo {entry.number} --forget"
        )
    if not changes:
        raise Error(
            f"your files do not hold change {entry.number} ({entry.title}), so nothing was undone. It may be in a "
            f"stash or on another branch.\nIf you have taken it back yourself: cc undo {entry.number} --forget"
        )
    return changes


def reverse(changes: Sequence[Change]) -> ChangeSet:
    return tuple(Change(path, after, before) for path, before, after in changes)


def recover(root: Path, user: User) -> bool:
    """Take back what a killed run left half done. Returns whether there was anything."""
    if not journal_folder(root).exists():
        return False
    with open_journal(root) as journal:
        entries = [journal.read(number) for number in journal.pending()]
        for entry in entries:
            edited = _take_back(root, journal, entry)
            kept = f", except for {_names(edited)}, changed since" if edited else ""
            user.warn(f"rolled back an interrupted change ({entry.title}){kept}")
    return bool(entries)


def _take_back(root: Path, journal: Journal, entry: JournalEntry) -> list[str]:
    """Restore a pending entry's files. Returns those that hold someone else's edit, and so were left alone."""
    edited = [path for path, *known in entry.changes if not any(_holds(root, path, content) for content in known)]
    _unstage(root, entry.changes)
    made = [change for change in entry.changes if _holds(root, change.path, change.after)]
    _write_all(root, reverse(made), entry.modes)
    _forget(root, journal, entry)
    return edited


def _forget(root: Path, journal: Journal, entry: JournalEntry) -> None:
    _remove_folders(root, entry)
    journal.discard(entry)


def _remove_folders(root: Path, entry: JournalEntry) -> None:
    for folder in reversed(entry.folders):
        with suppress(OSError):  # It holds something else by now.
            (root / folder).rmdir()


def _write_all(root: Path, changes: ChangeSet, modes: Mapping[str, int]) -> None:
    """Every file is staged before the first is replaced, so a full disk changes none."""
    try:
        for path, _, after in changes:
            _stage(root, path, after, modes.get(path))
        _refuse_if_changed(root, changes)
        for path, _, after in changes:
            _swap(root, path, after)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}. Nothing was changed.") from None
    finally:
        _unstage(root, changes)


def _unstage(root: Path, changes: ChangeSet) -> None:
    for path, _, _ in changes:
        if is_direct(root, str(Path(path).parent)) and lstat(_staged(root, path)):
            _staged(root, path).unlink()


def _stage(root: Path, path: str, content: Content | None, mode: int | None) -> None:
    if content:
        staged = _staged(root, path)
        staged.parent.mkdir(parents=True, exist_ok=True)
        write_new(staged, content, lstat(root / path), mode=mode, durable=True)


def _swap(root: Path, path: str, content: Content | None) -> None:
    if content:
        os.replace(_staged(root, path), root / path)
    else:
        os.unlink(root / path)


def _staged(root: Path, path: str) -> Path:
    """Beside the file, for the rename's sake, and under a name that a later run can work out."""
    return (root / path).with_name(f".cc-{zlib.crc32(os.fsencode(path)):08x}.tmp")


def _refuse_if_changed(root: Path, changes: Sequence[Change]) -> None:
    if changed := [path for path, before, _ in changes if not _holds(root, path, before)]:
        raise Error(f"{_names(changed)} changed while cc was working, so nothing was applied.")


def _holds(root: Path, path: str, content: Content | None) -> bool:
    try:
        return read_content(root, path) == content
    except (ToolError, PermissionError):
        return False


def _names(paths: list[str]) -> str:
    return first_names(paths, 3)
