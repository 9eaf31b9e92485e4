"""Reads logs, on all cores, and keeps of each only its failures."""

import os
import re
import signal
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cc.core.errors import Error
from cc.core.results import RunRecord, TestOutcome, TestResult
from cc.core.wording import clip
from cc.store.history.jobs import Earlier, short_key
from cc.tasks.triage.format_1 import OldReport, OldStep
from cc.tasks.triage.keys import identity_of_retry, keys_of_run, without_secrets
from cc.tasks.triage.occurrences import Evidence, Examined, Occurrence
from cc.tasks.triage.sources import LogFile
from cc.text.failures.causes import Causes
from cc.text.failures.comparison import compare
from cc.text.failures.identity import identity_of_failure
from cc.text.failures.in_logs import find_failures
from cc.text.failures.messages import MESSAGE_LINES, safe_message
from cc.text.failures.record import cut_short, in_project, record_of_lists, tests_in_lines
from cc.text.failures.reports.read import read_report
from cc.text.failures.step_errors import Failure
from cc.text.failures.unfinished import is_unfinished
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import scan_of
from cc.text.logs.scan.steps import Step, Zone
from cc.text.logs.scan.template import without_stamp
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool

EVIDENCE_CHARS = 400
_PARALLEL_BYTES = 2_000_000
_CANCELLED = re.compile(
    r"The (?:operation|run) was cancell?ed|Job failed: cancell?ed|Finished: ABORTED|Canceling since"
)
_NOT_BY_CHOICE = re.compile(r"maximum execution time|has timed out|Timeout has been|shutdown signal|lost communication")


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
                causes = Causes(spool, baseline.shapes, has_failed=log.ending == "failed")
                return self._of_log(log, spool, causes, in_project(baseline.record, self._root))
        except Error as error:
            return Examined(error=str(error))
        except Exception as error:  # Whatever one file holds, the others are still worth reading.
            if os.environ.get("CC_DEBUG") == "1":
                raise
            return Examined(error=f"cannot read {log.name}: internal error: {type(error).__name__}: {error}")

    def _of_log(self, log: LogFile, spool: Spool, causes: Causes, baseline: RunRecord) -> Examined:
        lines, failures = causes.lines, find_failures(causes, baseline, self._root)
        ends = (text for text, found in zip(lines.texts, lines.kinds, strict=True) if found & kinds.EXIT_FAILED)
        ending = "\n".join(list(ends)[-3:])
        closing = "\n".join((ending, *lines.texts[-60:]))
        is_cancelled = (log.ending == "cancelled" or _CANCELLED.search(closing)) and not _NOT_BY_CHOICE.search(closing)
        if is_cancelled and not _has_failed_itself(causes, failures):
            return Examined(cancelled=True)
        record = in_project(record_of_lists(tests_in_lines(lines.texts, lines.numbers)), self._root)
        if len(lines.texts) < spool.line_count:  # Of a huge log, only parts are read.
            record = cut_short(record)
        failures = failures or _last_line(causes, log)
        no_step = Step(0, 0, Zone.PASSED)  # A test that has passed on a retry fails none.
        failures += (Failure(no_step, test.lines[:1], test=test) for test in record.tests if test.flaky and test.lines)
        old_steps = {step: OldStep(causes, step) for step in {failure.step for failure in failures}}
        wanted = {number for failure in failures for number in (*failure.lines, *failure.identifying)}
        wanted.update(*(step.lines for step in old_steps.values()))
        texts = {number: as_evidence(text) for number, text in spool.full_lines(sorted(wanted), self._redactor)}
        plain = {number: without_secrets(text) for number, text in texts.items()}
        ending = self._redactor.redact(ending[-1000:])
        found, seen = [], Counter[str]()
        for failure, previous in zip(failures, (None, *failures), strict=False):
            evidence = tuple(Evidence(number, texts[number]) for number in sorted(failure.lines))
            if failure.test:
                occurrence = self._of_test(self._redacted(failure.test, texts), evidence, seen)
            else:
                occurrence = self._of_error(failure, texts[failure.lines[0]], plain, evidence, seen)
            # Earlier formats knew only a step's first error.
            was_known = failure.test or not previous or previous.step != failure.step
            identities = old_steps[failure.step].identities(failure, plain) if was_known else []
            earlier = (Earlier(short_key(old)) for old in identities)
            found.append(occurrence._replace(ending=ending, earlier=tuple(earlier)))
        return self._with_tests(Examined(tuple(found), unfinished=is_unfinished(lines.texts)), record)

    def _with_tests(self, examined: Examined, record: RunRecord) -> Examined:
        """A failure that is not reported, as when the baseline has it too, must not be taken for a pass."""
        reported = {failure.test.id for failure in examined.failures if failure.test}
        ran = (test.id for test in record.tests if test.outcome == TestOutcome.PASSED or test.id in reported)
        listed = (test.id for test in record.tests)
        keys = keys_of_run(ran, listed, self._redactor.redact) if record.tests_complete else ""
        return examined._replace(runners=record.runners, totals=record.totals, test_keys=keys)

    def _redacted(self, test: TestResult, texts: Mapping[int, str]) -> TestResult:
        redact, shown = self._redactor.redact, [texts[number] for number in test.lines if number in texts]
        message = safe_message("\n".join(test.message.split("\n")[:MESSAGE_LINES]), shown, self._redactor)
        place = test.place and test.place._replace(path=redact(test.place.path))
        return test._replace(id=test.id.redacted(redact), message=message, place=place)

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
                occurrence = occurrence._replace(earlier=(Earlier(short_key(old[0]), self._redactor.redact(old[1])),))
            found.append(occurrence)
        record = RunRecord(tests, (), (report.runner,), report.listed.totals, tests_complete=not report.problem)
        return self._with_tests(Examined(tuple(found), error=report.problem, unfinished=report.is_unfinished), record)

    def _of_error(
        self, failure: Failure, title: str, plain: Mapping[int, str], evidence: tuple[Evidence, ...], seen: Counter[str]
    ) -> Occurrence:
        identity = failure.identity(plain)
        if failure.place and os.path.basename(failure.place.path) not in title:  # It is on another line.
            path = self._redactor.redact(failure.place.path)
            identity, title = f"{identity} {without_secrets(os.path.basename(path))}", f"{path}: {title.strip()}"
        seen[identity] += 1  # One more error of the same words is one more failure.
        if seen[identity] > 1:
            identity += f" {seen[identity]}"
        return Occurrence(short_key(identity), title, evidence)

    def _of_test(self, test: TestResult, evidence: tuple[Evidence, ...], seen: Counter[str]) -> Occurrence:
        """`seen` counts the identities in this log. Failures that share one are numbered, so that each is reported."""
        identity, title = without_secrets(identity_of_failure(test)), f"{test.id} fails"
        if test.flaky and not test.message:
            identity = identity_of_retry(test.id)
        seen[identity] += 1
        if seen[identity] > 1:
            identity, title = f"{identity} {seen[identity]}", f"{test.id} ({seen[identity]}) fails"
        return Occurrence(short_key(identity), title, evidence, test=test)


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


def _last_line(causes: Causes, log: LogFile) -> list[Failure]:
    """For a job that is known to have failed, though its log does not show it."""
    if log.ending != "failed":
        return []
    written = (number for number, text in zip(causes.lines.numbers, causes.lines.texts, strict=True) if text)
    return [Failure(causes.failed_steps[-1], (max(written),))]


def _has_failed_itself(causes: Causes, failures: list[Failure]) -> bool:
    endings = (causes.lines.texts[step.end - 1] for step in causes.failed_steps)
    return any(failure.test for failure in failures) or any("exit code" in text for text in endings)


def as_evidence(line: str) -> str:
    return clip(without_stamp(line), EVIDENCE_CHARS)
