from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.files import read_piped_diff
from cc.cli.input.stdin import stdin_is_piped
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports import review as report
from cc.cli.reports.markdown import append_summary
from cc.core.errors import Error
from cc.tasks.review.baseline import read_baseline, without_known
from cc.tasks.review.findings import Review, Severity
from cc.tasks.review.run import run_review
from cc.tasks.review.scope import Scope, scope_of_change, scope_of_files, scope_of_repository

app = new_app()


class ReviewFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    GITLAB = "gitlab"
    SARIF = "sarif"


@app.command()
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "jobs", "json")
def review(
    runtime: Runtime,
    console: Console,
    paths: Annotated[list[str] | None, Argument(metavar="[PATH]...", show_default=False)] = None,
    staged: Annotated[bool, Option("--staged", help="Review the staged changes.")] = False,
    base: Annotated[
        str | None, Option(metavar="REF", help="Review the changes since this branch diverged from REF.")
    ] = None,
    form: Annotated[ReviewFormat, Option("--format", case_sensitive=False, help="Output format.")] = ReviewFormat.TEXT,
    fail_on: Annotated[
        Severity | None, Option(case_sensitive=False, help="Exit with 1 for a finding of this severity or higher.")
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="REPORT", help="Skip the findings of this earlier JSON or GitLab report.")
    ] = None,
    summary: options.Summary = None,
    no_stdin: options.NoStdin = False,
) -> None:
    """Review a piped diff, a change in git, or whole files. By default, review the uncommitted changes.

    \b
    Examples:
      git show | cc review
      cc review --base origin/main --format github --fail-on error
      cc review src/parser.c
    """
    if console.as_json and form not in (ReviewFormat.TEXT, ReviewFormat.JSON):
        raise Error(f"--json and --format {form} contradict each other. Give one of them.")
    known = read_baseline(baseline) if baseline else set()
    result, error = run_review(runtime, _scope(runtime, paths or [], staged, base, no_stdin))
    result = without_known(result, known, console)
    _print(runtime, console, result, ReviewFormat.JSON if console.as_json else form)
    if summary:
        append_summary(summary, report.as_markdown(result))
    if result.dropped or not error:
        console.note(report.summary(result))
    if error:
        raise error
    if fail_on and any(finding.severity.reaches(fail_on) for finding in result.findings):
        raise Exit(1)


def _scope(runtime: Runtime, paths: list[str], staged: bool, base: str | None, no_stdin: bool) -> Scope:
    from_git = staged or base is not None
    if staged and base is not None:
        raise Error("--staged and --base name different changes. Give one of them.")
    if "-" in paths and (from_git or len(paths) > 1):
        raise Error("'-' means a piped diff, which is reviewed alone. Leave out the other paths, --staged and --base.")
    if "-" in paths or (not (paths or from_git or no_stdin) and stdin_is_piped()):
        diff = read_piped_diff(runtime)
        if not diff.files:
            raise Error("the piped diff is empty, so there is nothing to review.")
        return scope_of_change(runtime, diff)
    if paths and not from_git:
        return scope_of_files(runtime, paths)
    return scope_of_repository(runtime, paths, staged=staged, base=base)


def _print(runtime: Runtime, console: Console, result: Review, form: ReviewFormat) -> None:
    match form:
        case ReviewFormat.TEXT:
            for finding in result.findings:
                console.print(report.as_text(finding, runtime.project, detailed=console.stdout_is_terminal))
        case ReviewFormat.JSON:
            console.print_json(report.as_json(result) | (runtime.model.report() if runtime.used_model else {}))
        case ReviewFormat.GITHUB:
            console.write("".join(report.as_annotations(result)))
        case ReviewFormat.GITLAB:
            console.print_json(report.as_code_quality(result))
        case ReviewFormat.SARIF:
            from cc.cli.reports.sarif import as_sarif

            console.print_json(as_sarif(result))
