"""Where a failure stands against the history: new, failing on the base branch too, flaky, or a flake no more."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from cc.store.history.jobs import Attempts, CiRun, FailureRecord, JobHistory, Seen, StoredReport
from cc.store.history.schema import HistoryDatabase

FLAKE_DAYS = 30
FLAKE_SECONDS = FLAKE_DAYS * 86_400
_RUNS_IN_A_ROW = 3  # of one branch, after which a flake that always failed is a regression
_MAX_OTHER_JOBS = 20


class Standing(NamedTuple):
    seen: int
    on_base: bool  # It fails there at the latest record.
    flaky: bool  # It is a known flake, and fails in its usual way.
    regression: bool  # It is a known flake, but has failed every retry.
    flakes: int  # of `runs`, within FLAKE_DAYS
    runs: int
    verdict: dict[str, Any] | None

    @property
    def new(self) -> bool:
        return not (self.on_base or self.flaky)


class HistoryJudge:
    """The run has been recorded already."""

    def __init__(self, database: HistoryDatabase, run: CiRun, now: float) -> None:
        self._database, self._run = database, run
        self._since = now - FLAKE_SECONDS
        self._job = cache(lambda job: JobHistory.recent(database, job, run.base))
        self._base_reports = cache(self._find_base_reports)
        # The same commit, run again, would otherwise be its own excuse.
        own_commit = run.commit if run.commit and run.branch == run.base else "none"
        query = """SELECT commit_id, run FROM reports WHERE branch = ? AND run != ? AND commit_id != ?
            ORDER BY time DESC LIMIT 1"""
        latest = database.execute(query, (run.base, run.id, own_commit)).fetchone()
        self.base_state: str = (latest[0] or latest[1]) if latest else ""

    def standing(self, records: Sequence[FailureRecord]) -> Standing:
        """`records` are of one failure, in each job that shows it."""
        first = records[0]
        query = "SELECT seen, verdict FROM failures WHERE fingerprint = ?"
        seen, verdict = self._database.execute(query, (first.fingerprint,)).fetchone()
        jobs = list(dict.fromkeys(record.job for record in records))
        others = [job for job in self._jobs_with(first) if job not in jobs] if seen > len(records) else []
        query = "SELECT max(flaked) FROM failures WHERE fingerprint IN (?, ?)"
        is_known_flake = self._database.execute(query, (first.fingerprint, first.unsaid)).fetchone()[0] > self._since
        regression = is_known_flake and any(map(self._fails_every_retry, records))
        on_base = all(self._fails_on_base(first, job, others) for job in jobs)
        flakes, runs = self._flake_rate(first, [*jobs, *others])
        flaky = is_known_flake and not regression
        return Standing(seen, on_base, flaky, regression, flakes, runs, verdict and json.loads(verdict))

    def _jobs_with(self, failure: FailureRecord) -> list[str]:
        query = "SELECT job FROM records WHERE fingerprint = ? ORDER BY time DESC LIMIT 1000"
        rows = self._database.execute(query, (failure.fingerprint,))
        return list(dict.fromkeys(job for (job,) in rows))[:_MAX_OTHER_JOBS]

    def _seen(self, failure: FailureRecord, job: str, report: StoredReport, total: int = 0) -> Seen:
        return self._job(job).seen_in(report, failure.fingerprint, failure.test, failure.family, total)

    def _fails_on_base(self, failure: FailureRecord, job: str, others: list[str]) -> bool:
        """A job may be renamed, and a test may move to another shard. Another job speaks only for the latest commit."""
        reports = self._base_reports(job)
        outcomes = (self._seen(failure, job, report) for report in reports if _state(report) == _state(reports[0]))
        seen = next((seen for seen in outcomes if seen != Seen.UNKNOWN), None)
        return seen == Seen.FAILED if seen else self._fails_elsewhere(failure, others)

    def _fails_elsewhere(self, failure: FailureRecord, jobs: list[str]) -> bool:
        latest = ((job, report) for job in jobs for report in self._base_reports(job)[:1])
        return any(
            _state(one) == self.base_state and self._seen(failure, job, one) == Seen.FAILED for job, one in latest
        )

    def _find_base_reports(self, job: str) -> list[StoredReport]:
        """The latest first. An old commit that is run again keeps its place."""
        reports = sorted((one for one in self._job(job).reports if one.branch == self._run.base), key=_time)
        began: dict[str, float] = {}
        for report in reports:
            began.setdefault(_state(report), report.time)
        if own := next((report for report in reports if report.run == self._run.id), None):
            reports = [report for report in reports if began[_state(report)] < began[_state(own)]]
        return sorted(reports, key=lambda report: (began[_state(report)], report.time), reverse=True)

    def _fails_every_retry(self, failure: FailureRecord) -> bool:
        run, history = self._run, self._job(failure.job)
        reports = sorted((one for one in history.reports if one.branch == run.branch), key=_time, reverse=True)
        same = [report for report in reports if report.run == run.id or (run.commit and report.commit == run.commit)]
        records = (history.records_in(report, failure.fingerprint, failure.test) for report in same)
        if any(record.flaky for own in records for record in own):
            return False
        outcomes = (self._seen(failure, failure.job, report) for report in reports)
        latest = list(islice((seen for seen in outcomes if seen != Seen.UNKNOWN), _RUNS_IN_A_ROW))
        failed_attempts = sum(self._seen(failure, failure.job, report) == Seen.FAILED for report in same)
        return failure.attempts == Attempts.RETRIED or failed_attempts > 1 or latest == [Seen.FAILED] * _RUNS_IN_A_ROW

    def _flake_rate(self, failure: FailureRecord, jobs: list[str]) -> tuple[int, int]:
        flakes = runs = 0
        for job in jobs:
            history = self._job(job)
            for report in history.reports:
                if report.time > self._since and self._seen(failure, job, report) != Seen.UNKNOWN:
                    runs += 1
                    flakes += any(one.flaky for one in history.records_in(report, failure.fingerprint, failure.test))
        return flakes, runs


def _state(report: StoredReport) -> str:
    """With changes that are not committed, each run is of another state."""
    return report.commit or report.run


def _time(report: StoredReport) -> float:
    return report.time
