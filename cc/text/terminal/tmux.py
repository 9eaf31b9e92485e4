"""Reads a tmux pane."""

import math
from typing import NamedTuple

from cc.base.process import capture
from cc.core.errors import Error

MAX_HISTORY_ROWS = 100_000
_SECONDS = 10
_FACTS = "#{pane_id}\t#{pane_tty}\t#{alternate_on}\t#{pane_current_command}\t#{pane_current_path}"


class Pane(NamedTuple):
    id: str
    tty: str
    full_screen: bool
    program: str
    folder: str
    rows: list[str]  # Wrapped lines are joined.


def read_pane(target: str) -> Pane:
    """With its history, unless a full-screen program covers it."""
    # Unlike display-message, capture-pane refuses a target that does not exist, so it goes first.
    text = _tmux(*_capture_pane(target, MAX_HISTORY_ROWS), ";", "display-message", "-p", "-t", target, _FACTS)
    text, _, facts = text.removesuffix("\n").rpartition("\n")
    identity, tty, alternate, program, folder = facts.split("\t", 4)
    if full_screen := alternate == "1":
        text = _tmux(*_capture_pane(identity, 0))
    return Pane(identity, tty, full_screen, program, folder, [row.rstrip() for row in text.rstrip().split("\n")])


def _capture_pane(target: str, history_rows: int) -> tuple[str, ...]:
    return ("capture-pane", "-p", "-J", "-S", str(-history_rows), "-t", target)


def _tmux(*arguments: str) -> str:
    try:
        # Without -u, tmux replaces tabs and non-ASCII text wherever the locale is not UTF-8. The rows bound the output.
        run = capture(["tmux", "-u", *arguments], timeout=_SECONDS, max_output=math.inf)
    except FileNotFoundError:
        raise Error("tmux is not installed, or not on PATH.") from None
    if run.timed_out:
        raise Error(f"tmux did not answer in {_SECONDS} s.")
    if not run.passed:
        raise Error(f"tmux: {run.complaint}. To list the panes: tmux list-panes -a")
    return run.stdout.decode(errors="replace")
