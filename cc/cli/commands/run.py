import io
import os
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from cc.base.folders import project_root, working_dir
from cc.base.settings.load import load_settings
from cc.base.settings.schema import Settings
from cc.cli.input.terminal_id import terminal_id
from cc.cli.options import new_app, takes
from cc.cli.output.brief import print_brief
from cc.cli.output.console import Console, OutputClosed
from cc.cli.output.live import LiveTail
from cc.core.errors import Error
from cc.core.wording import counted
from cc.store.runs import MAX_RUN_BYTES
from cc.tasks.run import report
from cc.tasks.run.child import Child
from cc.tasks.run.output import ChildOutput
from cc.text.failures.brief import SCREEN_CHARS, Brief
from cc.text.logs.condense import keep_up
from cc.text.secrets.redactor import Redactor, redactor_for
from cc.text.spool.binary_check import check_text
from cc.text.spool.spool import Spool

app = new_app()
_TAIL_ROWS = 5


@app.command()
@takes("json", "quiet")
def run(
    context: typer.Context,
    console: Console,
    command: Annotated[list[str] | None, Argument(metavar="[--] COMMAND...", show_default=False)] = None,
    chars: Annotated[int, Option("--chars", metavar="N", min=200, help="Output limit for a log.")] = SCREEN_CHARS,
    no_redact: Annotated[bool, Option("--no-redact", help="Print secrets. The saved log still hides them.")] = False,
    hook: Annotated[Literal["claude", "gemini"] | None, Option("--hook", hidden=True)] = None,
) -> None:
    """Run a command, print the part of its output that matters, and exit with its status. No model is used.

    The whole output is saved, and the last line says where.

    \b
    Examples:
      cc run make
      cc run -- cargo test --workspace
      cc run -- 'npm ci && npm test'
    """
    if hook:
        from cc.tasks.run.agents import answer_hook

        with open(0, "rb", closefd=False) as stdin:
            return console.print_json(answer_hook(hook, stdin.read()))
    if not command:
        raise Error("name a command, as in: cc run -- make")
    child: Child = context.obj or Child(command)
    if child.problem:
        console.error(child.problem)
        raise typer.Exit(child.status or 1)
    strict = _redactor(console)
    redactor = Redactor(enabled=False) if no_redact else strict
    try:
        with _read_output(console, child, redactor) as output:
            ran = report.Ran(command, os.getcwd(), child.poll(wait=True) or 0, output)
            _report(console, ran, child.seconds, report.shorten(ran, redactor, chars), redactor, strict)
    except Error as error:
        console.error(str(error))
        raise typer.Exit(child.status or error.exit_code) from None
    raise typer.Exit(ran.status)


def _redactor(console: Console) -> Redactor:
    """The command is already running, so a mistake in the settings cannot stop us."""
    try:
        return redactor_for(load_settings(project_root(working_dir()), {}, console.warn))
    except Error as error:
        console.warn(f"the settings are ignored: {error}")
        return redactor_for(Settings())


def _read_output(console: Console, child: Child, redactor: Redactor) -> Spool:
    live = LiveTail(console, redactor, "running", _TAIL_ROWS)
    warm_up = cache(lambda: report.warm_up(Redactor()))

    def watch(data: bytes) -> None:
        live(data)
        if child.status is None:
            warm_up()

    def warn_if_binary(head: bytes, name: str) -> None:
        try:
            check_text(head, name)
        except Error:
            console.warn("the output is binary, and is shown as text. For the exact bytes, leave cc run out")

    stream = ChildOutput(child, watch)
    try:
        return Spool.read(io.BufferedReader(stream), "the output", keep_up, check=warn_if_binary)
    finally:
        stream.drain()
        live.clear()
        if stream.dropped:
            console.warn(f"the output is too long, so {stream.dropped:,} bytes before its end were dropped")


def _report(
    console: Console, ran: report.Ran, seconds: float, shown: Brief | None, redactor: Redactor, strict: Redactor
) -> None:
    with suppress(OutputClosed):
        if shown and not console.as_json:
            print_brief(console, shown)
        for piece in () if shown or console.as_json else ran.output.redacted_pieces(redactor):
            console.print(piece)
    try:
        path = str(report.save(ran, shown, strict, terminal_id()).path)
    except OSError as error:
        console.warn(f"the output cannot be saved: {error.strerror}")
        path = ""
    facts = [f"exit {ran.status}", f"{seconds:.1f} s", counted(ran.output.line_count, "line")]
    facts += [counted(shown.warnings, "warning")] if shown and shown.warnings else []
    saved = "whole output" if ran.output.size <= MAX_RUN_BYTES else f"{MAX_RUN_BYTES // 10**6} MB of the output"
    footer = ", ".join(facts) + (f"; {saved}: {path}" if path else "")
    with suppress(OutputClosed):
        if console.as_json:
            facts_for_json = {"command": strict.redact(ran.line), "seconds": round(seconds, 3), "log": path or None}
            console.print_json(_as_json(ran, shown, redactor) | facts_for_json)
        elif shown and not shown.excerpt.whole:
            console.print(f"cc: {footer}")
        else:
            console.note(footer)


def _as_json(ran: report.Ran, shown: Brief | None, redactor: Redactor) -> dict[str, Any]:
    return {
        "version": 1,
        "status": ran.status,
        "text": shown.excerpt.text if shown else "".join(ran.output.redacted_pieces(redactor)),
        "total_lines": ran.output.line_count,
        "omitted": shown.excerpt.omitted if shown else (),
        "causes": shown.causes if shown else (),
        "warnings": shown.warnings if shown else 0,
    }
