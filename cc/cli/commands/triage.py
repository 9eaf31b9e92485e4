import os
import tempfile
from collections.abc import Iterable
from contextlib import closing
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cc.agent.runtime import Runtime
from cc.base.scratch import Scratch
from cc.cli.input.stdin import STDIN_NAME, open_stdin, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, Summary, new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports import triage as reports
from cc.cli.reports.markdown import append_summary
from cc.core.errors import Error
from cc.store.failure_history import most_frequent, require_history
from cc.tasks.triage import run as task
from cc.tasks.triage.ci_runs import current_run, fetch_run
from cc.tasks.triage.groups import Triage
from cc.tasks.triage.sources import MAX_LOGS, LogFile, LogFinder

app = new_app()
TOP = 20


class TriageFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"


class FailOn(StrEnum):
    NEW = "new"


@app.command()
@takes(*MODEL_FLAGS, "jobs", "json")
def triage(
    runtime: Runtime,
    console: Console,
    logs: Annotated[list[str] | None, Argument(metavar="[LOG]...", show_default=False)] = None,
    form: Annotated[TriageFormat, Option("--format", case_sensitive=False, help="Output format.")] = TriageFormat.TEXT,
    no_model: Annotated[bool, Option("--no-model", help="Give verdicts by rule and from the history only.")] = False,
    run: Annotated[str | None, Option(metavar="ID_OR_URL", help="Fetch this run's logs with gh or glab.")] = None,
    baseline: Annotated[str | None, Option(metavar="LOG", help="The logs of a run that passed.")] = None,
    history: Annotated[Path | None, Option(metavar="FILE", help="Record and recognise failures in this file.")] = None,
    job: Annotated[str, Option(metavar="NAME", help="The job that the logs belong to, for the history.")] = "",
    summary: Summary = None,
    top: Annotated[bool, Option("--top", help="List the most frequent failures in the history.")] = False,
    fail_on: Annotated[FailOn | None, Option(case_sensitive=False, help="Exit with 1 for a new failure.")] = None,
) -> None:
    """Group CI logs by failure, and explain the cause of each.

    A LOG is a file, JUnit XML, TRX, a .gz, .zip or tar archive, a folder, or - for stdin.

    \b
    Examples:
      cc triage logs/*.log
      cc triage --run 1234567 --history failures.db
      cc triage run.zip --format markdown >> "$GITHUB_STEP_SUMMARY"
    """
    console.as_json |= form == TriageFormat.JSON
    _check_history(history, "--top" if top else "--fail-on" if fail_on else "")
    if top and history:
        if logs or run or not history.is_file():
            raise Error("--top reads no logs. Leave them out." if logs or run else f"{history} does not exist.")
        return _print_top(console, history, form)
    finder = LogFinder(runtime.enter_context(closing(Scratch(Path(tempfile.gettempdir()), "logs"))).path, console)
    fetched = fetch_run(run, runtime.project.root, finder, with_baseline=not baseline) if run else None
    sources = _sources(runtime, console, finder, logs or (["-"] if not run and stdin_is_piped() else []))
    if fetched:
        sources += fetched.failed
    if not (sources or fetched):
        raise Error("there are no logs to triage. Name some, or pipe one in.")
    passing = _sources(runtime, console, finder, [baseline]) if baseline else fetched.baseline if fetched else []
    found = task.read_logs(runtime, sources, passing)
    for error in found.unreadable.values():
        console.error(str(error))
    if found.unreadable and not (found.groups or found.clean or found.cancelled):
        raise typer.Exit(Error.exit_code)
    if history and not runtime.preview:
        if fetched:
            found.passed_jobs.update(fetched.passed_jobs)
        identity = fetched.run if fetched else current_run(runtime.project.root)
        task.remember(runtime, found, history, identity, job or ("" if run else os.environ.get("CI_JOB_NAME", "")))
    task.add_verdicts(runtime, found, ask=not no_model, path=history)
    _print(runtime, console, found, form)
    if summary:
        append_summary(summary, reports.as_markdown(found))
    failures = [group.error for group in found.groups if group.error]
    for message in dict.fromkeys(map(str, failures)):
        console.error(message)
    is_new = bool(fail_on) and any(group.new for group in found.groups)
    raise typer.Exit(max((error.exit_code for error in (*failures, *found.unreadable.values())), default=int(is_new)))


def _check_history(history: Path | None, needed_by: str) -> None:
    if history:
        require_history(history)
    elif needed_by:
        raise Error(f"{needed_by} needs --history FILE.")


def _sources(runtime: Runtime, console: Console, finder: LogFinder, paths: list[str]) -> list[LogFile]:
    def of_path(path: str) -> Iterable[LogFile]:
        if path != "-":
            return finder.find(path)
        return finder.of_stream(runtime.enter_context(open_stdin(console, runtime.redactor)), STDIN_NAME)

    sources = list(islice(chain.from_iterable(map(of_path, dict.fromkeys(paths))), MAX_LOGS + 1))
    if len(sources) > MAX_LOGS:
        raise Error(f"that is more than {MAX_LOGS:,} logs. Triage them in batches.")
    return list(dict.fromkeys(sources))


def _print_top(console: Console, history: Path, form: TriageFormat) -> None:
    frequent = most_frequent(history, TOP)
    if console.as_json:
        console.print_json({"version": 1, "top": [failure._asdict() for failure in frequent]})
    else:
        console.print(reports.as_top(frequent, markdown=form == TriageFormat.MARKDOWN))


def _print(runtime: Runtime, console: Console, found: Triage, form: TriageFormat) -> None:
    if console.as_json or form == TriageFormat.GITHUB:
        task.add_places(runtime, found)
    if console.as_json:
        console.print_json(reports.as_json(found) | (runtime.model.report() if runtime.used_model else {}))
    elif form == TriageFormat.GITHUB:
        console.write(reports.as_github(found))
    else:
        console.print(reports.as_markdown(found) if form == TriageFormat.MARKDOWN else reports.as_text(found))
