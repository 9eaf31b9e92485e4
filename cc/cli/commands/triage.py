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
from cc.store.database import StoreError
from cc.store.history.jobs import CiRun
from cc.store.history.recording import most_frequent
from cc.tasks.triage import run as task
from cc.tasks.triage.ci_runs import current_run, default_branch, web_address
from cc.tasks.triage.fetching import Fetched, RunFetcher
from cc.tasks.triage.groups import Triage
from cc.tasks.triage.remembering import remember, remember_verdicts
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
    history: Annotated[
        str | None, Option(metavar="FILE_OR_URL", help="Record and recognise failures in this file or in PostgreSQL.")
    ] = None,
    base: Annotated[str | None, Option(metavar="BRANCH", help="A failure that this branch has is not new.")] = None,
    job: Annotated[str, Option(metavar="NAME", help="The job that the logs belong to, for the history.")] = "",
    summary: Summary = None,
    top: Annotated[bool, Option("--top", help="List the most frequent failures in the history.")] = False,
    fail_on: Annotated[FailOn | None, Option(case_sensitive=False, help="Exit with 1 for a new failure.")] = None,
) -> None:
    """Group CI logs by failure, and explain the cause of each.

    A LOG is a file, JUnit XML, TRX, a .gz, .zip or tar archive, a folder, a pattern, or - for stdin.

    \b
    Examples:
      cc triage logs/*.log
      cc triage --run 1234567 --history failures.db
      cc triage run.zip --format markdown >> "$GITHUB_STEP_SUMMARY"
    """
    console.as_json |= form == TriageFormat.JSON
    if (top or fail_on) and not history:
        raise Error(f"{'--top' if top else '--fail-on'} needs --history FILE.")
    if top and history:
        if logs or run:
            raise Error("--top reads no logs. Leave them out.")
        return _print_top(console, history, form)
    finder = LogFinder(runtime.enter_context(closing(Scratch(Path(tempfile.gettempdir()), "logs"))).path, console)
    fetched = RunFetcher(finder, console, with_baseline=not baseline).fetch(run, runtime.project.root) if run else None
    sources = _sources(runtime, console, finder, logs or (["-"] if not run and stdin_is_piped() else []))
    if fetched:
        sources += fetched.failed
    if not (sources or fetched):
        raise Error("there are no logs to triage. Name some, or pipe one in.")
    passing = _sources(runtime, console, finder, [baseline]) if baseline else fetched.baseline if fetched else []
    found = task.read_logs(runtime, sources, passing)
    for error in found.unreadable.values():
        console.error(str(error))
    if found.unreadable and not found.groups and all(one.error for one in found.examined.values()):
        raise typer.Exit(Error.exit_code)
    identity = _identify(runtime, found, fetched, base)
    prefix = job or ("" if run else os.environ.get("CI_JOB_NAME", ""))
    failures = _judge(runtime, found, None if runtime.preview else history, identity, prefix, ask=not no_model)
    task.add_places(runtime, found)
    _print(runtime, console, found, form)
    if summary:
        append_summary(summary, reports.as_markdown(found))
    for message in dict.fromkeys(map(str, failures)):
        console.error(message)
    if fail_on and found.doubt:
        console.error(f"this is no pass: {found.doubt}")
    is_shut = bool(fail_on and (found.doubt or any(group.new for group in found.groups)))
    raise typer.Exit(max((error.exit_code for error in (*failures, *found.unreadable.values())), default=int(is_shut)))


def _identify(runtime: Runtime, found: Triage, fetched: Fetched | None, base: str | None) -> CiRun:
    root = runtime.project.root
    if fetched:
        found.passed_jobs = fetched.passed_jobs
        run, address = fetched.run._replace(base=base or default_branch(root, fetched.run.branch)), fetched.address
    else:
        run, address = current_run(root, base), web_address()
    found.address = f"{address}/{run.commit}" if address and run.commit else ""
    return run


def _judge(runtime: Runtime, found: Triage, history: str | None, run: CiRun, prefix: str, *, ask: bool) -> list[Error]:
    """Returns what went wrong. Neither a damaged history nor a failed request hides the results."""
    redact, errors = runtime.strict_redactor.redact, list[Error]()
    try:
        if history and not remember(found, history, run, prefix, redact) and found.groups and not found.is_on_base:
            runtime.user.note(f"the history has no run of {run.base}. If that is not the base branch, use --base")
    except StoreError as error:
        errors.append(error)
    asked = task.add_verdicts(runtime, found, ask=ask)
    try:
        if history and not errors:
            remember_verdicts(asked, history, redact)
    except StoreError as error:
        errors.append(error)
    return errors + [group.error for group in found.groups if group.error]


def _sources(runtime: Runtime, console: Console, finder: LogFinder, paths: list[str]) -> list[LogFile]:
    def of_path(path: str) -> Iterable[LogFile]:
        if path != "-":
            return finder.find(path)
        return finder.of_stream(runtime.enter_context(open_stdin(console, runtime.redactor)), STDIN_NAME)

    sources = list(islice(chain.from_iterable(map(of_path, dict.fromkeys(paths))), MAX_LOGS + 1))
    if len(sources) > MAX_LOGS:
        raise Error(f"that is more than {MAX_LOGS:,} logs. Triage them in batches.")
    return list(dict.fromkeys(sources))


def _print_top(console: Console, history: str, form: TriageFormat) -> None:
    frequent = most_frequent(history, TOP)
    if console.as_json:
        console.print_json({"version": 1, "top": [failure._asdict() for failure in frequent]})
    else:
        console.print(reports.as_top(frequent, markdown=form == TriageFormat.MARKDOWN))


def _print(runtime: Runtime, console: Console, found: Triage, form: TriageFormat) -> None:
    if console.as_json:
        console.print_json(reports.as_json(found) | (runtime.model.report() if runtime.used_model else {}))
    elif form == TriageFormat.GITHUB:
        console.write(reports.as_github(found))
    else:
        console.print(reports.as_markdown(found) if form == TriageFormat.MARKDOWN else reports.as_text(found))
