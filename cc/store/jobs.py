"""The editing job of a conversation, with its unapplied patch. It is not redacted, since it must apply and run."""

import json
import os
import zlib
from typing import NamedTuple

from cc.core.changes import Change, ChangeSet, Content
from cc.store.conversations import open_store
from cc.store.projects import path_key


class SavedJob(NamedTuple):
    root: str
    cwd: str  # of the check
    title: str  # for cc undo
    started: float  # A file that is newer is not as the model saw it.
    check: str = ""
    is_fix: bool = False
    unfinished: bool = False  # a limit or an error cut the model short
    applied: bool = False  # The last patch was applied.
    explanation: str = ""
    install_commands: tuple[str, ...] = ()  # what the patch needs, and the project lacks
    project: str = ""  # its key in `store.projects`
    changes: ChangeSet = ()
    set_aside: tuple[Change, ...] = ()  # versions for another state of the files, such as a branch; the newest first


_CHANGE_TABLES = ("changes", "set_aside")  # and the fields that they hold


def save(conversation: int, job: SavedJob) -> None:
    details = job._asdict()
    with open_store(write=True) as database:
        for table in _CHANGE_TABLES:
            rows = [
                (conversation, os.fsencode(path), *_dump(before), *_dump(after))
                for path, before, after in details.pop(table)
            ]
            database.execute(f"DELETE FROM {table} WHERE conversation = ?", (conversation,))
            database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?)", rows)
        database.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?)", (conversation, json.dumps(details)))


def load(conversation: int) -> SavedJob | None:
    with open_store(write=False) as database:
        row = database.execute("SELECT details FROM jobs WHERE conversation = ?", (conversation,)).fetchone()
        if row is None:
            return None

        def read(table: str) -> tuple[Change, ...]:
            rows = database.execute(f"SELECT * FROM {table} WHERE conversation = ? ORDER BY rowid", (conversation,))
            return tuple(Change(os.fsdecode(path), _load(*rest[:2]), _load(*rest[2:])) for _, path, *rest in rows)

        return _job(row[0])._replace(changes=tuple(sorted(read("changes"))), set_aside=read("set_aside"))


def without_changes() -> dict[int, SavedJob]:
    """Every job, by its conversation."""
    with open_store(write=False) as database:
        return {identity: _job(details) for identity, details in database.execute("SELECT * FROM jobs")}


def with_patch() -> set[int]:
    """The conversations that hold an unapplied patch, or a part of one that was set aside."""
    with open_store(write=False) as database:
        query = "SELECT conversation FROM changes UNION SELECT conversation FROM set_aside"
        return {identity for (identity,) in database.execute(query)}


def _job(details: str) -> SavedJob:
    job = SavedJob(**json.loads(details))
    return job._replace(install_commands=tuple(job.install_commands), project=job.project or path_key(job.root))


def _dump(content: Content | None) -> tuple[bytes | None, bool | None]:
    return (zlib.compress(content.data, 1), content.executable) if content else (None, None)


def _load(deflated: bytes | None, executable: int | None) -> Content | None:
    return None if deflated is None else Content(zlib.decompress(deflated), bool(executable))
