"""Reads logs, on all cores, and keeps of each only its failures."""

import hashlib
import os
import re
import signal
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.tasks.triage.junit import FailedCase, is_junit, read_junit
from cc.tasks.triage.sources import LogFile
from cc.text.failures.causes import Causes
from cc.text.failures.in_logs import Failure, find_failures, identity_of_test
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import scan_of
from cc.text.logs.scan.template import without_stamp
from cc.text.secrets.redactor import PLACEHOLDER, Redactor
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
    is_test: bool = False
    passed_later: bool = False


class Examined(NamedTuple):
    failures: tuple[Occurrence, ...] = ()
    cancelled: bool = False
    error: str = ""


class Examiner:
    def __init__(self, redactor: Redactor, baselines: Mapping[LogFile, LogFile]) -> None:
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
            with log.read() as spool:
                if spool.is_blank:
                    raise Error(f"{log.name} is empty.")
                if is_junit(decode_text(spool.raw().read(2000))):
                    with log.open() as stream:
                        return Examined(tuple(map(self._of_case, read_junit(stream, log.name))))
                baseline = self._baselines.get(log)
                return self._of_log(spool, Causes(spool, _shapes(baseline) if baseline else frozenset()))
        except Error as error:
            return Examined(error=str(error))

    def _of_log(self, spool: Spool, causes: Causes) -> Examined:
        lines, failures = causes.lines, find_failures(causes)
        ends = (text for text, found in zip(lines.texts, lines.kinds, strict=True) if found & kinds.EXIT_FAILED)
        ending = "\n".join(list(ends)[-3:])
        closing = "\n".join((ending, *lines.texts[-60:]))
        if (
            _CANCELLED.search(closing)
            and not _NOT_BY_CHOICE.search(closing)
            and not _has_failed_itself(causes, failures)
        ):
            return Examined(cancelled=True)
        wanted = sorted({number for failure in failures for number in failure.lines})
        texts = {number: as_evidence(text) for number, text in spool.full_lines(wanted, self._redactor)}
        plain = {number: re.sub(PLACEHOLDER, "", text) for number, text in texts.items()}
        ending = self._redactor.redact(ending[-1000:])
        return Examined(
            tuple(
                Occurrence(
                    _fingerprint(failure.identity(plain)),
                    self._redactor.redact(f"{failure.test} fails") if failure.test else texts[failure.lines[0]],
                    tuple(Evidence(number, texts[number]) for number in sorted(failure.lines)),
                    ending,
                    bool(failure.test),
                )
                for failure in failures
            )
        )

    def _of_case(self, case: FailedCase) -> Occurrence:
        said = [line.strip() for line in self._redactor.redact(f"{case.message}\n{case.text}").splitlines()]
        message = next(
            (line for line in said if line not in ("", "Failed") and not line.startswith(("===", "---"))), ""
        )
        place = next((line for line in reversed(said) if re.match(r"[\w./-]+\.\w+:\d+", line)), message)
        name = self._redactor.redact(f"{case.suite}.{case.name}".strip("."))
        evidence = {(case.line, name): 0, (case.message_line, message): 0, (case.message_line, place): 0}
        # As a log names it: with its class, and without its module or parameters.
        owner = case.suite.rpartition(".")[2]
        short = (f"{owner}." if owner.startswith("Test") else "") + re.split(r"[\[/]", case.name)[0]
        return Occurrence(
            _fingerprint(identity_of_test(short, f"- {message}")),
            as_evidence(f"{name} fails"),
            tuple(Evidence(line, as_evidence(text)) for line, text in evidence if text),
            is_test=True,
            passed_later=case.passed_later,
        )


def _fingerprint(identity: str) -> str:
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]


_workers_examiner: list[Examiner] = []


def _start_worker(examiner: Examiner) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _workers_examiner.append(examiner)


def _examine_in_worker(log: LogFile) -> Examined:
    return _workers_examiner[0].examine(log)


@lru_cache(maxsize=2)
def _shapes(baseline: LogFile) -> frozenset[int]:
    with baseline.read() as spool:
        return scan_of(spool).all_shapes()


def _has_failed_itself(causes: Causes, failures: list[Failure]) -> bool:
    endings = (causes.lines.texts[step.end - 1] for step in causes.failed_steps)
    return any(failure.test for failure in failures) or any("exit code" in text for text in endings)


def as_evidence(line: str) -> str:
    text = without_stamp(line)
    return text if len(text) <= EVIDENCE_CHARS else f"{text[:EVIDENCE_CHARS]} [...]"
