"""How often `cc fix` proves a right patch under a real project's own test command, in each sandbox.

It needs git, apt, Node.js with npm, Go, Cargo and CMake on PATH. CC_BIN names another `cc` to measure.
"""

import argparse
import json
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.real_checks.account import ScratchAccount
from benchmarks.real_checks.figures import RealResult, print_totals
from benchmarks.real_checks.kinds import RealProject
from benchmarks.real_checks.layout import file_states, prepare, reset
from benchmarks.real_checks.model import model_variables, right_model
from benchmarks.real_checks.projects import FOR_TUNING, HELD_BACK
from benchmarks.real_checks.sources import install_fetchers
from tests.support.paths import ROOT
from tests.support.program import BIN

SANDBOXES = ("bubblewrap", "landlock")
CASE_SECONDS = 240


def fix_command(project: RealProject) -> list[str]:
    check = project.toolchain.check
    words = [check] if "&&" in check else check.split()
    return [os.path.abspath(os.environ.get("CC_BIN", BIN / "cc")), "fix", "--json", "--", *words]


def measure(data: Path, account: ScratchAccount, sandbox: str, plain_seconds: float) -> RealResult:
    project = account.project
    reset(account)
    before = file_states(account.root)
    with right_model(project) as server:
        run = account.run(fix_command(project), CASE_SECONDS, CC_SANDBOX=sandbox, **model_variables(server))
    after = file_states(account.root)
    changed = sorted(path for path in before | after if before.get(path) != after.get(path))
    report = json.loads(run.stdout) if run.status is not None and run.stdout.startswith("{") else {}
    result = RealResult(
        name=project.name,
        kind=project.kind,
        sandbox=sandbox,
        proven=report.get("proven", False),
        status=run.status,
        seconds=run.seconds,
        plain_seconds=plain_seconds,
        changed=changed,
        stderr=run.stderr[-6000:],
        report=report,
    )
    # The held-back results lie apart, so that a search of the others does not show them.
    folder = data / ("results/held-back" if project in HELD_BACK else "results")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{project.name}-{sandbox}.json").write_text(json.dumps(result._asdict(), indent=1))
    print(result, flush=True)
    return result


def measure_project(data: Path, account: ScratchAccount, sandboxes: list[str]) -> list[RealResult]:
    """One sandbox after the other, since they share the project's folder."""
    with account.in_use():
        plain_seconds = prepare(data, account)
        return [measure(data, account, sandbox, plain_seconds) for sandbox in sandboxes]


def lay_out(data: Path, account: ScratchAccount, sandboxes: list[str]) -> None:
    with account.in_use():
        prepare(data, account)
        reset(account)
    for sandbox in sandboxes:
        print(shell_command(account, sandbox), flush=True)


def shell_command(account: ScratchAccount, sandbox: str) -> str:
    """It starts the scripted model too."""
    model = [sys.executable, "-P", "-m", "benchmarks.real_checks.model", account.project.name]
    variables = [f"{name}={value}" for name, value in (account.variables | {"CC_SANDBOX": sandbox}).items()]
    command = ["env", f"PYTHONPATH={ROOT}", *model, *variables, *fix_command(account.project)]
    return f"cd {shlex.quote(str(account.root))} && {shlex.join(command)}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="FOLDER", type=Path, help="where the projects and results are kept")
    parser.add_argument("--held-back", action="store_true", help="use the projects that were set aside")
    parser.add_argument("--only", default="", metavar="WORD", help="use the projects whose name or kind holds the word")
    parser.add_argument("--sandbox", choices=SANDBOXES, help="use only this sandbox")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="run so many projects at once")
    parser.add_argument("--lay-out", action="store_true", help="only leave each case on disk, and print its command")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    data = args.data.resolve()
    sandboxes = [args.sandbox] if args.sandbox else list(SANDBOXES)
    projects = HELD_BACK if args.held_back else FOR_TUNING
    accounts = [ScratchAccount(data, project) for project in projects if args.only in f"{project.name} {project.kind}"]
    if not accounts:
        sys.exit(f"No project's name or kind holds {args.only!r}.")
    install_fetchers(data)
    if args.lay_out:
        for account in accounts:
            lay_out(data, account, sandboxes)
        return
    with ThreadPoolExecutor(args.jobs) as pool:
        batches = list(pool.map(lambda account: measure_project(data, account, sandboxes), accounts))
    for sandbox in sandboxes:
        print_totals(sandbox, [result for batch in batches for result in batch if result.sandbox == sandbox])


main()
