"""stdin as a stream, however slow its producer is."""

import io
import os
import select
import stat
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from cc.base.background import background
from cc.base.text_files import stream_decoder
from cc.cli.output.console import Console
from cc.cli.output.live import LiveTail
from cc.core.errors import Error
from cc.text.cleaning import clean
from cc.text.secrets.redactor import Redactor
from cc.text.tokens import load_vocabulary

STDIN = 0
STDIN_NAME = "stdin"
SILENT_SECONDS = 3
LARGE_INPUT_BYTES = 16_000  # from here on, the exact count of tokens may decide something
_TICK_SECONDS = 0.1
_CONTEXT_CHARS = 8000  # enough to hold a private key
_LONGEST_LINE = 1 << 20


class Listening(NamedTuple):
    tee: bool = False
    seconds: float | None = None
    unasked: bool = False  # The limit is our own, so the user must hear if it is reached.


TO_THE_END = Listening()


def stdin_is_piped() -> bool:
    """True for a pipe, a file or a socket; false for a terminal and for /dev/null."""
    return not stat.S_ISCHR(os.fstat(STDIN).st_mode)


def open_stdin(
    console: Console, redactor: Redactor, how: Listening = TO_THE_END, on_wait: Callable[[], None] = lambda: None
) -> io.BufferedReader:
    """`on_wait` is called whenever the producer keeps us waiting."""
    return io.BufferedReader(_WaitingStdin(console, redactor, how, on_wait), 1 << 16)


class _WaitingStdin(io.RawIOBase):
    def __init__(self, console: Console, redactor: Redactor, how: Listening, on_wait: Callable[[], None]) -> None:
        self._console, self._on_wait = console, on_wait
        self._live = LiveTail(console, redactor.redact, "reading stdin", 1)
        self._watch = _Tee(console, redactor) if how.tee else self._live
        self._deadline = time.monotonic() + (float("inf") if how.seconds is None else how.seconds)
        self._advice_due = float("inf") if self._live.is_on or any(how) else time.monotonic() + SILENT_SECONDS
        self._how = how
        self._received = 0
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._ended:
            return 0
        try:
            count = os.readv(STDIN, [buffer]) if self._wait() else 0
        except OSError as error:
            raise Error(f"cannot read stdin: {error.strerror}. To skip it, add --no-stdin.") from None
        if self._received < LARGE_INPUT_BYTES <= self._received + count:
            background(load_vocabulary)
        self._received += count
        self._watch(bytes(buffer[:count]))
        if not count:
            self._ended = True
            self._watch.clear()
        return count

    def _wait(self) -> bool:
        """False once the time to listen is up."""
        seconds = 0.0
        while (left := self._deadline - time.monotonic()) > 0:
            if select.select((STDIN,), (), (), min(seconds, left))[0]:
                return True
            self._on_wait()
            self._watch(b"")
            seconds = _TICK_SECONDS
            if not self._received and time.monotonic() > self._advice_due:
                self._advice_due = float("inf")
                self._console.note("waiting for stdin to end (if nothing is being piped in, add --no-stdin)")
        if self._how.unasked:
            rest = "the rest of it" if self._received else "it"
            self._console.warn(f"stdin did not end in {self._how.seconds:g} s, so {rest} was not read. To wait, add -")
        return False


class _Tee:
    """Copies whole lines, redacted."""

    def __init__(self, console: Console, redactor: Redactor) -> None:
        self._console, self._redactor = console, redactor
        self._decode = stream_decoder()
        self._copied = self._unfinished = ""

    def __call__(self, data: bytes) -> None:
        text = self._unfinished + self._decode(data, False)
        end = text.rfind("\n") + 1 if len(text) < _LONGEST_LINE else len(text)
        self._unfinished = text[end:]
        self._copy(text[:end])

    def clear(self) -> None:
        self._copy(self._unfinished + self._decode(b"", True))

    def _copy(self, new: str) -> None:
        if not new:
            return
        text = self._copied + new.removesuffix("\n") + "\n"
        lines = self._redactor.redact(clean(text)).split("\n")[self._copied.count("\n") : -1]
        self._console.copy("\n".join(lines))
        self._copied = text[-_CONTEXT_CHARS:]
