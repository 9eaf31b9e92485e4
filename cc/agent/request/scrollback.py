"""Chooses what to take from a terminal, and words it for the model and for the user."""

import os
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from cc.agent.request.pointing import Pointing
from cc.base.text_files import decode_text
from cc.core.errors import Error
from cc.core.user import User
from cc.core.wording import clip
from cc.store.runs import SavedRun
from cc.text.secrets.redactor import Redactor, placeholders_in
from cc.text.spool.spool import Spool
from cc.text.terminal.commands import ShellCommand, from_records, from_screen, unexplained_rows
from cc.text.terminal.own_output import is_run
from cc.text.terminal.records import WHOLE_LINE_BYTES, Record, read_records
from cc.text.terminal.screens import read_own_screen
from cc.text.terminal.tmux import Pane, read_pane

FALLBACK_ROWS = 200
RECENT_COMMANDS = 5
RUN_SECONDS = 3600  # With no record of the commands since, an older `cc run` is hardly the last one.
_SHOWN_CHARS = 60
_STOPPED_BY_KEY = (130, 148)  # Ctrl+C and Ctrl+Z


class Scrollback(NamedTuple):
    text: str = ""
    title: str = ""  # for the model
    description: str = ""  # for the user
    failed: ShellCommand | None = None  # the command that was taken, unless it is known to have succeeded
    command: ShellCommand | None = None  # if exactly one was taken, and its line is whole


class Wanted(NamedTuple):
    pointing: Pointing = Pointing.NOTHING
    last: int | None = None
    target: str | None = None  # a tmux pane


def take_scrollback(
    tty: str | None, user: User, redactor: Redactor, wanted: Wanted, run: SavedRun | None
) -> Scrollback:
    """`run` is the latest `cc run` at this terminal. With `last` or `target`, the status does not matter."""
    pointing, last, target = wanted
    pane = read_pane(target) if target else _own_pane(tty, user)
    if pane and pane.full_screen:
        what = f"the screen of {pane.program}, a full-screen program in pane {pane.id}"
        return Scrollback("\n".join(pane.rows), what, what)
    is_other = pane is not None and pane.tty != tty
    records = read_records(pane.tty) if pane and is_other else _own_records(tty)
    commands = from_screen(pane.rows, records) if pane else from_records(records)
    if run and not (is_other and target):
        commands = _with_run(commands, run, is_all_we_know=not records)
    if commands:
        count = last or (1 if target else 0)
        chosen = commands[-count:] if count else _pointed_at(commands, pointing)
        if any(not command.line for command in chosen):
            user.note("a command that was kept out of the history is left out")
        taken = describe([command for command in chosen if command.line], redactor)
        return taken if not chosen or chosen[-1].line else taken._replace(failed=None)
    if pane and not records and (rows := unexplained_rows(pane.rows)[-FALLBACK_ROWS:]):
        what = f"the last {len(rows)} lines of pane {pane.id}"
        return Scrollback("\n".join(rows), what, f"{what}, as no command could be made out")
    if last or target:
        advice = "" if pane or records else " In this terminal that needs the shell hooks: see cc init --help."
        raise Error(f"there is no earlier command to take.{advice}")
    return Scrollback()


def why_nothing(tty: str | None) -> str:
    if tty and _own_records(tty):
        return f"none of the last {RECENT_COMMANDS} commands failed. To send the last one anyway, add --last 1"
    return (
        "no failed command can be seen from here. Pipe it in (make 2>&1 | cc ask why), start it with cc run, "
        "or add the shell hooks (cc init --help)"
    )


def describe(taken: Sequence[ShellCommand], redactor: Redactor) -> Scrollback:
    if not taken:
        return Scrollback()
    newest = taken[-1]
    if len(taken) == 1:
        name = f"the command `{_one_line(redactor.redact(newest.line))}`"
        what = f"{name} ({_facts(newest)})"
    else:
        name = what = f"the last {len(taken)} commands"
    if all(command.output is None for command in taken):
        what += ", without the output, which this terminal does not give"
    is_whole = len(newest.line.encode()) < WHOLE_LINE_BYTES and not placeholders_in(newest.line)
    failed = newest if is_whole and newest.status != 0 else None
    only = newest if is_whole and len(taken) == 1 else None
    return Scrollback("\n\n".join(map(_transcript, taken)), name, what, failed, only)


def _pointed_at(commands: Sequence[ShellCommand], pointing: Pointing) -> list[ShellCommand]:
    """A question about something else still gets the last command, unless that succeeded."""
    newest = commands[-1]
    if pointing == Pointing.FAILURE:
        passed_since = set()
        for command in commands[::-1][:RECENT_COMMANDS]:
            if not _has_failed(command):
                passed_since.add(command.line)
            elif command.line not in passed_since and command.status not in _STOPPED_BY_KEY:
                return [command]
    return [newest] if pointing == Pointing.OUTPUT or newest.status != 0 else []


def _has_failed(command: ShellCommand) -> bool:
    """The status of `make; ls` is that of ls, so there the output must tell."""
    if command.status or command.failed_in_pipeline:
        return True
    if not command.output or not (command.status is None or re.search(r"[;|]", command.line)):
        return False
    from cc.text.failures.causes import likely_causes

    with Spool.of_text(command.output, "output") as spool:
        return bool(likely_causes(spool, 1))


def _with_run(commands: list[ShellCommand], run: SavedRun, *, is_all_we_know: bool) -> list[ShellCommand]:
    """The run, with its whole output, stands in for the line that started it."""
    places = [at for at, one in enumerate(commands) if is_run(one.line) or run.path.name in (one.output or "")]
    is_only = not commands and is_all_we_know and time.time() - run.time < RUN_SECONDS
    if not (places or is_only):
        return commands
    try:
        ran = ShellCommand(run.line, run.status, run.folder, decode_text(run.path.read_bytes()).rstrip("\n"))
    except OSError:
        return commands
    return [*commands[: places[-1]], ran, *commands[places[-1] + 1 :]] if places else [ran]


def _own_pane(tty: str | None, user: User) -> Pane | None:
    try:
        return read_own_screen(tty)
    except Error as error:
        user.warn(f"cannot read this pane: {error}")
        return None


def _own_records(tty: str | None) -> list[Record]:
    records = read_records(tty) if tty else []
    # We lead a job of some other shell, so that one was started inside the shell that has the hooks.
    nested = records and os.getpgrp() == os.getpid() and os.getppid() != records[-1].shell_pid
    return [] if nested else records


def _transcript(command: ShellCommand) -> str:
    output = "[its output is not available]" if command.output is None else command.output
    return "\n".join(filter(None, (f"$ {command.line}", output, f"[{_facts(command)}]")))


def _facts(command: ShellCommand) -> str:
    facts = [f"exit status {'unknown' if command.status is None else command.status}"]
    if command.failed_in_pipeline:
        facts = [f"exit statuses {' | '.join(map(str, command.stages))}"]
    if command.folder:
        facts.append(f"in {command.folder}")
    if not command.whole:
        facts.append("the start of the output is no longer in the scrollback")
    return ", ".join(facts)


def _one_line(line: str) -> str:
    return clip(" ".join(line.split()), _SHOWN_CHARS, "...")
