"""Conversations, in one SQLite file. Callers hand over only redacted text. Their patches are in `store.jobs`."""

import base64
import json
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from cc.base.folders import data_dir
from cc.core.messages import Image, Message, Opaque, ToolCall
from cc.store.database import StoreError, open_database

TITLE_CHARS = 70
_MIGRATIONS = [
    [
        """CREATE TABLE conversations (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, title TEXT NOT NULL, model TEXT NOT NULL,
            terminal TEXT, folder TEXT NOT NULL, updated REAL NOT NULL,
            summary TEXT NOT NULL DEFAULT '', summarised INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX by_age ON conversations (updated)",
        """CREATE TABLE messages (
            id INTEGER PRIMARY KEY, conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
            role TEXT NOT NULL, text TEXT NOT NULL, details TEXT NOT NULL, opaque TEXT)""",
        "CREATE INDEX by_conversation ON messages (conversation)",
        """CREATE TABLE questions (
            conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, text TEXT NOT NULL)""",
        """CREATE TABLE inputs (
            conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, name TEXT NOT NULL,
            deflated BLOB, PRIMARY KEY (conversation, name))""",
    ],
    [
        """CREATE TABLE jobs (
            conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE, details TEXT NOT NULL)""",
        """CREATE TABLE changes (
            conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, path BLOB NOT NULL,
            before BLOB, before_executable INTEGER, after BLOB, after_executable INTEGER,
            PRIMARY KEY (conversation, path))""",
    ],
    ["ALTER TABLE conversations ADD COLUMN preamble TEXT"],
    [
        """CREATE TABLE set_aside (
            conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, path BLOB NOT NULL,
            before BLOB, before_executable INTEGER, after BLOB, after_executable INTEGER)"""
    ],
]
_COLUMNS = "id, name, title, model, folder, updated, summary, summarised"


class Header(NamedTuple):
    id: int
    name: str | None
    title: str
    model: str
    folder: str
    updated: float
    summary: str  # stands in for the first `summarised` messages
    summarised: int


class Origin(NamedTuple):
    terminal: str | None
    folder: str


class Preamble(NamedTuple):
    system: str
    tools: Sequence[tuple[str, str, Mapping[str, Any]]]  # name, description and parameters
    skills: Sequence[str]
    limits: Sequence[object]  # that the user has put on the tools


class Turn(NamedTuple):
    question: str  # as it was typed
    model: str
    messages: Sequence[Message]
    inputs: Mapping[str, str | None]  # by name; None for one that was too big to keep
    preamble: Preamble | None = None  # if it is new
    void: Sequence[Opaque] = ()  # earlier reasoning that no provider would take any more


def append(conversation: int | None, name: str | None, place: Origin, turn: Turn, *, keep_days: int) -> int:
    """Add a turn, to a new conversation if need be, and return the conversation's id. Old ones are removed."""
    with open_store(write=True) as database:
        now, question, name = time.time(), _storable(turn.question), name and _storable(name)
        title = " ".join(question.split())[:TITLE_CHARS] or _storable(f"({', '.join(turn.inputs)})")
        row = database.execute("SELECT id FROM conversations WHERE id = ? OR name = ?", (conversation, name)).fetchone()
        (identity,) = database.execute(
            """INSERT INTO conversations (id, name, title, model, terminal, folder, updated)
            VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET model = excluded.model, terminal = excluded.terminal,
                folder = excluded.folder, updated = excluded.updated RETURNING id""",
            (row and row[0], name, title, turn.model, place.terminal, _storable(place.folder), now),
        ).fetchone()
        if turn.preamble:
            database.execute(
                "UPDATE conversations SET preamble = ? WHERE id = ?", (json.dumps(turn.preamble), identity)
            )
        database.executemany(
            "UPDATE messages SET opaque = NULL WHERE conversation = ? AND opaque = ?",
            [(identity, json.dumps(opaque)) for opaque in turn.void],
        )
        if question:
            database.execute("INSERT INTO questions VALUES (?, ?)", (identity, question))
        database.executemany(
            "INSERT INTO messages (conversation, role, text, details, opaque) VALUES (?, ?, ?, ?, ?)",
            [(identity, *_to_row(message)) for message in turn.messages],
        )
        database.executemany(
            "INSERT OR REPLACE INTO inputs VALUES (?, ?, ?)",
            [
                (identity, _storable(source), None if text is None else zlib.compress(text.encode(errors="replace"), 1))
                for source, text in turn.inputs.items()
            ],
        )
        database.execute("DELETE FROM conversations WHERE updated < ?", (now - keep_days * 86_400,))
    return int(identity)


def summarise(conversation: int, summary: str, count: int) -> None:
    """Let a summary stand in for the first `count` messages. They stay, for `cc history`."""
    with open_store(write=True) as database:
        database.execute(
            "UPDATE conversations SET summary = ?, summarised = ? WHERE id = ?", (summary, count, conversation)
        )
        database.execute("UPDATE messages SET opaque = NULL WHERE conversation = ?", (conversation,))


def recent(place: Origin) -> list[Header]:
    """The conversations at this terminal, or with no terminal, in this folder. The newest first."""
    if place.terminal:
        return _select("terminal = ?", [place.terminal], -1)
    return _select("folder = ?", [_storable(place.folder)], -1)


def named(name: str) -> Header | None:
    return _first("name = ?", _storable(name))


def find(id_or_name: str) -> Header | None:
    """An id comes first: a conversation that is named with a number still has an id of its own."""
    return _first("id = ?", _storable(id_or_name)) or named(id_or_name)


def headers(words: Sequence[str] = (), limit: int = -1) -> list[Header]:
    """The newest first. With `words`, only the conversations that hold them all."""
    holds = "EXISTS (SELECT 1 FROM messages WHERE conversation = conversations.id AND holds(text, ?))"
    return _select(" AND ".join(["1", *(holds for _ in words)]), [_storable(word.casefold()) for word in words], limit)


def messages(conversation: int) -> list[Message]:
    with open_store(write=False) as database:
        query = "SELECT role, text, details, opaque FROM messages WHERE conversation = ? ORDER BY id"
        return [_from_row(row) for row in database.execute(query, (conversation,))]


def preamble(conversation: int) -> Preamble | None:
    with open_store(write=False) as database:
        row = database.execute("SELECT preamble FROM conversations WHERE id = ?", (conversation,)).fetchone()
        return Preamble(*json.loads(row[0])) if row and row[0] else None


def inputs(conversation: int) -> dict[str, str | None]:
    with open_store(write=False) as database:
        rows = database.execute("SELECT name, deflated FROM inputs WHERE conversation = ?", (conversation,))
        return {name: deflated and zlib.decompress(deflated).decode() for name, deflated in rows}


def recent_questions(limit: int) -> list[str]:
    """The oldest first."""
    with open_store(write=False) as database:
        rows = database.execute("SELECT text FROM questions WHERE text != '' ORDER BY rowid DESC LIMIT ?", (limit,))
        return [text for (text,) in rows][::-1]


def delete(conversations: Sequence[int]) -> None:
    with open_store(write=True) as database:
        database.executemany("DELETE FROM conversations WHERE id = ?", [(identity,) for identity in conversations])


@contextmanager
def open_store(*, write: bool) -> Iterator[sqlite3.Connection]:
    path = data_dir() / "conversations.db"
    try:
        with open_database(path, _MIGRATIONS, write=write) as database:
            yield database
    except (ValueError, LookupError, TypeError, zlib.error) as error:  # SQLite does not check what a row holds.
        raise StoreError(f"{path} holds a damaged conversation. Remove it with cc history delete.") from error


def _first(condition: str, value: str) -> Header | None:
    return next(iter(_select(condition, [value], 1)), None)


def _select(condition: str, values: Sequence[str], limit: int) -> list[Header]:
    with open_store(write=False) as database:
        # SQLite's own LIKE knows the case of ASCII letters only.
        database.create_function("holds", 2, lambda text, word: word in text.casefold())
        query = f"SELECT {_COLUMNS} FROM conversations WHERE {condition} ORDER BY updated DESC LIMIT ?"
        return [Header(*row) for row in database.execute(query, (*values, limit))]


def _storable(text: str) -> str:
    """An argument or a file name may hold bytes that are not text."""
    return text.encode(errors="replace").decode()


def _to_row(message: Message) -> tuple[str, str, str, str | None]:
    images = [(image.media_type, base64.b64encode(image.data).decode()) for image in message.images]
    details = {"calls": message.calls, "answers": message.answers, "failed": message.failed, "images": images}
    return message.role, _storable(message.text), json.dumps(details), message.opaque and json.dumps(message.opaque)


def _from_row(row: sqlite3.Row) -> Message:
    role, text, details, opaque = row[0], row[1], json.loads(row[2]), row[3] and json.loads(row[3])
    return Message(
        role,
        text,
        images=tuple(Image(media_type, base64.b64decode(data)) for media_type, data in details["images"]),
        calls=tuple(ToolCall(*call) for call in details["calls"]),
        opaque=Opaque(opaque[0], tuple(opaque[1])) if opaque else None,
        answers=ToolCall(*details["answers"]) if details["answers"] else None,
        failed=details["failed"],
    )
