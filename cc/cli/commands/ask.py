import os
from typing import Annotated, Any

from typer import Argument, Option

from cc.agent.prefetch import Prefetch
from cc.agent.request.pointing import Pointing, points_at, tell_lack_of_input
from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import Check, MayTakeCheck
from cc.cli.input.files import read_files, read_schema, read_stdin
from cc.cli.input.stdin import STDIN, Listening, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.output.answer import AnswerPrinter, show_progress_so_far
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.tasks import ask as task

app = new_app()


@app.command(cls=MayTakeCheck)
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "json", "events")
def ask(
    runtime: Runtime,
    console: Console,
    question: Annotated[list[str] | None, Argument(metavar="[QUESTION] [-- CHECK...]", show_default=False)] = None,
    check: Check = "",
    files: options.Files = None,
    schema: Annotated[
        str | None, Option("--schema", metavar="FILE", help="Answer in JSON that matches this JSON Schema.")
    ] = None,
    template: Annotated[
        str | None, Option("-t", "--template", metavar="NAME", help="Use a saved prompt template.")
    ] = None,
    variables: Annotated[
        list[str] | None, Option("--var", metavar="KEY=VALUE", help="Set a template variable.")
    ] = None,
    resume: options.Continue = False,
    name: options.Name = None,
    no_stdin: options.NoStdin = False,
    tee: options.Tee = False,
    listen: options.Listen = None,
    no_scrollback: options.NoScrollback = False,
    last: options.Last = None,
    pane: options.Pane = None,
) -> None:
    """Answer a question about piped input, files or the last shell command.

    With a CHECK, it runs that and the experiments of cc debug, and explains what they show.

    \b
    Examples:
      make 2>&1 | cc ask "why"
      cc ask "why" -- pytest
      cc ask -f parser.c "where is the buffer freed?"
      cc ask --continue "and how do I test that?"
    """
    words = list(question or ())
    text = _with_template(" ".join(word for word in words if word != "-"), template, variables or [])
    checked_schema = read_schema(schema) if schema else None
    inputs = read_files(runtime, [path for path in files or () if path != "-"])
    prefetch = Prefetch(runtime)
    if "-" in (*words, *(files or ())) or (not (no_stdin or check) and stdin_is_piped()):
        inputs = read_stdin(runtime, prefetch.start, Listening(tee, listen)).plus(inputs)
    observed = None
    if check:
        from cc.tasks.debug import check_as_inputs

        prefetch.start()
        evidence, observed = check_as_inputs(runtime, check)
        inputs = evidence.plus(inputs)
    snapshot = prefetch.wait()
    is_bare = not (no_scrollback or resume or any(inputs))
    if last or pane or (is_bare and os.isatty(STDIN)):
        from cc.agent.request.scrollback import Wanted
        from cc.cli.input.scrollback import read_scrollback

        wanted = Wanted(Pointing.NOTHING if name else points_at(text), last, pane)
        inputs = read_scrollback(runtime, wanted, "" if resume or any(inputs) else text).plus(inputs)
    elif text and not (resume or name or any(inputs)) and points_at(text) != Pointing.NOTHING:
        tell_lack_of_input(console, text, "pipe the output in, as in make 2>&1 | cc ask why")
    conversation = options.open_conversation(runtime, resume, name)
    asked = task.Question(text, inputs, checked_schema, snapshot=snapshot, observed=observed)
    if console.as_json or schema:
        answer = task.ask(runtime, asked, lambda event: None, conversation)
    else:
        console.status("thinking...")
        with AnswerPrinter(console, tools_offered=runtime.settings.tools) as printer:
            answer = task.ask(runtime, asked, printer, conversation)
    outcome = answer.result.outcome
    if console.as_json:
        console.print_json({**_report(runtime, answer), "conversation": conversation.id})
    elif outcome.stopped:
        show_progress_so_far(console, answer.result)
    elif schema:
        console.print_json(answer.value)
    answer.result.answer()


def _with_template(question: str, template: str | None, assignments: list[str]) -> str:
    if not template:
        if assignments:
            raise Error("--var fills in a template. Name one with --template.")
        return question
    from cc.knowledge.templates import render_template

    if wrong := [assignment for assignment in assignments if "=" not in assignment]:
        raise Error(f"--var takes KEY=VALUE, not '{wrong[0]}'.")
    variables = dict(assignment.split("=", 1) for assignment in assignments)
    return f"{render_template(template, variables)}\n\n{question}".strip()


def _report(runtime: Runtime, answer: task.Answer) -> dict[str, Any]:
    outcome, assembly = answer.result.outcome, answer.result.assembly
    omitted = [
        {"source": part.title, "total_lines": cut.total_lines, "lines": cut.omitted, "shortened": cut.shortened}
        for part, cut in assembly.sections
        if cut and not cut.whole
    ]
    return {
        "version": 1,
        "answer": outcome.answer if assembly.request.schema is None else answer.value,
        **runtime.model.report(),
        "omitted": omitted,
        "dropped": [part.title for part, cut in assembly.sections if cut is None],
        "redactions": assembly.redactions,
        "calls": [call._asdict() for message in answer.result.turn for call in message.calls],
        "stopped": outcome.stopped or None,
    }
