"""Runs the history's statements on a PostgreSQL server, in a schema of their own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from cc.store.database import StoreError

if TYPE_CHECKING:
    from psycopg import Connection

SCHEMA = "cc_triage"
CONNECT_SECONDS = 10
LOCK_WAIT_SECONDS = 120
_LOCK = 0x63637472  # Any number will do that no other program takes.
# SQLite's numbers have 64 bits.
_DIALECT = {r"\?": "%s", r"\bREAL\b": "DOUBLE PRECISION", r"\bINTEGER\b": "BIGINT", " WITHOUT ROWID": ""}
_URL = re.compile(r"postgres(?:ql)?://(?:[^:@/?#]*(?::(?P<password>[^@/?#]*))?@)?[^@]*")


class PostgresHistory:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection

    def execute(self, statement: str, values: Sequence[Any] = (), /) -> Any:
        return self._connection.execute(_translated(statement), values)

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> None:
        self._connection.cursor().executemany(_translated(statement), rows)


@contextmanager
def open_postgres(url: str, migrations: Sequence[Sequence[str]], *, write: bool) -> Iterator[PostgresHistory]:
    passwords = _passwords(url)
    try:
        import psycopg
    except ImportError:
        raise StoreError("a history in PostgreSQL needs the 'postgres' extra. Reinstall cc with it.") from None
    try:
        # A pooler may hand each transaction to another session, so nothing is prepared or set for longer.
        with psycopg.connect(url, connect_timeout=CONNECT_SECONDS, prepare_threshold=None) as connection:
            database = PostgresHistory(connection)
            database.execute(f"SET LOCAL search_path = {SCHEMA}")
            database.execute(f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'")
            database.execute(f"SELECT pg_advisory_xact_lock({_LOCK})")
            _migrate(database, migrations, may_create=write)
            yield database
            if not write:
                connection.rollback()
    except (psycopg.Error, UnicodeError) as error:
        reason = str(error)
        for password in passwords:
            reason = reason.replace(password, "***")
        raise StoreError(f"cannot use the history in PostgreSQL: {reason.strip().splitlines()[0]}") from None


def _passwords(url: str) -> list[str]:
    """A part of a password that is not escaped would be taken for the host, and be named in an error."""
    if not url.startswith(("postgres://", "postgresql://")):
        raise StoreError("--history takes a file, or a URL that begins with postgresql://.")
    found = _URL.fullmatch(url)
    if not found or re.search(r"%(?![0-9a-fA-F]{2})|%00|\s|password=[^&]*(?:=|&[^=&]*(?:&|$))", url):
        raise StoreError("the history's URL cannot be read. Escape signs in its user and password, as %40 for @.")
    written = [found["password"], *re.findall(r"password=([^&]*)", url)]
    return [form for password in written if password for form in (password, unquote(password))]


def _migrate(database: PostgresHistory, migrations: Sequence[Sequence[str]], *, may_create: bool) -> None:
    has_schema, has_version = database.execute(f"SELECT to_regnamespace('{SCHEMA}'), to_regclass('version')").fetchone()
    if not has_version:
        if not may_create:
            raise StoreError("that database holds no history of cc triage.")
        if not has_schema:  # Whoever may not create one can be given one.
            database.execute(f"CREATE SCHEMA {SCHEMA}")
        database.execute("CREATE TABLE version AS SELECT 0 AS number")
    (version,) = database.execute("SELECT number FROM version").fetchone()
    if version > len(migrations):
        raise StoreError("the history in PostgreSQL was written by a newer cc. Upgrade cc to use it.")
    for number, statements in enumerate(migrations[version:], version + 1):
        for statement in statements:
            database.execute(statement)
        database.execute("UPDATE version SET number = ?", (number,))


def _translated(statement: str) -> str:
    for pattern, replacement in _DIALECT.items():
        statement = re.sub(pattern, replacement, statement)
    return statement
