"""What the history is told of a run, and how one job's earlier runs went for a given failure."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, StrEnum
from typing import Any, NamedTuple

from cc.store.history.schema import HistoryDatabase

_REPORTS = "SELECT run, time, commit_id, branch, clean, total, test_list FROM reports WHERE job = ?"
_RECORDS = "SELECT run, fingerprint, test, outcome, flaky FROM records WHERE job = ?"
MAX_REPORTS = 500  # of one job
_MAX_BASE_REPORTS = 20


class CiRun(NamedTuple):
    id: str  # A second report on one run changes no count.
    commit: str
    branch: str
    base: str  # the branch against which a failure is new


class Attempts(StrEnum):
    FAILED = "failed"
    RETRIED = "retried"  # The runner tried again, and it failed every time.
    RECOVERED = "recovered"  # The runner tried again, and it passed.


class Earlier(NamedTuple):
    """An entry that an earlier format may have for a failure."""

    fingerprint: str
    test: str = ""  # as that entry's title would name it, where a title named one test exactly


class FailureRecord(NamedTuple):
    fingerprint: str
    title: str
    job: str
    log: str
    test: str = ""  # the keys under which a run may list the test, with spaces between them
    family: str = ""  # the same for its suite or file
    attempts: Attempts = Attempts.FAILED
    earlier: Sequence[Earlier] = ()
    unsaid: str = ""  # the fingerprint of the test's flakes where the runner does not say how a try has failed


class JobReport(NamedTuple):
    job: str
    clean: bool
    total: int = 0  # of the tests that ran, if that is known
    tests: frozenset[str] = frozenset()  # the keys of all those, and of their suites and files, if all are named


class StoredReport(NamedTuple):
    run: str
    time: float
    commit: str
    branch: str
    clean: bool
    total: int
    test_list: str


class StoredRecord(NamedTuple):
    run: str
    fingerprint: str
    test: str
    attempts: str
    flaky: bool


class Seen(Enum):
    FAILED = "failed"
    PASSED = "passed"
    ABSENT = "it did not fail, but it may not have run"
    UNKNOWN = "the job ran other tests"


def short_key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


class JobHistory:
    def __init__(self, database: HistoryDatabase, reports: Iterable[Any], records: Iterable[Any]) -> None:
        self._database = database
        self.reports = list(map(StoredReport._make, reports))
        self.records = list(map(StoredRecord._make, records))
        self._by_key: defaultdict[tuple[str, str], list[StoredRecord]] = defaultdict(list)
        for record in self.records:
            for key in filter(None, (record.fingerprint, record.test)):
                self._by_key[record.run, key].append(record)
        self._lists: dict[str, frozenset[str]] = {"": frozenset()}

    @classmethod
    def of_commit(cls, database: HistoryDatabase, job: str, commit: str) -> "JobHistory":
        queries = (f"{query} AND commit_id = ?" for query in (_REPORTS, _RECORDS))
        return cls(database, *(database.execute(query, (job, commit)).fetchall() for query in queries))

    @classmethod
    def recent(cls, database: HistoryDatabase, job: str, base: str) -> "JobHistory":
        """The base branch's last runs are among them, however long ago they were."""
        reports = database.execute(f"{_REPORTS} ORDER BY time DESC LIMIT {MAX_REPORTS}", (job,)).fetchall()
        query = f"{_REPORTS} AND branch = ? ORDER BY time DESC LIMIT {_MAX_BASE_REPORTS}"
        reports = sorted({*reports, *database.execute(query, (job, base))})
        since = min((time for _, time, *_ in reports if time), default=0)
        return cls(database, reports, database.execute(f"{_RECORDS} AND time >= ?", (job, since)).fetchall())

    def records_in(self, report: StoredReport, fingerprint: str, test: str) -> list[StoredRecord]:
        """Of this failure, or of any other of the same test."""
        return self._by_key.get((report.run, test)) or self._by_key.get((report.run, fingerprint), [])

    def seen_in(self, report: StoredReport, fingerprint: str, test: str, family: str = "", total: int = 0) -> Seen:
        """`total` tests ran where it failed. A runner that names only failures has passed it if as many ran here."""
        if records := self.records_in(report, fingerprint, test):
            return Seen.PASSED if all(one.attempts == Attempts.RECOVERED for one in records) else Seen.FAILED
        if test and (ran := self._tests_of(report)):
            if not ran.isdisjoint(test.split()):
                return Seen.PASSED
            return Seen.UNKNOWN if ran.isdisjoint(family.split()) else Seen.ABSENT
        return Seen.PASSED if report.clean or (test and total and report.total == total) else Seen.ABSENT

    def _tests_of(self, report: StoredReport) -> frozenset[str]:
        if (name := report.test_list) not in self._lists:
            row = self._database.execute("SELECT tests FROM test_lists WHERE name = ?", (name,)).fetchone()
            self._lists[name] = frozenset(row[0].split() if row else ())
        return self._lists[name]
