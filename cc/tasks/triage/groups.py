"""Groups logs that show the same failure."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cc.core.errors import Error
from cc.core.results import TestResult
from cc.tasks.triage.examine import Evidence, Examined, Occurrence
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
    new: bool | None = None  # this and the next need a history
    seen: int | None = None
    flaky: bool = False
    place: tuple[str, int] | None = None  # in the project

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
    groups: list[Group] = field(default_factory=list)  # the largest first
    clean: list[str] = field(default_factory=list)  # logs that show no failure
    cancelled: list[str] = field(default_factory=list)
    unreadable: dict[str, Error] = field(default_factory=dict)
    total: int = 0  # logs
    passed_jobs: set[str] = field(default_factory=set)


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
    for log, (failures, cancelled, error) in results:
        triage.total += 1
        if error:
            triage.unreadable[redactor.redact(log.name)] = Error(redactor.redact(error))
        if cancelled:
            triage.cancelled.append(redactor.redact(log.name))
        elif failures or not error:
            jobs[log] = frozenset(_words(log.job))
        if not (error or cancelled or failures):
            triage.clean.append(redactor.redact(log.name))
            triage.passed_jobs.add(log.job)
        for failure in failures:
            # That a test passed on a rerun in one log says nothing of another, in which it failed for good.
            logs = sightings.setdefault((failure.fingerprint, failure.passed_later), _Sighting(failure, [])).logs
            if log not in logs[-1:]:
                logs.append(log)
    together: dict[tuple[tuple[LogFile, ...], bool], list[Occurrence]] = {}
    for first, logs in sightings.values():
        together.setdefault((tuple(logs), first.passed_later), []).append(first)
    spread = Counter(word for words in jobs.values() for word in words)
    for (sources, flaky), own in together.items():
        evidence = sorted(list(dict.fromkeys(line for one in own for line in one.evidence))[:MAX_EVIDENCE], key=_number)
        names = [redactor.redact(log.name) for log in sources]
        shared = redactor.redact(_shared([jobs[log] for log in sources], spread, len(jobs), sources[0].job))
        triage.groups.append(Group(own, list(sources), names, evidence, shared, flaky=flaky))
    triage.groups.sort(key=lambda group: -len(group.logs))
    return triage


def _shared(own: Sequence[frozenset[str]], spread: Counter[str], total: int, example: str) -> str:
    """The words of all these jobs' names that most other jobs lack."""
    common = [word for word in dict.fromkeys(_words(example)) if all(word in words for words in own)]
    distinctive = [word for word in common if spread[word] - len(own) < (total - len(own)) / 2]
    return f"only on {' '.join(distinctive)}" if len(own) > 1 and distinctive else ""


def _words(job: str) -> list[str]:
    return re.findall(r"[^\W\d_][^\W_]*|\d+(?:\.\d+)+", job.lower())


def _number(line: Evidence) -> int:
    return line.line
