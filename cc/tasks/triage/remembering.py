"""Tells the history of a triage, and marks each failure with what the history knows of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from cc.store.history.jobs import Attempts, CiRun, FailureRecord, JobReport, short_key
from cc.store.history.recording import record, save_verdicts
from cc.store.history.standing import Standing
from cc.tasks.triage.groups import Group, Triage, evidence_of, title_of
from cc.tasks.triage.keys import identity_of_retry, keys_of, keys_of_family
from cc.tasks.triage.occurrences import Occurrence
from cc.tasks.triage.sources import LogFile
from cc.tasks.triage.verdict import TriageVerdict

_STORED = ("category", "cause", "next_step", "retry")
_NAME_CHARS = 500
# Some runners put the time or a random id into the name of each report.
_OF_ONE_RUN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d(?:[\d_:.T -]*\d)?|\d{6,}")


def remember(triage: Triage, place: str, run: CiRun, prefix: str, redact: Callable[[str], str]) -> bool:
    """`prefix` tells jobs apart whose logs have the same name. Returns whether the base branch has any record."""

    def stored(text: str) -> str:
        return redact(text.strip()).encode(errors="replace").decode()[-_NAME_CHARS:]

    jobs = {log: stored(f"{prefix} {name}") for log, name in _job_names(list(triage.examined)).items()}
    records = [
        FailureRecord(
            failure.fingerprint,
            redact(title_of(failure)),
            jobs[log],
            stored(log.name),
            keys_of(failure.test.id) if failure.test and failure.test.id.name else "",
            keys_of_family(failure.test.id) if failure.test else "",
            _attempts(failure),
            failure.earlier,
            short_key(identity_of_retry(failure.test.id)) if failure.test else "",
        )
        for log, examined in triage.examined.items()
        for failure in examined.failures
    ]
    passed = (JobReport(stored(f"{prefix} {job}"), clean=True) for job in triage.passed_jobs)
    recorded = record(place, run, records, [*_reports(triage, jobs), *passed])
    triage.base, triage.is_on_base = run.base, run.branch == run.base
    triage.groups = [part for group in triage.groups for part in _by_standing(group, recorded.standings)]
    triage.groups.sort(key=lambda group: (not group.new, -len(group.logs)))
    return recorded.knows_base


def remember_verdicts(groups: Sequence[Group], place: str, redact: Callable[[str], str]) -> None:
    """The model was asked about each group's first failure, so its verdict is kept for that alone."""
    verdicts = {}
    for group in groups:
        if group.verdict and group.verdict.source == "model":
            values = {key: getattr(group.verdict, key) for key in _STORED}
            verdicts[group.failures[0].fingerprint] = {
                key: redact(value) if isinstance(value, str) else value for key, value in values.items()
            }
    if verdicts:
        save_verdicts(place, verdicts)


def _attempts(failure: Occurrence) -> Attempts:
    if failure.passed_later:
        return Attempts.RECOVERED
    return Attempts.RETRIED if failure.test and failure.test.retried else Attempts.FAILED


def _job_names(logs: Sequence[LogFile]) -> dict[LogFile, str]:
    """Logs of one name, as in `linux/test.log` and `mac/test.log`, are told apart by the nearest of their folders."""
    namesakes = defaultdict(list)
    for log in logs:
        namesakes[_OF_ONE_RUN.sub("", log.job)].append(log)
    names = {}
    for job, own in namesakes.items():
        folders = [PurePath(log.name.replace(":", "/")).parent.parts for log in own]
        depths = range(max(map(len, folders)) + 1)
        depth = max(depths, key=lambda depth: len({parts[::-1][:depth] for parts in folders}))
        for log, parts in zip(own, folders, strict=True):
            names[log] = _OF_ONE_RUN.sub("", "/".join((*parts[max(0, len(parts) - depth) :], job)))
    return names


def _reports(triage: Triage, jobs: dict[LogFile, str]) -> Iterator[JobReport]:
    """Where several logs make up a job, it has passed only if all of them have."""
    parts = defaultdict(list)
    for log, examined in triage.examined.items():
        parts[jobs[log]].append(examined)
    for job, own in parts.items():
        if any(one.failures or one.is_clean for one in own):
            is_clean = not any(one.error or one.cancelled or one.unfinished or one.has_failed for one in own)
            total = sum(one.tests_run for one in own)
            yield JobReport(job, is_clean, total, frozenset(key for one in own for key in one.test_keys.split()))


def _by_standing(group: Group, standings: dict[tuple[str, bool], Standing]) -> Iterable[Group]:
    """A new failure must not hide among known ones of the same logs."""
    parts = defaultdict(list)
    for failure in group.failures:
        standing = standings[failure.fingerprint, failure.passed_later]
        if failure.passed_later:
            standing = standing._replace(flaky=True, regression=False)
        parts[standing.on_base, standing.flaky, standing.regression].append(failure._replace(standing=standing))
    for failures in parts.values():
        stored = standings[failures[0].fingerprint, failures[0].passed_later].verdict
        verdict = TriageVerdict(*(stored[key] for key in _STORED)) if stored else None
        yield replace(group, failures=failures, evidence=evidence_of(failures), verdict=verdict)
