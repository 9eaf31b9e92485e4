"""The editing job of a conversation, with its unapplied patch. It is not redacted, since it must apply and run."""

import json
import os
import zlib
from typing import NamedTuple

from cc.core.changes import Change, ChangeSet, Content
from cc.store.conversations import open_store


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
    changes: ChangeSet = ()


def save(conversation: int, job: SavedJob) -> None:
    details = job._asdict()
    rows = [
        (conversation, os.fsencode(path), *_dump(before), *_dump(after))
        for path, before, after in details.pop("changes")
    ]
    with open_store(write=True) as database:
        database.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?)", (conversation, json.dumps(details)))
        database.execute("DELETE FROM changes WHERE conversation = ?", (conversation,))
        database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", rows)


def load(conversation: int) -> SavedJob | None:
    with open_store(write=False) as database:
        row = database.execute("SELECT details FROM jobs WHERE conversation = ?", (conversation,)).fetchone()
        if row is None:
            return None
        query = "SELECT path, before, before_executable, after, after_executable FROM changes WHERE conversation = ?"
        changes = [
            Change(os.fsdecode(path), _load(*rest[:2]), _load(*rest[2:]))
            for path, *rest in database.execute(query, (conversation,))
        ]
        job = SavedJob(**json.loads(row[0]), changes=tuple(sorted(changes)))
        return job._replace(install_commands=tuple(job.install_commands))


def with_patch() -> set[int]:
    """The conversations that hold an unapplied patch."""
    with open_store(write=False) as database:
        return {identity for (identity,) in database.execute("SELECT DISTINCT conversation FROM changes")}


def _dump(content: Content | None) -> tuple[bytes | None, bool | None]:
    return (zlib.compress(content.data, 1), content.executable) if content else (None, None)


def _load(deflated: bytes | None, executable: int | None) -> Content | None:
    return None if deflated is None else Content(zlib.decompress(deflated), bool(executable))
