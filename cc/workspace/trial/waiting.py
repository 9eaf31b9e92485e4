"""Notices a test runner that has finished, and now waits for files to change."""

import re
import time

from cc.core.results import TestOutcome
from cc.core.sandbox import Finished
from cc.text.cleaning import clean
from cc.text.failures.record import MAX_CHARS, read_record

QUIET_SECONDS = 3
_KEPT_BYTES = 2000
_LAST_LINES = 3
_WAITS = r"(?i)(?:waiting|watching) for (?:file )?changes|press (?:q to quit|w to show more|enter to trigger)"
# With no terminal, Jest only says that it has ended. That it waits is sure if the command that npm prints asks for it.
_JEST_HAS_ENDED = r"Ran all test suites|No tests found related to files changed"
_ASKS_TO_WATCH = r"--watch(?:All)?(?:=true)?(?!\S)|\b(?:react-scripts|craco|react-app-rewired) test\b(?!.*=false)"
# A runner also fails for an error outside any test, or for too little coverage.
_FAILED = r"(?m)^ *(?:FAIL|ERROR)\b|^ *Errors +[1-9]|^Jest: .*threshold"
_RUNNER_AT_END = r"\b(?:vitest|jest|mocha|react-scripts)\b[^;&|\n]*\Z"
WAITED = "it had finished, and was waiting for files to change"


class Idleness:
    """It follows one command's output."""

    def __init__(self, command: str) -> None:
        self.is_waiting = False
        self.command = command
        self._start = self._end = b""
        self._heard: float | None = None  # None once this silence has been judged

    def take(self, data: bytes) -> None:
        if data:
            self._start += data[: _KEPT_BYTES - len(self._start)]
            self._end = (self._end + data[-_KEPT_BYTES:])[-_KEPT_BYTES:]
            self._heard = time.monotonic()
        elif self._heard and time.monotonic() - self._heard > QUIET_SECONDS:
            self._heard = None
            self.is_waiting = says_it_waits(self.command, *(_text(part) for part in (self._start, self._end)))


def says_it_waits(command: str, start: str, end: str) -> bool:
    """The words must be the last ones, and follow a result: a test may start a watcher of its own, and then be slow."""
    last = "\n".join([line for line in end.splitlines() if line.strip()][-_LAST_LINES:])
    if re.search(_JEST_HAS_ENDED, last) and re.search(_ASKS_TO_WATCH, f"{command}\n{start}"):
        return True
    return bool(
        re.search(_WAITS, last) and re.search(r"\b(?:PASS|FAIL)\b|(?i:\b(?:pass|fail)(?:ed|ing)\b|\berrors?\b)", end)
    )


def as_if_ended(finished: Finished, command: str) -> Finished:
    """With the status that its report calls for. A pass needs a count of tests, and no step that was still to come."""
    text = clean(finished.output[-MAX_CHARS:])
    record = read_record(text)
    totals = record.totals or {}
    if record.failed or record.errors or totals.get(TestOutcome.FAILED) or re.search(_FAILED, text):
        return Finished(1, finished.output)
    if totals.get(TestOutcome.PASSED) and _ends_with_runner(command, text):
        return Finished(0, finished.output)
    return finished._replace(stopped=WAITED)


def _ends_with_runner(command: str, output: str) -> bool:
    """npm and its like print each script that they start. A line that only leads to the next must be a single step."""
    command = re.sub(r"^(?:export [^;&|\n]*; *)+", "", command)
    *leading, last = [command, *re.findall(r"(?m)^[>$] (.*)", output)]
    return bool(re.search(_RUNNER_AT_END, last)) and not any(re.search(r"[;&|\n]", line) for line in leading)


def _text(data: bytes) -> str:
    return clean(data.decode(errors="replace"))
