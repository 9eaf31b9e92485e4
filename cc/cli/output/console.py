"""The streams: the result on stdout, everything else on stderr, and questions on the terminal."""

import json
import os
import select
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from cc.cli.output import escape
from cc.core.errors import Error

STDOUT, STDERR = 1, 2


class OutputClosed(BaseException):
    """Nobody reads stdout any more. Like Ctrl+C, it passes every handler of ordinary errors."""


class Console:
    def __init__(
        self,
        *,
        quiet: bool = False,
        assume_yes: bool = False,
        as_json: bool = False,
        events: bool = False,
        verbose: bool = False,
    ) -> None:
        self.quiet = quiet
        self.assume_yes = assume_yes
        self.as_json = as_json or events
        self.events = events
        self.verbose = verbose
        self.stdout_is_terminal = os.isatty(STDOUT)
        self.stderr_is_terminal = os.isatty(STDERR)
        self.colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._asking = threading.Lock()
        self._drawing = threading.RLock()
        self._watched: list[object] = []  # the commands that are running, of which the oldest is shown
        self._clear_status: Callable[[], None] | None = None
        self._print_above_bar: Callable[[str], None] | None = None

    def print(self, text: str) -> None:
        """Whole lines of the result, made inert."""
        self.write(escape.defused(escape.plain(text if text.endswith("\n") else f"{text}\n")))

    def print_json(self, value: object) -> None:
        if self.events:
            self.event("result", result=value)
        else:
            self._print_json(value, 2 if self.stdout_is_terminal else None)

    def _print_json(self, value: object, indent: int | None) -> None:
        # Escapes keep it inert: JSON is ASCII, and "#" is only ever inside a string.
        text = json.dumps(value, indent=indent)
        self.write((text.replace("##", "#\\u0023") if escape.under_runner() else text) + "\n")

    def write(self, data: str | bytes) -> None:
        """Exactly this, on stdout. Only for what is already inert, or must be byte-exact."""
        self.end_status()
        try:
            _write(STDOUT, data)
        except BrokenPipeError:
            raise OutputClosed from None
        except OSError as error:
            raise Error(f"cannot write to stdout: {error.strerror}.") from None

    def note(self, text: str) -> None:
        self.event("note", text=text)
        if not self.quiet:
            self._tell(f"cc: {text}", "2")

    def detail(self, text: str) -> None:
        if self.verbose:
            self.note(text)

    def warn(self, text: str) -> None:
        self.event("warning", text=text)
        if not self.quiet:
            self._tell(f"cc: warning: {text}", "33")

    def error(self, text: str) -> None:
        self._tell(f"cc: {text}", "31")

    def show(self, text: str) -> None:
        if not self.quiet and text.strip():
            self._tell(text.rstrip("\n"))

    def copy(self, lines: str) -> None:
        """What the user has asked to see on stderr, even with `--quiet`."""
        self._tell(lines)

    def status(self, text: str) -> None:
        """A passing line at a terminal, which the next output replaces."""
        if self.stderr_is_terminal and self.colour and not self.quiet:
            self.end_status()
            _try_write(STDERR, f"\x1b[2m{escape.plain(text)}\x1b[0m")
            self._clear_status = lambda: _try_write(STDERR, "\r\x1b[K")

    def draw(self, codes: str, clear: Callable[[], None] | None = None) -> None:
        """Exactly this, on the terminal. `clear` takes it away again before the next output."""
        _try_write(STDERR, codes)
        self._clear_status = clear

    def event(self, kind: str, **fields: object) -> None:
        """With `--events`, one line of JSON."""
        if self.events:
            self._print_json({"version": 1, "event": kind, **fields}, None)

    @cached_property
    def reachable(self) -> bool:
        try:
            os.close(os.open("/dev/tty", os.O_RDWR))
        except OSError:
            return False
        return True

    def confirm(self, question: str, *, detail: str = "", in_person: bool = False) -> bool:
        if self.assume_yes and not in_person:
            return True
        if not self.reachable:
            advice = "It can only be approved at a terminal." if in_person else "--yes would allow it."
            self.error(f"{question} No: there is no terminal to ask on. {advice}")
            return False
        return self.prompt(f"{question} [y/N]", detail=detail).lower() in ("y", "yes")

    def prompt(self, question: str, *, detail: str = "") -> str:
        """A line typed at the terminal, which must be `reachable`. What was typed before the question is no answer."""
        import termios

        shown = "".join(f"  {line}\n" for line in escape.exact(detail).removesuffix("\n").split("\n")) if detail else ""
        with self._asking, open("/dev/tty", "r+b", buffering=0) as terminal:
            self.end_status()
            termios.tcflush(terminal, termios.TCIFLUSH)
            _write(terminal.fileno(), f"{shown}{escape.exact(question)} ")
            typed = terminal.readline()
            if not typed.endswith(b"\n"):
                terminal.write(b"\n")
        return typed.decode(errors="replace").strip()

    def page(self, text: str) -> bool:
        """Shows inert text in the pager if it is taller than the terminal. Returns whether it did."""
        from cc.cli.output.editor import run_pager

        self.end_status()
        return self.reachable and run_pager(text)

    def show_long(self, text: str) -> None:
        """Inert text that the user has asked for at a question."""
        if not self.page(text):
            with open("/dev/tty", "wb", buffering=0) as terminal:
                _write(terminal.fileno(), text)

    def edit(self, data: bytes, suffix: str) -> bytes | None:
        from cc.cli.output.editor import edit_bytes

        self.end_status()
        return edit_bytes(data, suffix, lambda question: self.confirm(question, in_person=True))

    @contextmanager
    def progress(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        from cc.cli.output import progress

        if self.quiet or total in (0, 1):
            yield lambda amount: None
        elif not self.stderr_is_terminal:
            yield progress.in_lines(label, total, self.note)
        else:
            self.end_status()
            with progress.as_bar(escape.plain(label), total) as (advance, self._print_above_bar):
                try:
                    yield advance
                finally:
                    self._print_above_bar = None

    @contextmanager
    def watching(self, label: str, redact: Callable[[str], str]) -> Iterator[Callable[[bytes], object]]:
        from cc.cli.output.live import LiveTail

        def watch(data: bytes) -> None:
            tail.take(data)
            with self._drawing:
                if self._watched[0] is tail and not (self._asking.locked() or self._print_above_bar):
                    tail.show()

        self._watched.append(tail := LiveTail(self, redact, f"running {label}", 1))
        try:
            yield watch
        finally:
            with self._drawing:
                tail.clear()
                self._watched.remove(tail)

    def _tell(self, text: str, style: str = "") -> None:
        text = escape.defused(escape.plain(text))
        if style and self.stderr_is_terminal and self.colour:
            text = f"\x1b[{style}m{text}\x1b[0m"
        with self._drawing:
            self.end_status()
            if self._print_above_bar:
                self._print_above_bar(text)
            else:
                _try_write(STDERR, f"{text}\n")

    def end_status(self) -> None:
        with self._drawing:
            if clear := self._clear_status:
                self._clear_status = None
                clear()


def _write(descriptor: int, data: str | bytes) -> None:
    # Unbuffered, so that text streams, and nothing is left to fail when the interpreter exits.
    rest = data.encode(errors="replace") if isinstance(data, str) else data
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:  # Node.js, for one, leaves its pipes non-blocking.
            select.select((), (descriptor,), ())


def _try_write(descriptor: int, text: str) -> None:
    """A closed or full stderr is no reason to lose the result."""
    with suppress(OSError):
        _write(descriptor, text)
