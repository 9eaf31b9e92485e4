import os
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from cc.agent.request.inputs import Inputs
from cc.agent.runtime import Runtime
from cc.cli.input.files import read_stdin
from cc.cli.input.terminal_id import terminal_id
from cc.cli.options import MODEL_FLAGS, new_app, takes
from cc.cli.output.console import STDOUT, Console
from cc.core.errors import Error
from cc.store.suggestions import Suggestion, keep_suggestion, last_suggestion
from cc.tasks.sh import means_last_command, suggest
from cc.text.terminal.records import claim_running_command
from cc.tools.policy.destructive import harms

app = new_app()


@app.command()
@takes(*MODEL_FLAGS, "json")
def sh(
    runtime: Runtime,
    console: Console,
    description: Annotated[list[str] | None, Argument(metavar="[DESCRIPTION]", show_default=False)] = None,
    shell: Annotated[str | None, Option("--shell", metavar="NAME", help="Write for this shell, not $SHELL.")] = None,
    refine: Annotated[bool, Option("-c", "--continue", help="Change the last suggestion.")] = False,
    for_key: Annotated[bool, Option("--for-key", hidden=True)] = False,
) -> None:
    """Turn a description into a shell command. It is printed, never run.

    With no description, or "fix it", the last failed command is mended. With -, stdin is a sample of the input.

    \b
    Examples:
      cc sh "the ten largest files under this folder"
      cc sh -c "only the Python files"
      head access.log | cc sh - "count the requests of each address"
    """
    console.quiet |= for_key  # A key binding takes the first line for the command, and shows the others.
    shell = os.path.basename(shell or os.environ.get("SHELL") or "sh")
    words, place = description or [], terminal_id() or str(runtime.project.cwd)
    text = " ".join(word for word in words if word != "-")
    if console.stdout_is_terminal:
        claim_running_command(os.ttyname(STDOUT))
    earlier = last_suggestion(place) if refine else None
    if refine and not earlier:
        raise Error("there is no earlier suggestion at this terminal to change.")
    inputs, failed = read_stdin(runtime) if "-" in words else Inputs(), ""
    if not (refine or "-" in words) and means_last_command(text):
        inputs, failed = _last_failure(runtime)
    console.status("thinking...")
    command = suggest(runtime, text, shell, inputs, failed=failed, earlier=earlier)
    if runtime.settings.history:
        request = "; ".join(filter(None, (earlier and earlier.request, failed and f"mend `{failed}`", text)))
        with suppress(OSError):  # `--continue` will say that there is none.
            keep_suggestion(place, Suggestion(*map(runtime.strict_redactor.redact, (request, command))))
    warnings = [f"this command {harm}" for harm in harms(command, runtime.project)]
    if console.as_json:
        report = {"version": 1, "command": command, "shell": shell, "warnings": warnings}
        console.print_json(report | runtime.model.report())
    else:
        console.print(command)
    console.quiet &= not for_key
    for warning in warnings:
        console.warn(warning)


def _last_failure(runtime: Runtime) -> tuple[Inputs, str]:
    from cc.agent.request.pointing import Pointing
    from cc.agent.request.scrollback import Wanted
    from cc.cli.input.scrollback import as_input, find_scrollback

    taken = find_scrollback(runtime, Wanted(Pointing.FAILURE), claim=False)
    if not taken.command:
        raise Error(
            'there is no failed command to mend, so describe the command: cc sh "the ten largest files here". '
            "To let cc see failures, add the shell hooks (cc init --help)."
        )
    return as_input(runtime, taken), taken.command.line
