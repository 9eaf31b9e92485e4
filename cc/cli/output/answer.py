"""Prints a model's turns as they stream."""

import os
import threading
from types import TracebackType

from cc.agent.runner import RunResult
from cc.cli.output import escape
from cc.cli.output.console import STDOUT, Console, OutputClosed
from cc.core.errors import Error
from cc.core.messages import Event, Reply

# Off a terminal, this much is held back to see whether it only leads in to a tool call.
LEAD_IN_CHARS = 200
# A write for every token would cost more than reading them, so what comes this soon after a write waits for the next.
REST_SECONDS = 0.02


def show_progress_so_far(console: Console, result: RunResult) -> None:
    """After a limit: the model's remarks, and the beginning of what each different call gave."""
    lines = []
    for message in result.turn[1:]:
        if message.answers:
            first_line = message.text.strip().partition("\n")[0]
            lines.append(f"- {message.answers.name} {message.answers.arguments[:100]}: {first_line[:120]}")
        elif message.text.strip():
            lines.append(message.text.strip())
    if lines:
        console.show("\n".join(("Learned so far:", *dict.fromkeys(lines))))


class AnswerPrinter:
    """Call it with each event. On leaving the block, whatever arrived has been printed, even after a failure."""

    def __init__(self, console: Console, *, tools_offered: bool) -> None:
        self._console = console
        self._lead_in = LEAD_IN_CHARS if tools_offered and not console.stdout_is_terminal else 0
        # A runner's commands are recognised line by line.
        self._by_line = escape.under_runner()
        self._renderer = None
        if console.stdout_is_terminal and console.colour:
            from cc.cli.output.markdown import MarkdownRenderer

            self._renderer = MarkdownRenderer(lambda: os.get_terminal_size(STDOUT).columns or 80)
        self._held = ""
        self._line: list[str] = []  # the pieces of an unfinished line, which follow what is held
        self._last_printed = ""  # the last character of this turn
        self._lock = threading.Lock()
        self._resting = False
        self._failure: BaseException | None = None  # of a write after a rest

    def __enter__(self) -> "AnswerPrinter":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._lock:
            self._end_turn()

    def __call__(self, event: Event) -> None:
        with self._lock:
            if isinstance(event, Reply):
                self._hold_line()
                if event.message.calls and self._lead_in and not self._last_printed:
                    self._console.show(self._held)
                    self._held = ""
                self._end_turn()
                return
            self._line.append(event.text)
            if not self._by_line or "\n" in event.text:
                self._hold_line()
                if not self._resting:
                    self._print_what_is_ready()

    def _hold_line(self) -> None:
        self._held += "".join(self._line)
        self._line.clear()

    def _print_what_is_ready(self) -> None:
        if not self._last_printed:
            self._held = self._held.lstrip("\n")
            if len(self._held.strip()) <= self._lead_in:
                return
        if ready := self._held.rfind("\n") + 1 if self._by_line else len(self._held):
            self._print(ready)
            self._resting = True
            rest = threading.Timer(REST_SECONDS, self._after_rest)
            rest.daemon = True
            rest.start()

    def _after_rest(self) -> None:
        with self._lock:
            self._resting = False
            try:
                self._print_what_is_ready()
            except (Error, OutputClosed) as failure:
                self._failure = failure

    def _print(self, length: int) -> None:
        if self._failure:
            raise self._failure
        text, self._held = escape.plain(self._held[:length]), self._held[length:]
        if text:
            self._last_printed = text[-1]
            text = escape.defused(text) if self._by_line else text
            self._console.write(self._renderer.feed(text) if self._renderer else text)

    def _end_turn(self) -> None:
        self._hold_line()
        if self._last_printed or self._held.strip():
            self._print(len(self._held))
            if ending := self._renderer.finish() if self._renderer else "\n" * (self._last_printed != "\n"):
                self._console.write(ending)
        self._held = self._last_printed = ""
