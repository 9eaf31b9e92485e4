from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import AcceptTestChanges, Check, TakesCheck, TrustSandbox
from cc.cli.input.stdin import open_stdin, stdin_is_piped
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports import verify as report
from cc.cli.reports.markdown import append_summary
from cc.cli.reports.proof import describe_proof
from cc.core.errors import Error
from cc.proof.telling import advice, failure_excerpt
from cc.tasks.verify.from_patch import MAX_PATCH_BYTES
from cc.tasks.verify.run import Verification, VerifyRequest
from cc.tasks.verify.stop_hook import answer_stop

app = new_app()
_EXCERPT_CHARS = 800
_LONGEST_SECONDS = 10_000_000


class VerifyFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


@app.command(cls=TakesCheck)
@takes("json", "quiet")
def verify(
    runtime: Runtime,
    console: Console,
    piped: Annotated[Literal["-"] | None, Argument(metavar="[-] -- CHECK...", show_default=False)] = None,
    check: Check = "",
    base: Annotated[
        str | None, Option(metavar="REF", help="Verify the changes since this branch diverged from REF.")
    ] = None,
    accept_test_changes: AcceptTestChanges = False,
    trust_sandbox: TrustSandbox = False,
    form: Annotated[VerifyFormat, Option("--format", case_sensitive=False, help="Output format.")] = VerifyFormat.TEXT,
    summary: options.Summary = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", min=0.001, max=_LONGEST_SECONDS, help="Stop after this many seconds.")
    ] = None,
    hook: Annotated[Literal["claude", "codex", "gemini"] | None, Option("--hook", hidden=True)] = None,
) -> None:
    """Prove the uncommitted changes, a branch or a piped patch with a check. No model is needed.

    CHECK must pass with the change, and not because a test was weakened. It runs in the sandbox on temporary copies,
    so your files stay as they are. With -, the change is the patch on stdin.

    \b
    Examples:
      cc verify -- pytest
      cc verify --base origin/main -- 'make && ./run-tests'
      cc verify - -- npm test < fix.patch
    """
    if not check:
        raise Error("a check is needed, as in: cc verify -- pytest")
    if console.as_json and form == VerifyFormat.GITHUB:
        raise Error(f"--json and --format {form} contradict each other. Give one of them.")
    if piped and base is not None:
        raise Error("- and --base name different changes. Give one of them.")
    if piped and not stdin_is_piped():
        raise Error("- means a piped patch, but nothing is piped in. Try: git diff | cc verify - -- CHECK")
    request = VerifyRequest(check, base, None, accept_test_changes, trust_sandbox, timeout)
    if hook:
        console.reachable = False  # The terminal is the agent's.
        return console.print_json(answer_stop(runtime, request, hook, _read_stdin(runtime, console)))
    if piped:
        request = request._replace(patch=_read_stdin(runtime, console))
    _verify(runtime, console, request, VerifyFormat.JSON if console.as_json else form, summary)
    return None


def _verify(
    runtime: Runtime, console: Console, request: VerifyRequest, form: VerifyFormat, summary: Path | None
) -> None:
    verification = Verification(runtime, request)
    proof = verification.prove()
    excerpt = failure_excerpt(proof, runtime.redactor, _EXCERPT_CHARS)
    match form:
        case VerifyFormat.TEXT:
            console.print(report.as_text(proof, excerpt))
        case VerifyFormat.JSON:
            console.print_json({"version": 1, **describe_proof(proof), "files": verification.files})
        case VerifyFormat.GITHUB:
            console.write("".join(report.as_annotations(proof)))
            console.show(excerpt)
    if summary:
        append_summary(summary, report.as_markdown(proof, excerpt))
    if hint := advice(proof):
        console.note(hint)
    if not proof.proven:
        raise Exit(1)


def _read_stdin(runtime: Runtime, console: Console) -> bytes:
    if not stdin_is_piped():
        return b""
    with open_stdin(console, runtime.redactor) as stream:
        return stream.read(MAX_PATCH_BYTES + 1)
