from enum import StrEnum
from typing import Annotated

from typer import Argument, Exit, Option

from cc.cli import options
from cc.cli.console import Console
from cc.cli.inputs import STDIN_NAME, open_stdin, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.reports import review as report
from cc.core.errors import Error
from cc.tasks import changes
from cc.tasks.review.findings import Review, Severity
from cc.tasks.review.run import run_review
from cc.tasks.review.scope import Scope, scope_of_change, scope_of_files, scope_of_repository
from cc.tasks.session import Session

app = new_app()


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


@app.command()
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "jobs", "json")
def review(
    session: Session,
    console: Console,
    paths: Annotated[list[str] | None, Argument(metavar="[PATH]...", show_default=False)] = None,
    staged: Annotated[bool, Option("--staged", help="Review what is staged.")] = False,
    base: Annotated[
        str | None, Option(metavar="REF", help="Review what has changed since this branch left REF.")
    ] = None,
    form: Annotated[Format, Option("--format", case_sensitive=False, help="How to print findings.")] = Format.TEXT,
    fail_on: Annotated[
        Severity | None, Option(case_sensitive=False, help="Exit with 1 for a finding this grave, or graver.")
    ] = None,
    no_stdin: options.NoStdin = False,
) -> None:
    """Review a piped diff, a change in git, or whole files. With none of them, review what is not yet committed.

    \b
    Examples:
      git show | cc review
      cc review --base origin/main --format github --fail-on error
      cc review src/parser.c
    """
    if console.as_json and form not in (Format.TEXT, Format.JSON):
        raise Error(f"--json and --format {form} contradict each other. Give one of them.")
    result, error = run_review(session, _scope(session, paths or [], staged, base, no_stdin))
    _print(session, console, result, Format.JSON if console.as_json else form)
    if result.dropped or not error:
        console.note(report.summary(result))
    if error:
        raise error
    if fail_on and any(finding.severity.reaches(fail_on) for finding in result.findings):
        raise Exit(1)


def _scope(session: Session, paths: list[str], staged: bool, base: str | None, no_stdin: bool) -> Scope:
    from_git = staged or base is not None
    if staged and base is not None:
        raise Error("--staged and --base name different changes. Give one of them.")
    if "-" in paths and (from_git or len(paths) > 1):
        raise Error(
            "- stands for a piped diff, which is reviewed alone. Leave out the other paths, --staged and --base."
        )
    if "-" in paths or (not (paths or from_git or no_stdin) and stdin_is_piped()):
        with open_stdin(session.user) as stream:
            diff = changes.piped_change(session.project, stream, STDIN_NAME)
        if not diff.files:
            raise Error("the piped diff is empty, so there is nothing to review.")
        return scope_of_change(session, diff)
    if paths and not from_git:
        return scope_of_files(session, paths)
    return scope_of_repository(session, paths, staged=staged, base=base)


def _print(session: Session, console: Console, result: Review, form: Format) -> None:
    match form:
        case Format.TEXT:
            for finding in result.findings:
                console.print(report.as_text(finding, session.project, detailed=console.stdout_is_terminal))
        case Format.JSON:
            console.print_json(report.as_json(result) | (session.model.report() if session.used_model else {}))
        case Format.GITHUB:
            console.write("".join(report.as_annotations(result)))
        case Format.SARIF:
            from cc.cli.reports.sarif import as_sarif

            console.print_json(as_sarif(result))
