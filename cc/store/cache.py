"""Whole answers, by the digest of their request. The request itself is not kept."""

import hashlib
import time
from pathlib import Path

from cc.base.folders import cache_dir
from cc.store.database import open_database

KEPT_SECONDS = 30 * 24 * 3600

_MIGRATIONS = (("CREATE TABLE answers (digest TEXT PRIMARY KEY, time REAL NOT NULL, answer TEXT NOT NULL)",),)


def cache_file() -> Path:
    return cache_dir() / "answers.db"


def find_answer(request: str) -> str | None:
    with open_database(cache_file(), _MIGRATIONS, write=False) as database:
        query = "SELECT answer FROM answers WHERE digest = ? AND time > ?"
        row = database.execute(query, (_digest(request), time.time() - KEPT_SECONDS)).fetchone()
    return row[0] if row else None


def keep_answer(request: str, answer: str) -> None:
    with open_database(cache_file(), _MIGRATIONS, write=True) as database:
        database.execute("DELETE FROM answers WHERE time <= ?", (time.time() - KEPT_SECONDS,))
        database.execute("REPLACE INTO answers VALUES (?, ?, ?)", (_digest(request), time.time(), answer))


def _digest(request: str) -> str:
    return hashlib.sha256(request.encode()).hexdigest()
