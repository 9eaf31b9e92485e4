"""The record of each applied change, written before the first file is touched."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.files import locked
from cc.base.folders import data_dir
from cc.base.json_file import JsonFile
from cc.core.changes import Change, ChangeSet, Content
from cc.core.errors import Error
from cc.store.projects import project_key

VERSION = 1
KEPT = 50


class JournalEntry(NamedTuple):
    number: int
    time: str  # ISO 8601
    title: str
    changes: ChangeSet
    modes: dict[str, int]  # of the files that were deleted
    folders: tuple[str, ...]  # those that were made, outermost first


class Journal:
    """One file for each entry: NUMBER.json once it is applied, and NUMBER.pending while the tree is being changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def applied(self) -> list[int]:
        """The newest first."""
        return self._numbers("json")

    def pending(self) -> list[int]:
        return self._numbers("pending")

    def read(self, number: int) -> JournalEntry:
        path = self._path(number, "pending" if number in self.pending() else "json")
        return JsonFile(path, VERSION).read(lambda record: _entry(number, record))

    def begin(self, title: str, changes: ChangeSet, modes: dict[str, int], folders: tuple[str, ...]) -> JournalEntry:
        number = max([0, *self.applied(), *self.pending()]) + 1
        entry = JournalEntry(number, datetime.now(UTC).isoformat(timespec="seconds"), title, changes, modes, folders)
        try:
            JsonFile(self._path(number, "pending"), VERSION).write(_record(entry))
        except OSError as error:
            raise Error(
                f"cannot write the undo journal in {self._folder}: {error.strerror}. Nothing was changed."
            ) from None
        _sync_folder(self._folder)
        return entry

    def commit(self, entry: JournalEntry) -> None:
        self._rename(entry, "pending", "json")
        for number in self.applied()[KEPT:]:
            self._path(number, "json").unlink()

    def reopen(self, entry: JournalEntry) -> None:
        self._rename(entry, "json", "pending")

    def discard(self, entry: JournalEntry) -> None:
        self._path(entry.number, "pending").unlink()

    def narrow(self, entry: JournalEntry, changes: ChangeSet) -> None:
        """A pending entry counts as applied again, with only these of its changes."""
        self.commit(entry)
        JsonFile(self._path(entry.number, "json"), VERSION).write(_record(entry._replace(changes=changes)))

    def forget(self, entry: JournalEntry) -> None:
        self._path(entry.number, "json").unlink()

    def _rename(self, entry: JournalEntry, old: str, new: str) -> None:
        os.replace(self._path(entry.number, old), self._path(entry.number, new))
        _sync_folder(self._folder)

    def _numbers(self, state: str) -> list[int]:
        return sorted(
            (int(path.stem) for path in self._folder.glob(f"*.{state}") if path.stem.isdecimal()), reverse=True
        )

    def _path(self, number: int, state: str) -> Path:
        return self._folder / f"{number}.{state}"


def journal_folder(root: Path) -> Path:
    return data_dir() / "undo" / project_key(root)


@contextmanager
def open_journal(root: Path) -> Iterator[Journal]:
    """The project's journal, which one process has at a time."""
    folder = journal_folder(root)
    with locked(folder):
        for leftover in folder.glob(".*"):  # A run was killed while it wrote this entry.
            leftover.unlink()
        yield Journal(folder)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _record(entry: JournalEntry) -> dict[str, Any]:
    files = [{"path": path, "before": _dump(before), "after": _dump(after)} for path, before, after in entry.changes]
    return {"time": entry.time, "title": entry.title, "modes": entry.modes, "folders": entry.folders, "files": files}


def _entry(number: int, record: dict[str, Any]) -> JournalEntry:
    changes = tuple(Change(file["path"], _load(file["before"]), _load(file["after"])) for file in record["files"])
    return JournalEntry(number, record["time"], record["title"], changes, record["modes"], tuple(record["folders"]))


def _dump(content: Content | None) -> dict[str, Any] | None:
    return {"base64": base64.b64encode(content.data).decode(), "executable": content.executable} if content else None


def _load(record: dict[str, Any] | None) -> Content | None:
    return Content(base64.b64decode(record["base64"], validate=True), record["executable"]) if record else None
