from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer
from typer import Argument, Option

from cc.cli.console import Console
from cc.cli.inputs import STDIN_NAME, open_stdin, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, new_app, takes
from cc.cli.reports import triage as reports
from cc.core.errors import Error
from cc.tasks.session import Session
from cc.tasks.triage.groups import Triage, add_verdicts, group_logs
from cc.tasks.triage.sources import MAX_LOGS, Source, find_sources

app = new_app()


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"


@app.command()
@takes(*MODEL_FLAGS, "jobs", "json")
def triage(
    session: Session,
    console: Console,
    logs: Annotated[list[str] | None, Argument(metavar="[LOG]...", show_default=False)] = None,
    form: Annotated[Format, Option("--format", case_sensitive=False, help="How to print the verdicts.")] = Format.TEXT,
    no_model: Annotated[bool, Option("--no-model", help="Give groups and evidence alone.")] = False,
) -> None:
    """Give a verdict for each distinct failure in CI logs.

    A LOG is a file, a .gz file, a run's .zip, a folder, or - for stdin.

    \b
    Examples:
      cc triage logs/*.log
      cc triage run.zip --format markdown >> "$GITHUB_STEP_SUMMARY"
    """
    console.as_json |= form == Format.JSON
    found = group_logs(session, _sources(session, logs or ["-"] * stdin_is_piped()))
    for error in found.unreadable.values():
        console.error(str(error))
    if not found.groups and not found.clean:
        raise typer.Exit(Error.exit_code)
    if not no_model:
        add_verdicts(session, found.groups)
    _print(session, console, found, form)
    failures = [group.error for group in found.groups if group.error]
    for message in dict.fromkeys(map(str, failures)):
        console.error(message)
    raise typer.Exit(max((error.exit_code for error in (*failures, *found.unreadable.values())), default=0))


def _sources(session: Session, paths: list[str]) -> list[Source]:
    sources: list[Source] = []
    for path in dict.fromkeys(paths):
        if path == "-":
            sources.append(Source(STDIN_NAME, lambda: session.enter_context(open_stdin(session.user))))
        else:
            sources += islice(find_sources(path, session.user), MAX_LOGS + 1)
        if len(sources) > MAX_LOGS:
            raise Error(f"that is more than {MAX_LOGS:,} logs. Triage them in batches.")
    if not sources:
        raise Error("there are no logs to triage. Name some, or pipe one in.")
    return sources


def _print(session: Session, console: Console, found: Triage, form: Format) -> None:
    if console.as_json:
        console.print_json(reports.as_json(found) | (session.model.report() if session.used_model else {}))
    elif form == Format.GITHUB:
        console.write(reports.as_github(found))
    else:
        console.print(reports.as_markdown(found) if form == Format.MARKDOWN else reports.as_text(found))
