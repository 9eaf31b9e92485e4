from typing import Annotated

from typer import Exit, Option

from cc.agent.runtime import Runtime
from cc.cli.input.check import AcceptTestChanges, Check, TakesCheck
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.cli.reports.proof import describe_proof
from cc.core.errors import Error
from cc.tasks.verify import run
from cc.text.command_line import learn_command

app = new_app()


@app.command(cls=TakesCheck, options_metavar="[OPTIONS] -- CHECK...")
@takes("json", "quiet")
def verify(
    runtime: Runtime,
    console: Console,
    check: Check = "",
    base: Annotated[
        str | None, Option(metavar="REF", help="Verify the changes since this branch diverged from REF.")
    ] = None,
    accept_test_changes: AcceptTestChanges = False,
) -> None:
    """Prove a change by experiments with a check. No model is needed."""
    if not check:
        raise Error("a check is needed, as in: cc verify -- pytest")
    learn_command(check, runtime.strict_redactor)
    proof, files = run.verify(runtime, check, base, accept_test_changes=accept_test_changes)
    report = describe_proof(proof)
    if console.as_json:
        console.print_json({"version": 1, **report, "files": files})
    else:
        console.print(f"{'proven' if proof.proven else 'not proven'}: {report['summary']}")
    if not proof.proven:
        raise Exit(1)
