"""Adds a run to the history, and lists what has failed most."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cc.store.history.jobs import Attempts, CiRun, FailureRecord, JobHistory, JobReport, Seen, short_key
from cc.store.history.schema import MIGRATIONS, HistoryDatabase, open_history
from cc.store.history.standing import FLAKE_SECONDS, HistoryJudge, Standing

TREND_DAYS = 14
_DAY = 86_400
_FORMAT = len(MIGRATIONS)


class Recorded(NamedTuple):
    standings: dict[tuple[str, bool], Standing]  # by fingerprint, and whether it passed on a retry
    knows_base: bool


class Frequent(NamedTuple):
    fingerprint: str
    title: str
    seen: int
    last_seen: float
    flaky: bool
    trend: list[int]  # by day, the oldest first


def record(place: str, run: CiRun, records: Sequence[FailureRecord], reports: Sequence[JobReport]) -> Recorded:
    with open_history(place, write=True) as database:
        now = time.time()  # Only now has its turn come.
        for failure in records:
            _take_over(database, failure, run)
            _add_failure(database, failure, run, now)
        for report in reports:
            _add_report(database, report, run, now)
            if run.commit:
                _mark_flakes(database, report.job, run.commit, now)
        database.execute("DELETE FROM test_lists WHERE used < ?", (now - FLAKE_SECONDS,))
        same = defaultdict(list)
        for failure in records:
            same[failure.fingerprint, failure.attempts == Attempts.RECOVERED].append(failure)
        judge = HistoryJudge(database, run, now)
        return Recorded({key: judge.standing(own) for key, own in same.items()}, bool(judge.base_state))


def _add_failure(database: HistoryDatabase, failure: FailureRecord, run: CiRun, now: float) -> None:
    is_flaky = int(failure.attempts == Attempts.RECOVERED)
    where = (failure.fingerprint, run.id, failure.job, failure.log, now, run.commit, run.branch)
    added = database.execute(
        "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        (*where, failure.test, failure.attempts.value, is_flaky),
    ).rowcount
    database.execute(
        """INSERT INTO failures VALUES (?, ?, ?, ?, ?, 0, NULL, ?) ON CONFLICT (fingerprint) DO UPDATE SET
        last_seen = excluded.last_seen, seen = failures.seen + excluded.seen, format = excluded.format""",
        (failure.fingerprint, failure.title, run.id, now, added, _FORMAT),
    )
    if is_flaky:
        database.execute("UPDATE failures SET flaked = ? WHERE fingerprint = ?", (int(now), failure.fingerprint))


def _add_report(database: HistoryDatabase, report: JobReport, run: CiRun, now: float) -> None:
    tests = " ".join(sorted(report.tests))
    name = tests and short_key(tests)
    if name and not database.execute("UPDATE test_lists SET used = ? WHERE name = ?", (now, name)).rowcount:
        database.execute("INSERT INTO test_lists VALUES (?, ?, ?)", (name, now, tests))
    database.execute(
        """INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT (job, run) DO UPDATE SET clean = reports.clean * excluded.clean""",
        (report.job, run.id, now, run.commit, run.branch, int(report.clean), report.total, name),
    )


def _mark_flakes(database: HistoryDatabase, job: str, commit: str, now: float) -> None:
    """A failure is flaky once one job has both shown it and passed it on one commit."""
    history = JobHistory.of_commit(database, job, commit)
    totals = {report.run: report.total for report in history.reports}
    for run, fingerprint, test, _, is_marked in history.records:
        seen = (history.seen_in(report, fingerprint, test, total=totals.get(run, 0)) for report in history.reports)
        if not is_marked and Seen.PASSED in seen:
            statement = "UPDATE records SET flaky = 1 WHERE fingerprint = ? AND run = ? AND job = ?"
            database.execute(statement, (fingerprint, run, job))
            database.execute("UPDATE failures SET flaked = ? WHERE fingerprint = ?", (int(now), fingerprint))


def _take_over(database: HistoryDatabase, failure: FailureRecord, run: CiRun) -> None:
    """Gives a failure that is not yet known all that an earlier format knew of it.

    There, different failures could share an entry, and each sighting may have been another of them. So an entry can be
    taken over in as many runs as it had sightings, and after that only by the test that its title names.
    """
    fingerprint, earlier = failure.fingerprint, failure.earlier
    if not earlier or database.execute("SELECT 1 FROM failures WHERE fingerprint = ?", (fingerprint,)).fetchone():
        return
    query = """SELECT title, seen > (SELECT count(*) FROM takeovers WHERE fingerprint = ? AND run != ?)
        FROM failures WHERE fingerprint = ? AND format <= ?"""
    for old in earlier:
        values = (old.fingerprint, run.id, old.fingerprint, 1 if failure.test else 2)
        row = database.execute(query, values).fetchone()
        if not row or not (row[1] or (old.test and f"{old.test} fails".startswith(row[0].removesuffix("...")))):
            return
    rows = ((old.fingerprint, run.id) for old in earlier)
    database.executemany("INSERT INTO takeovers VALUES (?, ?) ON CONFLICT DO NOTHING", rows)
    database.execute(
        """INSERT INTO failures SELECT ?, ?, first_run, last_seen, seen, flaked, verdict, format
        FROM failures WHERE fingerprint = ?""",
        (fingerprint, failure.title, earlier[0].fingerprint),
    )
    database.execute(
        """INSERT INTO records SELECT ?, run, job, log, time, commit_id, branch, test, outcome, flaky
        FROM records WHERE fingerprint = ? ON CONFLICT DO NOTHING""",
        (fingerprint, earlier[0].fingerprint),
    )


def save_verdicts(place: str, verdicts: Mapping[str, Mapping[str, Any]]) -> None:
    with open_history(place, write=True) as database:
        rows = ((json.dumps(verdict), fingerprint) for fingerprint, verdict in verdicts.items())
        database.executemany("UPDATE failures SET verdict = ? WHERE fingerprint = ?", rows)


def most_frequent(place: str, limit: int) -> list[Frequent]:
    recent = "SELECT time FROM records WHERE fingerprint = ? AND time > ?"
    query = """SELECT fingerprint, title, seen, last_seen, flaked FROM failures
        WHERE format > 2 OR fingerprint NOT IN (SELECT fingerprint FROM takeovers)
        ORDER BY seen DESC, last_seen DESC LIMIT ?"""
    found, now = [], time.time()
    with open_history(place, write=False) as database:
        for fingerprint, title, seen, last_seen, flaked in database.execute(query, (limit,)).fetchall():
            times = database.execute(recent, (fingerprint, now - TREND_DAYS * _DAY))
            days = Counter(int((now - then) / _DAY) for (then,) in times)
            trend = [days[age] for age in reversed(range(TREND_DAYS))]
            found.append(Frequent(fingerprint, title, seen, last_seen, flaked > now - FLAKE_SECONDS, trend))
    return found
