from typing import Annotated, Any

from typer import Argument, Option

from cc.agent.request.assemble import describe_cut
from cc.agent.runtime import Runtime
from cc.cli.input.stdin import STDIN_NAME, TO_THE_END, Listening, open_stdin, stdin_is_piped
from cc.cli.options import Listen, Tee, new_app, takes
from cc.cli.output import escape
from cc.cli.output.brief import print_brief
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.core.excerpt import Excerpt
from cc.core.wording import counted
from cc.text.logs.condense import fits
from cc.text.reading import open_log, read_log
from cc.text.secrets.redactor import placeholders_in
from cc.text.shorten import SCREEN_CHARS, Limit, shorten
from cc.text.spool.spool import Spool

app = new_app()


@app.command()
@takes("no_redact", "json", "quiet")
def condense(
    runtime: Runtime,
    console: Console,
    file: Annotated[str, Argument(metavar="[FILE]", show_default=False)] = "-",
    budget: Annotated[int | None, Option("--budget", metavar="TOKENS", min=1, help="Output limit in tokens.")] = None,
    chars: Annotated[int | None, Option("--chars", metavar="N", min=1, help="Output limit in characters.")] = None,
    baseline: Annotated[
        str | None, Option("--baseline", metavar="GOOD.log", help="Rank lines lower if this passing log has them.")
    ] = None,
    question: Annotated[str, Option("--question", metavar="TEXT", help="Prefer lines with these words.")] = "",
    short: Annotated[
        bool | None, Option("--brief/--no-brief", help="Print one screen at most. The default on a terminal.")
    ] = None,
    tee: Tee = False,
    listen: Listen = None,
) -> None:
    """Shorten a log to the lines that explain its failure. No model is used.

    In a pipe and without a limit, the `budget` setting applies. If you give both limits, the output meets both.

    \b
    Examples:
      make 2>&1 | cc condense --chars 4000
      cc condense failed.log --baseline passed.log --budget 2000
    """
    if file == baseline == "-":
        raise Error("the log and the baseline cannot both come from stdin. Name a file for one of them.")
    good = _read(runtime, console, baseline, TO_THE_END) if baseline else None
    log = _read(runtime, console, file, Listening(tee, listen))
    if log.is_blank:
        raise Error(f"nothing to condense: {log.name} is empty. Errors go to stderr, so try: make 2>&1 | cc condense")
    if short is None:
        short = console.stdout_is_terminal and not (budget or chars or console.as_json)
    tokens = budget if budget or chars or short else runtime.settings.budget
    room = chars or (SCREEN_CHARS if short else None)
    while True:
        limit = Limit(room, tokens)
        excerpt = shorten(
            log, runtime.redactor, limit, question=question, brief=short, lines_only=not short, baseline=good
        )
        # Making the text inert lengthens it, and the limits are on what is printed.
        printed = excerpt.text if console.as_json else escape.defused(escape.plain(excerpt.text))
        if fits(printed, chars, tokens):
            break
        room = int(len(excerpt.text) * min(0.9 if short else 0.98, len(excerpt.text) / len(printed)))
        if not room:
            break
    if not excerpt.text:
        raise Error("the limit is too small for even one line and the omission markers. Raise --chars or --budget.")
    _show(console, log.name, excerpt)


def _read(runtime: Runtime, console: Console, path: str, how: Listening) -> Spool:
    if path != "-":
        return runtime.enter_context(open_log(path))
    if not stdin_is_piped():
        raise Error("nothing to condense. Name a file, or pipe a log in: make 2>&1 | cc condense")
    with open_stdin(console, runtime.redactor, how) as stream:
        return runtime.enter_context(read_log(stream, STDIN_NAME))


def _show(console: Console, name: str, excerpt: Excerpt) -> None:
    redactions = len(placeholders_in(excerpt.text))
    if console.as_json:
        console.print_json(_report(name, excerpt, redactions))
    else:
        print_brief(console, excerpt)
    if not excerpt.whole:
        console.note(f"condensed {name}: {describe_cut(excerpt)}")
    if excerpt.warnings:
        console.note(f"the log has {counted(excerpt.warnings, 'warning')}")
    if redactions:
        console.note(f"redacted {counted(redactions, 'secret')}")


def _report(name: str, excerpt: Excerpt, redactions: int) -> dict[str, Any]:
    return {
        "version": 1,
        "source": name,
        "text": excerpt.text,
        "total_lines": excerpt.total_lines,
        "listed": excerpt.listed,
        "kept": excerpt.kept,
        "omitted": excerpt.omitted,
        "shortened": excerpt.shortened,
        "redactions": redactions,
    }
