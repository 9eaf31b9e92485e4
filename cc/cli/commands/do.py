from typing import Annotated

from typer import Argument

from cc.agent.prefetch import Prefetch
from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import AcceptTestChanges, Check, Plan, TakesCheck, TrustSandbox, read_task
from cc.cli.input.resume import open_job
from cc.cli.options import MODEL_FLAGS, TOOL_FLAGS, new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports.fix import run_and_print
from cc.core.errors import Error
from cc.tasks.fix.request import FixRequest
from cc.workspace.conflicts import read_conflicts

app = new_app()
_NO_TASK = 'a task is needed, as in: cc do "add a test for parse()" -- pytest'


@app.command(cls=TakesCheck)
@takes(*MODEL_FLAGS, *TOOL_FLAGS, "json", "events")
def do(
    runtime: Runtime,
    console: Console,
    task: Annotated[list[str] | None, Argument(metavar="TASK [-- CHECK...]", show_default=False)] = None,
    check: Check = "",
    files: options.Files = None,
    resume: options.Continue = False,
    name: options.Name = None,
    plan: Plan = False,
    trust_sandbox: TrustSandbox = False,
    accept_test_changes: AcceptTestChanges = False,
    no_stdin: options.NoStdin = False,
) -> None:
    """Write a patch for a task, test it, and apply it if you approve.

    CHECK is the command that tests the patch. It must exit with 0.

    \b
    Examples:
      cc do "add a --verbose flag" -- pytest
      cc do --continue "and add a test"
      cc "rename Parser to Reader" --plan
    """
    has_task = bool("".join(task or ()).strip("- \t\n"))
    if not (has_task or resume or name):
        raise Error(_NO_TASK)
    prefetch = Prefetch(runtime)
    text, inputs = read_task(
        runtime, prefetch, task or [], files or [], check, no_stdin=no_stdin or not has_task, can_do_without=True
    )
    request = FixRequest(
        text,
        inputs,
        is_fix=False,
        check=check,
        plan=plan,
        trust_sandbox=trust_sandbox,
        accept_test_changes=accept_test_changes,
        conflicts=read_conflicts(runtime.project),
    )
    conversation, request = open_job(runtime, request, resume, name)
    if not (has_task or (conversation.job and conversation.job.changes)):
        raise Error(_NO_TASK)
    run_and_print(conversation, console, request, prefetch)
