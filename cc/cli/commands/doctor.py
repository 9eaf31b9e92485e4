from typing import Annotated

import typer
from typer import Option

from cc.agent.runtime import Runtime
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console

app = new_app()


@app.command()
@takes("model", "json")
def doctor(
    runtime: Runtime,
    console: Console,
    no_download: Annotated[bool, Option("--no-download", help="Do not download the tokenizer data.")] = False,
) -> None:
    """Check the setup, and say how to fix each problem.

    Downloads tiktoken's vocabulary (1.7 MB) if it is missing. Exits with 1 if no model can be reached.

    \b
    Example:
      cc doctor
    """
    from cc.tasks.doctor.checks import run_checks

    checks = []
    for check in run_checks(runtime, download=not no_download):
        checks.append(check)
        if not console.as_json:
            mark = "ok" if check.ok else "FAIL" if check.essential else "warn"
            console.print(f"{mark:<5}{check.name:<12}{check.detail}".replace("\n", "\n" + " " * 17))
    if console.as_json:
        console.print_json({"version": 1, "checks": [check._asdict() for check in checks]})
    if any(check.essential and not check.ok for check in checks):
        raise typer.Exit(1)
