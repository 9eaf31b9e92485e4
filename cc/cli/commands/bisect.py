from typing import Annotated

from typer import Option

from cc.agent.runtime import Runtime
from cc.cli.input.check import Check, TakesCheck
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.cli.output.patches import patch_report, print_patch
from cc.cli.reports.record import describe_test
from cc.core.errors import Error, Stopped
from cc.core.wording import first_names
from cc.tasks.bisect.commits import NoCulprit
from cc.tasks.bisect.run import Bisection
from cc.text.command_line import learn_command
from cc.text.diffs.model import one_line

app = new_app()


@app.command(cls=TakesCheck, options_metavar="[OPTIONS] -- CHECK...")
@takes("json", "quiet")
def bisect(
    runtime: Runtime,
    console: Console,
    check: Check = "",
    good: Annotated[str | None, Option(metavar="REF", help="A commit on which the check passes.")] = None,
    jobs: Annotated[int, Option("-j", "--jobs", metavar="N", min=1, help="Run up to N checks at once.")] = 1,
    timeout: Annotated[float | None, Option(metavar="SECONDS", min=0.001, help="Stop after this many seconds.")] = None,
) -> None:
    """Find the uncommitted hunks or the commit that broke a check. No model is needed.

    CHECK is a command that fails now. It runs in temporary copies, so your files stay as they are.

    \b
    Examples:
      cc bisect -- pytest -x
      cc bisect --good v1.4 -- 'make && ./run-tests'
    """
    if not check:
        raise Error("a check is needed, as in: cc bisect -- pytest")
    learn_command(check, runtime.strict_redactor)
    search = Bisection(runtime, check, jobs, timeout)
    failure = None
    try:
        search.run(good)
    except (NoCulprit, Stopped) as error:
        failure = error
    found = search.found
    subject = found.subject and runtime.redactor.redact(found.subject)
    if console.as_json:
        console.print_json(
            {
                "version": 1,
                "found": not failure,
                "commit": found.commit,
                "subject": subject,
                **patch_report(runtime, console, found.changes),
                "skipped": found.skipped,
                "carried": found.carried,
                "runs": found.runs,
                "tests": [describe_test(test) for test in found.failed],
                "reason": failure and runtime.redactor.redact(str(failure)),
            }
        )
    elif not failure:
        if found.commit:
            console.print(f"{found.commit} {one_line(subject or '')}")
        print_patch(runtime, console, found.changes)
    if failure:
        raise failure
    if found.carried:
        console.note(f"older commits were checked with the later changes to {first_names(found.carried)}")
    if not found.commit:
        what = "the failing tests pass" if found.others_fail else "the check passes"
        console.note(f"{what} without these uncommitted changes; git apply -R takes them out")
