"""Opens a private, versioned SQLite file that many runs can use at once."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from cc.base.files import make_private_dir
from cc.core.errors import Error

LOCK_WAIT_SECONDS = 30
_LOG_FLAG_OFFSET = 18  # in the header of a SQLite file


class StoreError(Error):
    """A store cannot be read or written."""


@contextmanager
def open_database(path: Path, migrations: Sequence[Sequence[str]], *, write: bool) -> Iterator[sqlite3.Connection]:
    """One transaction, committed unless the block raises.

    `migrations[n]` holds the statements that take the file from version n to n + 1. Released ones never change.
    """
    with _explained(path):
        make_private_dir(path.parent)
        if not path.exists():
            # Closing any descriptor of an open database would drop its locks, so only a new file is touched.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        with _connect(path) as database:
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")
            outdated = _version(database) != len(migrations)
            # A reader that turns into a writer fails at once if the file is busy, so writers lock up front.
            database.execute("BEGIN IMMEDIATE" if write or outdated else "BEGIN")
            if outdated:
                _migrate(database, path, migrations)
            yield database
            database.commit()


@contextmanager
def open_copy(path: Path, migrations: Sequence[Sequence[str]]) -> Iterator[sqlite3.Connection]:
    """The database in memory, so that not even an old version is written to."""
    with _explained(path), _connect(":memory:") as copy:
        with _connect(path) as database:
            database.backup(copy)
        _migrate(copy, path, migrations)
        yield copy


def is_made_by(path: Path, migrations: Sequence[Sequence[str]]) -> bool:
    """Whether a file is new, or has the tables that its version promises. Finding out changes nothing on disk."""
    with _explained(path):
        if not path.exists() or not path.stat().st_size:
            return True
        version, tables = _layout_on_disk(path)
        with _connect(":memory:") as model:
            _migrate(model, path, migrations[: max(0, version)])
            wanted = _tables(model)
    if version > len(migrations):  # A newer cc may have other columns.
        return wanted.keys() <= tables.keys()
    return bool(wanted) and wanted.items() <= tables.items()


def _layout_on_disk(path: Path) -> tuple[int, dict[str, list[Any]]]:
    """SQLite writes while it reads a file that has a write-ahead log or an unfinished write, unless it is immutable."""

    def read(option: str) -> tuple[int, dict[str, list[Any]]]:
        with _connect(f"{path.absolute().as_uri()}?{option}", uri=True) as database:
            database.execute("BEGIN")
            return _version(database), _tables(database)

    with path.open("rb") as file:
        has_log = file.read(_LOG_FLAG_OFFSET + 1)[_LOG_FLAG_OFFSET:] == b"\2"
    try:
        return read("immutable=1" if has_log else "mode=ro")  # The second waits for a job that is writing.
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_READONLY_ROLLBACK:
            return read("immutable=1")
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return 0, {}
        raise


def _tables(database: sqlite3.Connection) -> dict[str, list[Any]]:
    """With their columns. A virtual table has no page, and may need a module that we lack."""
    names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall()
    return {name: database.execute("SELECT * FROM pragma_table_info(?)", (name,)).fetchall() for (name,) in names}


def _connect(path: Path | str, *, uri: bool = False) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, uri=uri))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot use {path}: {error.strerror}.") from error
    except sqlite3.Error as error:
        damaged = getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        raise StoreError(
            f"cannot use {path}: {error}.{' Move or delete it to start a new one.' if damaged else ''}"
        ) from error


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _migrate(database: sqlite3.Connection, path: Path, migrations: Sequence[Sequence[str]]) -> None:
    version = _version(database)
    if version > len(migrations):
        raise StoreError(f"{path} was written by a newer cc. Upgrade cc to use it.")
    for statements in migrations[version:]:
        for statement in statements:
            database.execute(statement)
    database.execute(f"PRAGMA user_version = {len(migrations)}")
