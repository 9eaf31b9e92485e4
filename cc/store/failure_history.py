"""The failures that triage has seen, in a SQLite file that CI can cache and parallel jobs can share."""

import json
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cc.store.database import StoreError, is_made_by, open_copy, open_database

TREND_DAYS = 14
_DAY = 86_400
_MIGRATIONS = [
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
]


class CiRun(NamedTuple):
    id: str  # A second report on one run changes no count.
    commit: str
    branch: str


class Earlier(NamedTuple):
    """An entry that format 1 may have for a failure."""

    fingerprint: str
    test: str = ""  # as that entry's title would name it, where a title named one test exactly


class FailureRecord(NamedTuple):
    fingerprint: str
    title: str
    job: str
    log: str
    flaky: bool = False
    earlier: Sequence[Earlier] = ()


class Known(NamedTuple):
    new: bool
    seen: int
    flaky: bool
    verdict: dict[str, Any] | None


class Frequent(NamedTuple):
    fingerprint: str
    title: str
    seen: int
    last_seen: float
    flaky: bool
    trend: list[int]  # by day, the oldest first


def require_history(path: Path) -> None:
    """The user names the file, so it may be anything. Call this before any other function here."""
    if not is_made_by(path, _MIGRATIONS):
        raise StoreError(
            f"{path} is not a history of cc triage, and was left as it is. Name another file, or a new one."
        )


def record(path: Path, run: CiRun, records: Sequence[FailureRecord], passed_jobs: Iterable[str]) -> dict[str, Known]:
    """Returns what is now known of each of these failures."""
    now = time.time()
    with open_database(path, _MIGRATIONS, write=True) as database:
        for fingerprint, title, job, log, flaky, earlier in records:
            _take_over(database, fingerprint, title, earlier, run)
            row = (fingerprint, run.id, job, log, now, run.commit, run.branch)
            added = database.execute("INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", row).rowcount
            query = "SELECT 1 FROM passes WHERE commit_id = ? AND job = ? AND run != ?"
            has_passed = database.execute(query, (run.commit, job, run.id)).fetchone()
            database.execute(
                """INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?, NULL, 2) ON CONFLICT DO UPDATE SET
                last_seen = excluded.last_seen, seen = seen + excluded.seen, flaky = flaky OR excluded.flaky""",
                (fingerprint, title, run.id, now, added, bool(flaky or has_passed)),
            )
        if not run.commit:
            passed_jobs = ()
        for job in passed_jobs:
            database.execute("INSERT OR IGNORE INTO passes VALUES (?, ?, ?)", (run.commit, job, run.id))
            database.execute(
                """UPDATE failures SET flaky = 1 WHERE fingerprint IN
                (SELECT fingerprint FROM records WHERE commit_id = ? AND job = ? AND run != ?)""",
                (run.commit, job, run.id),
            )
        query = "SELECT first_run, seen, flaky, verdict FROM failures WHERE fingerprint = ?"
        rows = {key: database.execute(query, (key,)).fetchone() for key in {one.fingerprint for one in records}}
    return {
        key: Known(first == run.id, seen, bool(flaky), verdict and json.loads(verdict))
        for key, (first, seen, flaky, verdict) in rows.items()
    }


def _take_over(
    database: sqlite3.Connection, fingerprint: str, title: str, earlier: Sequence[Earlier], run: CiRun
) -> None:
    """Gives a failure that is not yet known all that format 1 knew of it.

    There, namesakes shared an entry, and each sighting may have been another of them. So an entry can be taken over
    in as many runs as it had sightings, and after that only by the test that its title names.
    """
    if not earlier or database.execute("SELECT 1 FROM failures WHERE fingerprint = ?", (fingerprint,)).fetchone():
        return
    query = """SELECT title, seen > (SELECT count(*) FROM takeovers WHERE fingerprint = ?1 AND run != ?2)
        FROM failures WHERE fingerprint = ?1 AND format = 1"""
    for old in earlier:
        row = database.execute(query, (old.fingerprint, run.id)).fetchone()
        if not row or not (row[1] or (old.test and f"{old.test} fails".startswith(row[0].removesuffix("...")))):
            return
    database.executemany(
        "INSERT OR IGNORE INTO takeovers VALUES (?, ?)", ((old.fingerprint, run.id) for old in earlier)
    )
    database.execute(
        """INSERT INTO failures SELECT ?, ?, first_run, last_seen, seen, flaky, verdict, 2
        FROM failures WHERE fingerprint = ?""",
        (fingerprint, title, earlier[0].fingerprint),
    )
    database.execute(
        """INSERT OR IGNORE INTO records SELECT ?, run, job, log, time, commit_id, branch
        FROM records WHERE fingerprint = ?""",
        (fingerprint, earlier[0].fingerprint),
    )


def save_verdicts(path: Path, verdicts: Mapping[str, Mapping[str, Any]]) -> None:
    with open_database(path, _MIGRATIONS, write=True) as database:
        rows = ((json.dumps(verdict), fingerprint) for fingerprint, verdict in verdicts.items())
        database.executemany("UPDATE failures SET verdict = ? WHERE fingerprint = ?", rows)


def most_frequent(path: Path, limit: int) -> list[Frequent]:
    by_age = "SELECT CAST((? - time) / ? AS INTEGER), count(*) FROM records WHERE fingerprint = ? GROUP BY 1"
    query = """SELECT fingerprint, title, seen, last_seen, flaky FROM failures
        WHERE fingerprint NOT IN (SELECT fingerprint FROM takeovers) ORDER BY seen DESC, last_seen DESC LIMIT ?"""
    found = []
    with open_copy(path, _MIGRATIONS) as database:
        for fingerprint, title, seen, last_seen, flaky in database.execute(query, (limit,)).fetchall():
            days = dict(database.execute(by_age, (time.time(), _DAY, fingerprint)))
            trend = [days.get(age, 0) for age in reversed(range(TREND_DAYS))]
            found.append(Frequent(fingerprint, title, seen, last_seen, bool(flaky), trend))
    return found
