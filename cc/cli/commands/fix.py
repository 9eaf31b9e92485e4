import os
from pathlib import Path
from typing import Annotated

from typer import Argument

from cc.agent.prefetch import Prefetch
from cc.agent.request.conflicts import open_conflicts
from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import AcceptTestChanges, Check, Plan, TakesCheck, TrustSandbox, read_task
from cc.cli.input.resume import open_job
from cc.cli.input.stdin import STDIN
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports.fix import run_and_print
from cc.core.errors import Error
from cc.tasks.fix.merging import left_to_user, remaining_steps
from cc.tasks.fix.request import FixRequest
from cc.workspace.conflicts import read_conflicts

app = new_app()


@app.command(cls=TakesCheck)
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "json", "events")
def fix(
    runtime: Runtime,
    console: Console,
    hint: Annotated[list[str] | None, Argument(metavar="[HINT] [-- CHECK...]", show_default=False)] = None,
    check: Check = "",
    files: options.Files = None,
    resume: options.Continue = False,
    name: options.Name = None,
    plan: Plan = False,
    trust_sandbox: TrustSandbox = False,
    accept_test_changes: AcceptTestChanges = False,
    no_stdin: options.NoStdin = False,
    no_scrollback: options.NoScrollback = False,
    last: options.Last = None,
    pane: options.Pane = None,
) -> None:
    """Write a patch for a failure, test it, and apply it if you approve.

    CHECK is the command that tests the patch. It must exit with 0. HINT tells the model what you know.
    During a merge, rebase or cherry-pick, the task is its conflicts.

    \b
    Examples:
      cc fix -- pytest -x
      cc fix "the parser is at fault" -- 'make && ./run-tests'
      cc fix --continue "keep the old signature"
      make 2>&1 | cc fix > fix.patch
    """
    prefetch = Prefetch(runtime)
    conflicts = read_conflicts(runtime.project)
    resolves = bool(open_conflicts(runtime.guard, conflicts))
    text, inputs = read_task(
        runtime, prefetch, hint or [], files or [], check, no_stdin=no_stdin, can_do_without=bool(conflicts.files)
    )
    request = FixRequest(
        text,
        inputs,
        is_fix=True,
        check=check,
        plan=plan,
        trust_sandbox=trust_sandbox,
        accept_test_changes=accept_test_changes,
        conflicts=conflicts,
        resolves=resolves,
    )
    is_bare = not (check or any(inputs) or resume or name)
    if conflicts.files and is_bare and not (resolves or text or last or pane):
        steps = (*left_to_user(conflicts), remaining_steps(runtime.project))
        raise Error("\n".join(("no conflict is left that a model could resolve.", *steps)))
    if last or pane or (os.isatty(STDIN) and is_bare and not (no_scrollback or resolves)):
        request = _with_last_command(runtime, request, last, pane)
    conversation, request = open_job(runtime, request, resume, name)
    if resolves:  # What the markers do to the check needs no experiments, and a check that passes does not end the job.
        request = request._replace(is_fix=False)
    elif not (request.text or request.check or any(request.inputs) or conversation.history):
        raise Error("nothing to fix. Give a check (cc fix -- pytest), or pipe a failure in (make 2>&1 | cc fix).")
    run_and_print(conversation, console, request, prefetch)


def _with_last_command(runtime: Runtime, request: FixRequest, last: int | None, pane: str | None) -> FixRequest:
    from cc.agent.request.pointing import Pointing
    from cc.agent.request.scrollback import Wanted
    from cc.cli.input.scrollback import as_input, find_scrollback

    taken = find_scrollback(runtime, Wanted(Pointing.FAILURE, last, pane))
    inputs, failed = as_input(runtime, taken), taken.failed
    if failed and failed.line and not request.check and runtime.user.reachable:
        folder = Path(os.path.realpath(failed.folder or "."))
        # It may have been a deployment, so --yes does not answer this.
        if folder.is_relative_to(runtime.project.root) and runtime.user.confirm(
            "Run this again, as the check?", detail=failed.line, in_person=True
        ):
            return request._replace(check=failed.line, cwd=folder)
    return request._replace(inputs=inputs.plus(request.inputs))
