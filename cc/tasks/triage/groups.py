"""Groups logs that show the same failure."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from typing import NamedTuple

from cc.core.errors import Error
from cc.core.results import TestId, TestOutcome, TestResult
from cc.store.history.standing import Standing
from cc.tasks.triage.occurrences import Evidence, Examined, Occurrence
from cc.tasks.triage.rerun import rerun_command, runner_of
from cc.tasks.triage.sources import LogFile
from cc.tasks.triage.verdict import TriageVerdict
from cc.text.secrets.redactor import Redactor

MAX_EVIDENCE = 8
_TITLE_CHARS = 100
_TEST_TITLE_CHARS = 200
_DECORATION = r"^(?:\W*(?:##\[error]|\[ERROR]|npm (?:ERR!|error)|E {2,})|\s)*"


@dataclass
class Group:
    failures: list[Occurrence]  # They occur in exactly these logs. The evidence is from the first log.
    sources: list[LogFile]
    logs: list[str]  # their names, redacted
    evidence: list[Evidence]
    shared: str = ""  # what their jobs have in common, in words
    verdict: TriageVerdict | None = None
    error: Error | None = None  # why the model gave no verdict
    place: tuple[str, int] | None = None  # in the project

    @property
    def standing(self) -> Standing | None:
        """It needs a history. The failures differ in nothing but their counts."""
        return self.failures[0].standing

    @property
    def new(self) -> bool | None:
        return self.standing and self.standing.new

    @property
    def seen(self) -> int | None:
        return min((failure.standing.seen for failure in self.failures if failure.standing), default=None)

    @property
    def flaky(self) -> bool:
        return self.failures[0].passed_later or bool(self.standing and self.standing.flaky)

    @property
    def fingerprints(self) -> list[str]:
        return sorted(failure.fingerprint for failure in self.failures)

    @property
    def title(self) -> str:
        title = title_of(self.failures[0])
        return f"{title}, and {len(self.failures) - 1:,} more" if len(self.failures) > 1 else title

    @property
    def tests(self) -> list[TestResult]:
        return [failure.test for failure in self.failures if failure.test]


@dataclass
class Triage:
    groups: list[Group] = field(default_factory=list)  # the new ones first, and then the largest
    clean: list[str] = field(default_factory=list)  # logs that show no failure
    empty: list[str] = field(default_factory=list)  # those in which no test ran
    unfinished: list[str] = field(default_factory=list)
    cancelled: list[str] = field(default_factory=list)
    unreadable: dict[str, Error] = field(default_factory=dict)
    examined: dict[LogFile, Examined] = field(default_factory=dict)
    passed_jobs: list[str] = field(default_factory=list)  # those whose logs were not fetched
    base: str = ""  # the branch with which the history has compared it
    is_on_base: bool = False
    address: str = ""  # of the commit's files on the web

    @property
    def total(self) -> int:
        return len(self.examined)

    @property
    def totals(self) -> Counter[TestOutcome] | None:
        """Of the tests in all the logs. None if one of them has failed tests that it does not count."""
        logs = self.examined.values()
        if any(one.totals is None and any(failure.test for failure in one.failures) for one in logs):
            return None
        counts = [Counter(one.totals) for one in logs if one.totals is not None]
        return sum(counts, Counter()) if counts else None

    @property
    def doubt(self) -> str:
        """Why it is no pass, even if no failure is new."""
        if self.empty and not any(one.tests_run or one.failures for one in self.examined.values()):
            return "no test has run"
        if self.unfinished:
            return "a test runner stopped before its end"
        return "a job was cancelled or timed out" if self.cancelled else ""

    @property
    def rerun_commands(self) -> list[str]:
        """One for each runner."""
        tests: dict[str, list[TestId]] = {}
        for one in self.examined.values():
            for failure in one.failures:
                if failure.test and not failure.passed_later:
                    tests.setdefault(runner_of(failure.test.id, one.runners), []).append(failure.test.id)
        return list(filter(None, starmap(rerun_command, tests.items())))


class _Sighting(NamedTuple):
    first: Occurrence
    logs: list[LogFile]


def title_of(failure: Occurrence) -> str:
    if failure.test:  # Its name comes last.
        text = " ".join(failure.title.split())
        return text if len(text) <= _TEST_TITLE_CHARS else f"...{text[3 - _TEST_TITLE_CHARS :]}"
    text = " ".join(re.sub(_DECORATION, "", failure.title).split())
    return text if len(text) <= _TITLE_CHARS else f"{text[: _TITLE_CHARS - 3]}..."


def group_logs(results: Iterable[tuple[LogFile, Examined]], redactor: Redactor) -> Triage:
    triage, sightings, jobs = Triage(), dict[tuple[str, bool], _Sighting](), dict[LogFile, frozenset[str]]()
    for log, examined in results:
        triage.examined[log] = examined
        failures, cancelled, error, *_ = examined
        if error:
            triage.unreadable[redactor.redact(log.name)] = Error(redactor.redact(error))
        if cancelled:
            triage.cancelled.append(redactor.redact(log.name))
        elif failures or not error:
            jobs[log] = frozenset(_words(log.job))
        if examined.unfinished:
            triage.unfinished.append(redactor.redact(log.name))
        if examined.is_clean or examined.is_empty:
            (triage.clean if examined.is_clean else triage.empty).append(redactor.redact(log.name))
        for failure in failures:
            # That a test passed on a rerun in one log says nothing of another, in which it failed for good.
            logs = sightings.setdefault((failure.fingerprint, failure.passed_later), _Sighting(failure, [])).logs
            if log not in logs[-1:]:
                logs.append(log)
    together: dict[tuple[tuple[LogFile, ...], bool], list[Occurrence]] = {}
    for first, logs in sightings.values():
        together.setdefault((tuple(logs), first.passed_later), []).append(first)
    spread = Counter(word for words in jobs.values() for word in words)
    for (sources, _), own in together.items():
        names = [redactor.redact(log.name) for log in sources]
        shared = redactor.redact(_shared([jobs[log] for log in sources], spread, len(jobs), sources[0].job))
        triage.groups.append(Group(own, list(sources), names, evidence_of(own), shared))
    triage.groups.sort(key=lambda group: -len(group.logs))
    return triage


def evidence_of(failures: Sequence[Occurrence]) -> list[Evidence]:
    return sorted(list(dict.fromkeys(line for one in failures for line in one.evidence))[:MAX_EVIDENCE], key=_number)


def _shared(own: Sequence[frozenset[str]], spread: Counter[str], total: int, example: str) -> str:
    """The words of all these jobs' names that most other jobs lack."""
    common = [word for word in dict.fromkeys(_words(example)) if all(word in words for words in own)]
    distinctive = [word for word in common if spread[word] - len(own) < (total - len(own)) / 2]
    return f"only on {' '.join(distinctive)}" if len(own) > 1 and distinctive else ""


def _words(job: str) -> list[str]:
    return re.findall(r"[^\W\d_][^\W_]*|\d+(?:\.\d+)+", job.lower())


def _number(line: Evidence) -> int:
    return line.line
