from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from cc.base.folders import project_root
from cc.base.settings.load import load_settings
from cc.base.settings.schema import Settings
from cc.cli.input.terminal_id import terminal_id
from cc.cli.options import new_app, takes
from cc.cli.output.brief import print_brief
from cc.cli.output.console import Console, OutputClosed
from cc.cli.output.live import LiveTail
from cc.core.errors import Error
from cc.core.excerpt import Excerpt
from cc.knowledge.lookups.table import as_screen, look_up
from cc.store.runs import RunLog
from cc.tasks.run import report
from cc.tasks.run.child import Child
from cc.tasks.run.output import Ran, wait_for
from cc.tasks.run.programs import prints_its_result
from cc.tasks.run.so_far import OutputSoFar
from cc.text.command_line import join_command, learn_command, redact_command
from cc.text.secrets.redactor import Redactor, redactor_for
from cc.text.shorten import SCREEN_CHARS
from cc.workspace.project import Project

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
            return console.print_json(answer_hook(hook, stdin.read(), console.note))
    if not command:
        raise Error("name a command, as in: cc run -- make")
    if not console.as_json:
        return _run(console, context.obj or Child(command), chars, no_redact)
    import tempfile

    from cc.base.scratch import Scratch
    from cc.tasks.run.record import hook_variables

    # Only JSON has room for every test. With nowhere to put the reports, the command still runs.
    with ExitStack() as stack:
        reports, variables = None, None
        if not prints_its_result(command):
            with suppress(OSError, Error):
                reports = stack.enter_context(closing(Scratch(Path(tempfile.gettempdir()), "reports"))).path
                variables = hook_variables(reports)
        return _run(console, Child(command, variables), chars, no_redact, reports)


def _run(console: Console, child: Child, chars: int, no_redact: bool, reports: Path | None = None) -> None:
    if child.problem:
        _report_problem(console, child)
        raise typer.Exit(child.status or 1)
    settings = _settings(console, Path(child.folder))
    strict = Redactor(patterns=[".+"]) if settings.patterns_lost else redactor_for(settings, Path(child.folder))
    learn_command(join_command(child.words), strict)
    redactor = Redactor(enabled=False) if no_redact else strict
    log = report.log_for(child.folder, child.words)
    so_far, live = OutputSoFar(log, strict), LiveTail(console, redactor.redact, "running", _TAIL_ROWS)

    def watch(data: bytes) -> None:
        live.take(data)
        live.show(log.path)
        so_far.take(data)

    try:
        with live:
            ran = wait_for(child, watch, console.warn)
        with ran.output:
            _report(console, ran, log, chars, redactor, strict, reports, settings)
    except Error as error:
        console.error(str(error))
        raise typer.Exit(-child.fatal_signal or child.status or error.exit_code) from None
    raise typer.Exit(-child.fatal_signal or ran.status)


def _report_problem(console: Console, child: Child) -> None:
    settings = _settings(console, Path(child.folder))
    redactor = redactor_for(settings, Path(child.folder))
    console.error(redact_command(child.problem, redactor))
    if settings.project_context and not settings.mistakes:
        project = Project(Path(child.folder), settings.ignore)
        console.show(as_screen(look_up(f"sh: {child.problem}", project, redactor)))


def _settings(console: Console, folder: Path) -> Settings:
    """The command is already running, so a mistake in the settings cannot stop us."""
    try:
        settings = load_settings(project_root(folder), {}, console.warn, go_on=True)
    except (OSError, Error) as error:
        settings = Settings(mistakes=(str(error),))
    for mistake in settings.mistakes:
        console.error(mistake)
    if settings.patterns_lost:
        console.error("every line is hidden until redact_patterns can be read. --no-redact would print them")
    return settings


def _report(
    console: Console,
    ran: Ran,
    log: RunLog,
    chars: int,
    redactor: Redactor,
    strict: Redactor,
    reports: Path | None,
    settings: Settings,
) -> None:
    """The output is printed first, since saving a long one takes a while."""

    @contextmanager
    def dispensable(consequence: str) -> Iterator[None]:
        """The command has run, and may not bear running again, so nothing may cost its output or its status."""
        try:
            yield
        except Exception as error:
            console.warn(strict.redact(f"{consequence}: {getattr(error, 'strerror', None) or error}"))

    shown, earlier, saved, record = None, None, None, None
    with dispensable("the output cannot be shortened"):
        shown = report.excerpt_to_show(ran, redactor, chars)
    try:
        if not console.as_json:
            with suppress(OutputClosed):
                _print_output(console, ran, shown, redactor)
    finally:
        with dispensable("the output cannot be saved"):
            earlier = report.last_log(ran)
            saved = report.save(ran, log, shown, strict, terminal_id())
    with suppress(OutputClosed):
        if shown and not shown.whole and not saved:  # Nothing is cut that is not saved.
            shown = None
            if not console.as_json:
                console.print("cc: the whole output follows")
                _print_output(console, ran, None, redactor)
        facts: list[str] = []
        if not settings.mistakes:  # A mistake may have cost an `ignore` entry.
            with dispensable("nothing was looked up"):
                facts = report.looked_up(ran, settings, strict)
        if console.as_json:
            from cc.cli.reports.record import describe_record
            from cc.tasks.run.record import whole_record

            with dispensable("the tests cannot be read"):
                record = describe_record(whole_record(ran, reports, redactor))
            console.print_json(_as_json(ran, shown, saved, redactor, strict) | {"record": record, "looked_up": facts})
            return
        with dispensable("the last line is missing"):
            footer = report.footer(ran, shown, saved, earlier)
            # An output that is shown whole stays the command's own.
            if shown and not shown.whole:
                console.print(f"{as_screen(facts)}\ncc: {footer}".lstrip())
            else:
                console.show(as_screen(facts))
                console.note(footer)


def _print_output(console: Console, ran: Ran, shown: Excerpt | None, redactor: Redactor) -> None:
    if shown:
        print_brief(console, shown)
        return
    for piece in ran.output.redacted_pieces(redactor):
        console.print(piece)


def _as_json(
    ran: Ran, shown: Excerpt | None, saved: Path | None, redactor: Redactor, strict: Redactor
) -> dict[str, Any]:
    shown = shown or Excerpt("".join(ran.output.redacted_pieces(redactor)))
    return {
        "version": 1,
        "status": ran.status,
        "text": shown.text,
        "listed": shown.listed,
        "total_lines": ran.output.line_count,
        "omitted": shown.omitted,
        "causes": shown.causes,
        "warnings": shown.warnings,
        "command": redact_command(ran.line, strict),
        "seconds": round(ran.seconds, 3),
        "log": str(saved) if saved else None,
    }
