import os
from typing import Annotated, Any

from typer import Argument, Option

from cc.cli import options
from cc.cli.answer import AnswerPrinter
from cc.cli.console import Console
from cc.cli.inputs import STDIN, read_files, read_stdin, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.tasks import ask as task
from cc.tasks.inputs import Inputs
from cc.tasks.session import Session

app = new_app()


@app.command()
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "json")
def ask(
    session: Session,
    console: Console,
    question: Annotated[list[str] | None, Argument(metavar="[QUESTION]", show_default=False)] = None,
    files: options.Files = None,
    schema: Annotated[str | None, Option(metavar="FILE", help="Answer in JSON that fits this JSON Schema.")] = None,
    no_stdin: options.NoStdin = False,
    no_scrollback: options.NoScrollback = False,
    last: options.Last = None,
    pane: options.Pane = None,
) -> None:
    """Answer a question about piped input, files or the last command.

    \b
    Examples:
      make 2>&1 | cc ask "why"
      cc ask -f parser.c "where is the buffer freed?"
    """
    named = [path for path in files or () if path != "-"]
    inputs = read_files(session, named)
    if "-" in (files or ()) or (not no_stdin and stdin_is_piped()):
        inputs = read_stdin(session, lambda: task.prepare(session)).plus(inputs)
    if last or pane or (os.isatty(STDIN) and not no_scrollback and inputs == Inputs()):
        from cc.cli.scrollback import read_scrollback

        inputs = read_scrollback(session, last=last, pane=pane).plus(inputs)
    asked = task.Question(" ".join(question or ()), inputs)
    if console.as_json:
        answer = task.ask(session, asked, lambda event: None)
        console.print_json(_report(session, answer))
    else:
        with AnswerPrinter(console, tools_offered=session.settings.tools) as printer:
            answer = task.ask(session, asked, printer)
    answer.exchange.answer()


def _report(session: Session, answer: task.Answer) -> dict[str, Any]:
    return {"version": 1, "answer": answer.exchange.outcome.answer, **session.model.report()}
