"""Saves a command's output while it runs, so that it can be read before the end, or after `cc` has been killed."""

import time
from contextlib import suppress

from cc.base.text_files import stream_decoder
from cc.store.runs import MAX_RUN_BYTES, RunLog
from cc.text.cleaning import clean
from cc.text.secrets.redactor import Redactor

_EVERY_SECONDS = 1.0
_MOST_CHARS = 200_000  # at a time, so that redacting never holds the command up
_CONTEXT_CHARS = 16_000  # A secret may span lines.


class OutputSoFar:
    """It writes whole lines, since half a secret may not look like one."""

    def __init__(self, log: RunLog, redactor: Redactor) -> None:
        self._log, self._redactor = log, redactor
        self._decode = stream_decoder()
        self._next = time.monotonic() + _EVERY_SECONDS
        self._waiting: list[str] = []
        self._before = ""
        self._room = MAX_RUN_BYTES

    def take(self, data: bytes) -> None:
        """Call it with what has come, and now and then with nothing."""
        if self._room <= 0:
            return
        if data:
            self._waiting.append(self._decode(data, False))
            self._room -= len(data)
        if time.monotonic() >= self._next:
            text, newline, rest = "".join(self._waiting).rpartition("\n")
            self._waiting = [rest]
            with suppress(OSError):  # Saving is tried again at the end.
                self._log.append(self._safe(text + newline))
            self._next = time.monotonic() + _EVERY_SECONDS

    def _safe(self, text: str) -> str:
        """Lines that come too fast stay blank until the end, so that the others keep their numbers."""
        start = text.find("\n", len(text) - _MOST_CHARS) + 1 if len(text) > _MOST_CHARS else 0
        skipped = text.count("\n", 0, start)
        before, own = (self._before + text[:start])[-_CONTEXT_CHARS:], text[start:]
        self._before = (before + own)[-_CONTEXT_CHARS:]
        gap = f"[{skipped:,} lines are not saved yet]" + "\n" * skipped if skipped else ""
        if not own:
            return gap
        lines = self._redactor.redact(clean((before + own).replace("\0", ""))).split("\n")
        return gap + "\n".join(lines[before.count("\n") :])
