"""Reads logs, on all cores, and keeps of each only its failures."""

import hashlib
import os
import re
import signal
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cc.core.errors import Error
from cc.core.results import RunRecord, TestResult
from cc.core.wording import clip
from cc.store.failure_history import Earlier
from cc.tasks.triage.format_1 import OldReport, OldStep
from cc.tasks.triage.sources import LogFile
from cc.text.failures.causes import Causes
from cc.text.failures.comparison import compare
from cc.text.failures.identity import identity_of_failure
from cc.text.failures.in_logs import MESSAGE_LINES, Failure, find_failures
from cc.text.failures.record import in_project, record_of_lists, tests_in_lines
from cc.text.failures.reports.read import read_report
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import scan_of
from cc.text.logs.scan.template import without_stamp
from cc.text.secrets.redactor import PLACEHOLDER, Redactor, placeholders_in
from cc.text.spool.spool import Spool

EVIDENCE_CHARS = 400
_PARALLEL_BYTES = 2_000_000
_CANCELLED = re.compile(
    r"The (?:operation|run) was cancell?ed|Job failed: cancell?ed|Finished: ABORTED|Canceling since"
)
_NOT_BY_CHOICE = re.compile(r"maximum execution time|has timed out|Timeout has been|shutdown signal|lost communication")


class Evidence(NamedTuple):
    line: int
    text: str


class Occurrence(NamedTuple):
    """One failure in one log. All its text is redacted."""

    fingerprint: str
    title: str
    evidence: tuple[Evidence, ...]
    ending: str = ""  # how the CI system says that the job ended
    test: TestResult | None = None
    is_from_report: bool = False
    earlier: tuple[Earlier, ...] = ()  # what a history of format 1 has for it

    @property
    def passed_later(self) -> bool:
        return bool(self.test and self.test.flaky)


class Examined(NamedTuple):
    failures: tuple[Occurrence, ...] = ()
    cancelled: bool = False
    error: str = ""


class Examiner:
    def __init__(self, redactor: Redactor, baselines: Mapping[LogFile, LogFile], root: Path = Path()) -> None:
        self._root = root
        self._redactor = redactor
        self._baselines = baselines

    def examine_all(self, logs: Sequence[LogFile]) -> Iterator[Examined]:
        """In order. Any other processes are started before this returns."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        size = sum(os.path.getsize(log.path) for log in logs if os.path.isfile(log.path))
        if min(cores, len(logs)) < 2 or size < _PARALLEL_BYTES:
            return map(self.examine, logs)
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        # Forked, they get this object as it is, with all that has been imported and compiled.
        pool = ProcessPoolExecutor(min(cores, len(logs)), multiprocessing.get_context("fork"), _start_worker, (self,))
        # Neighbours stay together, since they have many lines in common.
        results = pool.map(_examine_in_worker, logs, chunksize=max(1, min(16, len(logs) // (4 * cores))))
        pool.shutdown(wait=False)
        return results

    def examine(self, log: LogFile) -> Examined:
        try:
            baseline = _baseline(self._baselines.get(log), self._redactor)
            if log.is_report():
                return self._of_report(log, in_project(baseline.record, self._root))
            with log.read() as spool:
                if spool.is_blank:
                    raise Error(f"{log.name} is empty.")
                return self._of_log(spool, Causes(spool, baseline.shapes), in_project(baseline.record, self._root))
        except Error as error:
            return Examined(error=str(error))
        except Exception as error:  # Whatever one file holds, the others are still worth reading.
            if os.environ.get("CC_DEBUG") == "1":
                raise
            return Examined(error=f"cannot read {log.name}: internal error: {type(error).__name__}: {error}")

    def _of_log(self, spool: Spool, causes: Causes, baseline: RunRecord) -> Examined:
        lines, failures = causes.lines, find_failures(causes, baseline, self._root)
        ends = (text for text, found in zip(lines.texts, lines.kinds, strict=True) if found & kinds.EXIT_FAILED)
        ending = "\n".join(list(ends)[-3:])
        closing = "\n".join((ending, *lines.texts[-60:]))
        is_cancelled = _CANCELLED.search(closing) and not _NOT_BY_CHOICE.search(closing)
        if is_cancelled and not _has_failed_itself(causes, failures):
            return Examined(cancelled=True)
        old_steps = {step: OldStep(causes, step) for step in {failure.step for failure in failures}}
        wanted = {number for failure in failures for number in failure.lines}
        wanted.update(*(step.lines for step in old_steps.values()))
        texts = {number: as_evidence(text) for number, text in spool.full_lines(sorted(wanted), self._redactor)}
        plain = {number: _without_secrets(text) for number, text in texts.items()}
        ending = self._redactor.redact(ending[-1000:])
        found, seen = [], Counter[str]()
        for failure in failures:
            evidence = tuple(Evidence(number, texts[number]) for number in sorted(failure.lines))
            if failure.test:
                occurrence = self._of_test(self._redacted(failure.test, texts), evidence, seen)
            else:
                occurrence = Occurrence(_fingerprint(failure.identity(plain)), texts[failure.lines[0]], evidence)
            earlier = (Earlier(_fingerprint(old)) for old in old_steps[failure.step].identities(failure, plain))
            found.append(occurrence._replace(ending=ending, earlier=tuple(earlier)))
        return Examined(tuple(found))

    def _redacted(self, test: TestResult, texts: Mapping[int, str]) -> TestResult:
        """A line is redacted with all that stands around it. If that has hidden anything, it stands for the message."""
        redact, shown = self._redactor.redact, [texts[number] for number in test.lines if number in texts]
        message = "\n".join(test.message.split("\n")[:MESSAGE_LINES])
        if any(map(placeholders_in, shown)):
            message = "\n".join(shown[1:] or shown)
        place = test.place and test.place._replace(path=redact(test.place.path))
        return test._replace(id=test.id.redacted(redact), message=redact(message), place=place)

    def _of_report(self, log: LogFile, baseline: RunRecord) -> Examined:
        with log.open() as stream:
            report = read_report(stream, log.name, self._redactor.redact)
        tests = in_project(RunRecord(tuple(report.listed.tests)), self._root).tests
        old_report = OldReport(report.root, self._redactor.redact)
        found, seen = [], Counter[str]()
        for test in (*compare(baseline, RunRecord(tests)).newly_failing, *(one for one in tests if one.flaky)):
            said = [line for line in test.message.split("\n") if line][:MESSAGE_LINES]
            if test.place and (place := f"{test.place.path}:{test.place.line}") not in "".join(said):
                said.append(place)
            evidence = [Evidence(test.lines[0], as_evidence(str(test.id)))]
            evidence += (Evidence(test.lines[-1], as_evidence(line)) for line in said)
            occurrence = self._of_test(test, tuple(evidence), seen)._replace(is_from_report=True)
            if old := old_report.identity(test):
                occurrence = occurrence._replace(
                    earlier=(Earlier(_fingerprint(old[0]), self._redactor.redact(old[1])),)
                )
            found.append(occurrence)
        return Examined(tuple(found), error=report.problem)

    def _of_test(self, test: TestResult, evidence: tuple[Evidence, ...], seen: Counter[str]) -> Occurrence:
        """`seen` counts the identities in this log. Failures that share one are numbered, so that each is reported."""
        identity, title = _without_secrets(identity_of_failure(test)), f"{test.id} fails"
        seen[identity] += 1
        if seen[identity] > 1:
            identity, title = f"{identity} {seen[identity]}", f"{test.id} ({seen[identity]}) fails"
        return Occurrence(_fingerprint(identity), title, evidence, test=test)


def _without_secrets(text: str) -> str:
    """A placeholder's number depends on what came before it."""
    return re.sub(PLACEHOLDER, "", text)


def _fingerprint(identity: str) -> str:
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]


_workers_examiner: list[Examiner] = []


def _start_worker(examiner: Examiner) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _workers_examiner.append(examiner)


def _examine_in_worker(log: LogFile) -> Examined:
    return _workers_examiner[0].examine(log)


class _Baseline(NamedTuple):
    shapes: frozenset[int] = frozenset()
    record: RunRecord = RunRecord()


@lru_cache(maxsize=2)
def _baseline(log: LogFile | None, redactor: Redactor) -> _Baseline:
    if log is None:
        return _Baseline()
    if log.is_report():
        with log.open() as stream:
            return _Baseline(record=RunRecord(tuple(read_report(stream, log.name, redactor.redact).listed.tests)))
    with log.read() as spool:
        lines = scan_of(spool).lines()
        return _Baseline(scan_of(spool).all_shapes(), record_of_lists(tests_in_lines(lines.texts, lines.numbers)))


def _has_failed_itself(causes: Causes, failures: list[Failure]) -> bool:
    endings = (causes.lines.texts[step.end - 1] for step in causes.failed_steps)
    return any(failure.test for failure in failures) or any("exit code" in text for text in endings)


def as_evidence(line: str) -> str:
    return clip(without_stamp(line), EVIDENCE_CHARS)
