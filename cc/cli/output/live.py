"""Shows that a slow command is alive: its last lines, their count, and the time."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, Self

from cc.base.text_files import stream_decoder
from cc.cli.output import escape
from cc.core.wording import clip, counted
from cc.text.cleaning import clean

_KEPT_CHARS = 8000
_FIRST_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_FIRST_NOTE_SECONDS, _MOST_NOTE_SECONDS = 10, 60
_NOTE_CHARS = 120
_SILENT_SECONDS, _SILENT_ROWS = 5, 10
STDERR = 2


class Canvas(Protocol):
    """What it needs of the console."""

    quiet: bool
    colour: bool
    stderr_is_terminal: bool

    def draw(self, codes: str, clear: Callable[[], None] | None = None) -> None: ...

    def note(self, text: str) -> None: ...


class LiveTail:
    """It draws above the cursor, so that a prompt that the command writes to the terminal stays readable."""

    def __init__(self, console: Canvas, redact: Callable[[str], str], label: str, rows: int) -> None:
        self.is_on = console.stderr_is_terminal and os.environ.get("TERM") != "dumb" and not console.quiet
        self._console, self._redact, self._label, self._rows = console, redact, label, rows
        self._started = time.monotonic()
        self._next = self._started + _FIRST_SECONDS
        self._decode = stream_decoder()
        self._tail = ""
        self._lines = 0
        self._last_heard = self._started
        self._lines_told = 0
        self._drawn: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def __call__(self, data: bytes) -> None:
        """Call it with what has come, and now and then with nothing."""
        if self.is_on:
            self.take(data)
            self.show()

    def take(self, data: bytes) -> None:
        text = self._decode(data, False)
        self._tail = (self._tail + text)[-_KEPT_CHARS:]
        self._lines += text.count("\n")
        if data:
            self._last_heard = time.monotonic()

    def show(self, log: Path | None = None) -> None:
        """Where it cannot draw, it writes a line now and then. `log` holds the output so far."""
        now = time.monotonic()
        seconds = int(now - self._started)
        if self.is_on and now >= self._next:
            self._next = now + _REDRAW_SECONDS
            with suppress(OSError):
                if os.tcgetpgrp(STDERR) == os.getpgrp():
                    self._draw(seconds)
        elif not self.is_on and now >= self._next and seconds >= _FIRST_NOTE_SECONDS:
            self._next = now + min(seconds, _MOST_NOTE_SECONDS)
            last = "".join(f", the last: {clip(line.strip(), _NOTE_CHARS)}" for line in self._last_lines()[-1:])
            self._console.note(self._heading(seconds) + last + (f"; the output so far: {log}" if log else ""))
            # A watcher or a server has said its piece, and will not end.
            if log and now - self._last_heard >= _SILENT_SECONDS and (new := self._lines - self._lines_told):
                self._lines_told = self._lines
                for line in self._last_lines()[-min(new, _SILENT_ROWS) : -1]:
                    self._console.note(f"  {clip(line, 2 * _NOTE_CHARS)}")

    def clear(self) -> None:
        if self._drawn:
            self._console.draw("\r\x1b[K" + "\x1b[A\x1b[K" * len(self._drawn))
            self._drawn = []

    def _heading(self, seconds: int) -> str:
        return f"{self._label}: {seconds // 60}:{seconds % 60:02}, {counted(self._lines, 'line')}"

    def _last_lines(self) -> list[str]:
        return [line for line in self._redact(clean(self._tail)).split("\n") if line.strip()]

    def _draw(self, seconds: int) -> None:
        from rich.cells import set_cell_size

        lines = self._last_lines()
        rows = [f"cc: {self._heading(seconds)}"]
        rows += (*lines[-self._rows :], *[""] * (self._rows - len(lines)))
        width = (os.get_terminal_size(STDERR).columns or 80) - 1
        rows = [set_cell_size(escape.plain(row[: 2 * width].expandtabs()), width).rstrip() for row in rows]
        if rows != self._drawn:
            room = "" if self._drawn else "\n" * len(rows)
            dim, normal = ("\x1b[2m", "\x1b[0m") if self._console.colour else ("", "")
            text = "\n".join(f"\r{dim}{row}{normal}\x1b[K" for row in rows)
            self._drawn = rows
            self._console.draw(f"{room}\x1b7\x1b[{len(rows)}A{text}\x1b8", self.clear)
