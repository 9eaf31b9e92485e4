"""The tables of the history, and how it is opened. Every statement is in the SQL that both databases share."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from cc.store.database import StoreError, is_made_by, open_copy, open_database

MIGRATIONS = [
    [
        """CREATE TABLE failures (
            fingerprint TEXT PRIMARY KEY, title TEXT NOT NULL, first_run TEXT NOT NULL, last_seen REAL NOT NULL,
            seen INTEGER NOT NULL DEFAULT 0, flaky INTEGER NOT NULL DEFAULT 0, verdict TEXT)""",
        """CREATE TABLE records (
            fingerprint TEXT NOT NULL, run TEXT NOT NULL, job TEXT NOT NULL, log TEXT NOT NULL, time REAL NOT NULL,
            commit_id TEXT NOT NULL, branch TEXT NOT NULL, PRIMARY KEY (fingerprint, run, job, log)) WITHOUT ROWID""",
        "CREATE INDEX by_commit ON records (commit_id, job)",
        """CREATE TABLE passes (
            commit_id TEXT NOT NULL, job TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (commit_id, job))""",
    ],
    [
        "ALTER TABLE failures ADD COLUMN format INTEGER NOT NULL DEFAULT 1",
        # The runs in which a failure took over an entry of format 1.
        "CREATE TABLE takeovers (fingerprint TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (fingerprint, run))",
    ],
    [
        # It becomes the time at which the failure last came and went.
        "ALTER TABLE failures RENAME COLUMN flaky TO flaked",
        "UPDATE failures SET flaked = CAST(last_seen AS INTEGER) WHERE flaked != 0",
        "ALTER TABLE records ADD COLUMN test TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE records ADD COLUMN outcome TEXT NOT NULL DEFAULT 'failed'",
        "ALTER TABLE records ADD COLUMN flaky INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX records_by_job ON records (job, time)",
        "CREATE INDEX records_by_failure ON records (fingerprint, time)",
        # One for each job of each run. Most runs have the same tests, so each list of them is stored once.
        """CREATE TABLE reports (
            job TEXT NOT NULL, run TEXT NOT NULL, time REAL NOT NULL, commit_id TEXT NOT NULL, branch TEXT NOT NULL,
            clean INTEGER NOT NULL, total INTEGER NOT NULL, test_list TEXT NOT NULL, PRIMARY KEY (job, run))""",
        "CREATE INDEX reports_by_job ON reports (job, time)",
        "CREATE INDEX reports_by_branch ON reports (branch, time)",
        "CREATE INDEX reports_by_commit ON reports (commit_id, job)",
        "CREATE TABLE test_lists (name TEXT PRIMARY KEY, used REAL NOT NULL, tests TEXT NOT NULL)",
        """INSERT INTO reports
            SELECT job, run, min(time), min(commit_id), min(branch), 0, 0, '' FROM records GROUP BY job, run""",
        # A pass was stored with neither its time nor its branch. No branch has a space in its name.
        """INSERT INTO reports SELECT job, run, 0, commit_id, 'not known', 1, 0, '' FROM passes
            WHERE true ON CONFLICT DO NOTHING""",
        "DROP TABLE passes",
    ],
]
# Either may hold a password, so neither is ever printed.
_NO_FILE = re.compile(r"(?i)^\s*[\w+:-]+://|\bpassword\s*=")


class HistoryDatabase(Protocol):
    def execute(self, statement: str, values: Sequence[Any] = ..., /) -> Any: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> Any: ...


def open_history(place: str, *, write: bool) -> AbstractContextManager[HistoryDatabase]:
    """One transaction, and writers take turns. A reader changes nothing, not even an old version.

    The user names the place, so it may be anything.
    """
    if _NO_FILE.search(place):
        from cc.store.history.postgres import open_postgres

        return open_postgres(place.strip(), MIGRATIONS, write=write)
    path = Path(place)
    if not (write or path.is_file()):
        raise StoreError(f"{path} does not exist.")
    if not is_made_by(path, MIGRATIONS):
        raise StoreError(
            f"{path} is not a history of cc triage, and was left as it is. Name another file, or a new one."
        )
    return open_database(path, MIGRATIONS, write=True) if write else open_copy(path, MIGRATIONS)
