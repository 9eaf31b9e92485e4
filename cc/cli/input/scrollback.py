"""The last commands at this terminal, as input."""

import os
from pathlib import Path

from cc.agent.request.inputs import Inputs
from cc.agent.request.pointing import Pointing, tell_lack_of_input
from cc.agent.request.scrollback import Scrollback, Wanted, describe, take_scrollback, why_nothing
from cc.agent.runtime import Runtime
from cc.cli.input.terminal_id import terminal_id
from cc.store.runs import last_at
from cc.text.spool.spool import Spool
from cc.text.terminal.commands import ShellCommand
from cc.text.terminal.own_output import NOTE_OPENING
from cc.text.terminal.records import claim_running_command


def find_scrollback(runtime: Runtime, wanted: Wanted, *, claim: bool = True) -> Scrollback:
    """Call it when nothing was piped and stdin is the terminal, or when `last` or a pane was given."""
    if (tty := _tty()) and claim:
        claim_running_command(tty)
    run = last_at(terminal) if (terminal := terminal_id()) else None
    return take_scrollback(tty, runtime.user, runtime.strict_redactor, wanted, run)


def as_input(runtime: Runtime, taken: Scrollback) -> Inputs:
    if not taken.title:
        return Inputs()
    runtime.user.note(f"{NOTE_OPENING}{taken.description}")
    return Inputs((runtime.enter_context(Spool.of_text(f"{taken.text}\n", taken.title)),))


def read_scrollback(runtime: Runtime, wanted: Wanted, question: str = "") -> Inputs:
    """For a question. Where the terminal keeps the output to itself, the user may have the command run again."""
    taken, user = find_scrollback(runtime, wanted), runtime.user
    command, is_asked_for = taken.command, wanted.pointing != Pointing.NOTHING
    if not taken.title and is_asked_for:
        tell_lack_of_input(user, question, why_nothing(_tty()))
    elif command and command.output is None and is_asked_for and user.reachable and not runtime.preview:
        # It may have been a deployment, so --yes does not answer this.
        offer = f"Its output cannot be read from this terminal. Run it again in {command.folder}, to capture it?"
        if user.confirm(offer, detail=command.line, in_person=True):
            taken = describe([_run_again(runtime, command)], runtime.strict_redactor)
    return as_input(runtime, taken)


def _run_again(runtime: Runtime, command: ShellCommand) -> ShellCommand:
    from cc.base.process import run_limited

    shell = [os.environ.get("SHELL") or "/bin/sh", "-c", command.line]
    run = run_limited(shell, timeout=runtime.settings.command_timeout, cwd=Path(command.folder or "."))
    output = run.output.rstrip("\n") + (f"\n[stopped: {run.stopped}]" if run.stopped else "")
    return command._replace(output=output, status=run.status, stages=() if run.status else command.stages)


def _tty() -> str | None:
    return next((os.ttyname(stream) for stream in (0, 2, 1) if os.isatty(stream)), None)
