from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import AcceptTestChanges, Check, TakesCheckOrPaths, TrustSandbox, how_to_listen
from cc.cli.input.files import read_piped_diff
from cc.cli.input.stdin import TO_THE_END, open_stdin, stdin_is_piped
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports import review as report
from cc.cli.reports.markdown import append_summary
from cc.core.errors import Error
from cc.tasks.review.baseline import read_baseline, without_known
from cc.tasks.review.findings import Review, Severity
from cc.tasks.review.remember import remember_review
from cc.tasks.review.run import run_review
from cc.tasks.review.scope import Scope, scope_of_change, scope_of_files, scope_of_repository

if TYPE_CHECKING:
    from cc.tasks.review.checked import CheckResult

app = new_app()
_EMPTY_DIFF = "the piped diff is empty, so there is nothing to review."


class ReviewFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    GITLAB = "gitlab"
    SARIF = "sarif"


@app.command(cls=TakesCheckOrPaths)
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "jobs", "json")
def review(
    runtime: Runtime,
    console: Console,
    paths: Annotated[list[str] | None, Argument(metavar="[PATH]... [-- CHECK...]", show_default=False)] = None,
    check: Check = "",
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
    accept_test_changes: AcceptTestChanges = False,
    trust_sandbox: TrustSandbox = False,
    no_stdin: options.NoStdin = False,
) -> None:
    """Review a piped diff, a change in git, or whole files. By default, review the uncommitted changes.

    With a CHECK, the findings of cc verify join the review. cc ask -c and cc do -c go on from the findings.

    \b
    Examples:
      git show | cc review
      cc review --base origin/main --format github --fail-on error
      cc review src/parser.c
      cc review -- pytest
    """
    if console.as_json and form not in (ReviewFormat.TEXT, ReviewFormat.JSON):
        raise Error(f"--json and --format {form} contradict each other. Give one of them.")
    known = read_baseline(baseline) if baseline else set()
    checked, extra = None, dict[str, Any]()
    if check:
        if staged or paths not in (None, [], ["-"]):
            raise Error("a check runs on all the changes in your files, so leave out --staged and the paths.")
        options_of_check = accept_test_changes, trust_sandbox
        scope, checked = _checked_scope(runtime, console, check, base, options_of_check, bool(paths), no_stdin)
    else:
        scope = _scope(runtime, paths or [], staged, base, no_stdin)
    result, error = run_review(runtime, scope, checked)
    result = without_known(result, known, console)
    if checked:
        from cc.cli.reports.proof import describe_proof

        extra["check"] = describe_proof(checked.proof) | {"untested_lines": checked.untested}
    if scope.sources:
        conversation = options.open_conversation(runtime, resume=False, name=None)
        remember_review(conversation, scope, result)
        extra["conversation"] = conversation.id
    _print(runtime, console, result, ReviewFormat.JSON if console.as_json else form, extra)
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
            raise Error(_EMPTY_DIFF)
        return scope_of_change(runtime, diff)
    if paths and not from_git:
        return scope_of_files(runtime, paths)
    return scope_of_repository(runtime, paths, staged=staged, base=base)


def _checked_scope(
    runtime: Runtime,
    console: Console,
    check: str,
    base: str | None,
    options_of_check: tuple[bool, bool],
    wants_stdin: bool,
    no_stdin: bool,
) -> tuple[Scope, "CheckResult | None"]:
    from cc.tasks.review.checked import run_check
    from cc.tasks.verify.from_patch import MAX_PATCH_BYTES
    from cc.tasks.verify.run import VerifyRequest

    if wants_stdin and base is not None:
        raise Error("- and --base name different changes. Give one of them.")
    how = TO_THE_END if wants_stdin else None
    if not (wants_stdin or no_stdin) and base is None and stdin_is_piped():
        how = how_to_listen(console, has_check=True)
    patch = b""
    if how is not None:
        with open_stdin(console, runtime.redactor, how) as stream:
            patch = stream.read(MAX_PATCH_BYTES + 1)
    if patch.strip():
        scope = scope_of_change(runtime, read_piped_diff(runtime, patch))
    elif how == TO_THE_END:
        raise Error(_EMPTY_DIFF)
    else:
        scope = scope_of_repository(runtime, [], staged=False, base=base)
    if scope.sources:
        _ = runtime.info  # With no model, it fails now, and not after the check.
    return scope, run_check(runtime, VerifyRequest(check, base, patch or None, *options_of_check))


def _print(runtime: Runtime, console: Console, result: Review, form: ReviewFormat, extra: dict[str, Any]) -> None:
    match form:
        case ReviewFormat.TEXT:
            for finding in result.findings:
                console.print(report.as_text(finding, runtime.project, detailed=console.stdout_is_terminal))
        case ReviewFormat.JSON:
            console.print_json(report.as_json(result) | extra | (runtime.model.report() if runtime.used_model else {}))
        case ReviewFormat.GITHUB:
            console.write("".join(report.as_annotations(result)))
        case ReviewFormat.GITLAB:
            console.print_json(report.as_code_quality(result))
        case ReviewFormat.SARIF:
            from cc.cli.reports.sarif import as_sarif

            console.print_json(as_sarif(result))
