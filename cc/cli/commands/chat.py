import os
from typing import Annotated

from typer import Argument

from cc.agent.request.inputs import Inputs
from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import AcceptTestChanges, Check, TakesCheck
from cc.cli.input.files import read_files, read_stdin
from cc.cli.input.stdin import STDIN, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error

app = new_app()


@app.command(cls=TakesCheck)
@takes(*MODEL_FLAGS, *TOOL_FLAGS)
def chat(
    runtime: Runtime,
    console: Console,
    question: Annotated[list[str] | None, Argument(metavar="[QUESTION] [-- CHECK...]", show_default=False)] = None,
    check: Check = "",
    files: options.Files = None,
    resume: options.Continue = False,
    name: options.Name = None,
    accept_test_changes: AcceptTestChanges = False,
    no_stdin: options.NoStdin = False,
    last: options.Last = None,
    pane: options.Pane = None,
) -> None:
    """Chat with the model. Its edits go to a temporary copy of the project until you apply them.

    CHECK is the command that tests the edits before they are offered.

    \b
    Examples:
      cc chat
      cc chat -- pytest
      make 2>&1 | cc chat
    """
    from cc.agent.request.scrollback import Wanted
    from cc.cli.chat.repl import run_repl
    from cc.cli.input.scrollback import read_scrollback
    from cc.tasks.chat import Chat

    if not console.reachable:
        raise Error("cc chat needs a terminal. In a script, use cc ask --continue.")
    inputs = read_files(runtime, files or ())
    piped = read_stdin(runtime) if stdin_is_piped() and not no_stdin else Inputs()
    inputs = piped.plus(inputs)
    if last or pane:
        inputs = read_scrollback(runtime, Wanted(last=last, target=pane)).plus(inputs)
    if not os.isatty(STDIN):
        _read_keyboard_from_now_on()
    first = " ".join(question) if question else "" if any(piped) else None
    conversation = options.open_conversation(runtime, resume, name)
    run_repl(Chat(conversation, inputs, check, accept_test_changes=accept_test_changes), console, first)


def _read_keyboard_from_now_on() -> None:
    # macOS cannot poll /dev/tty, so the terminal's own name is better.
    path = next((os.ttyname(stream) for stream in (1, 2) if os.isatty(stream)), "/dev/tty")
    with open(path, "rb", buffering=0) as terminal:
        os.dup2(terminal.fileno(), STDIN)
