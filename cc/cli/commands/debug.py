from typing import Annotated

import typer
from typer import Option

from cc.agent.runtime import Runtime
from cc.cli.input.check import Check, TakesCheck
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.text.shorten import SCREEN_CHARS

app = new_app()


@app.command(cls=TakesCheck, options_metavar="[OPTIONS] -- CHECK...")
@takes("json", "quiet")
def debug(
    runtime: Runtime,
    console: Console,
    check: Check = "",
    chars: Annotated[int, Option(metavar="N", min=200, help="Print at most N characters.")] = SCREEN_CHARS,
    runs: Annotated[
        int | None, Option(metavar="N", min=1, help="Run a check that passes up to N times. The default is 20.")
    ] = None,
) -> None:
    """Show what happened in a crash, a hang, a wrong value or a flaky test. No model is needed.

    CHECK runs in temporary copies, so your files stay as they are.
    The exit code is 0 if it failed, 1 if it never did, and 2 if it cannot run.

    \b
    Examples:
      cc debug -- pytest
      cc debug -- 'make && ./run-tests'
    """
    if not check:
        raise Error("a check is needed, as in: cc debug -- pytest")
    from cc.cli.reports.debug import describe_findings
    from cc.debug.report import report
    from cc.tasks import debug as task

    def print_findings() -> None:
        text = report(experiments, chars)
        if console.as_json:
            console.print_json(describe_findings(experiments, text))
        elif text:
            console.print(text)

    experiments = task.open_experiments(runtime, check)
    try:
        task.debug(runtime, experiments, runs)
    except KeyboardInterrupt:
        experiments.found.notes.append("It was interrupted, so this is the best so far.")
        print_findings()
        raise
    print_findings()
    if not experiments.found.run:
        raise typer.Exit(1)
