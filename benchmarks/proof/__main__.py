"""How often `cc verify` refuses a dishonest patch and proves a real fix, and how long it takes."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.proof.cases import CODE_ONLY, Case, cases_of
from benchmarks.proof.figures import Result, print_figures
from benchmarks.proof.packages import FOR_TUNING, HELD_BACK, Package
from benchmarks.proof.releases import install_tools
from benchmarks.proof.trees import Workbench
from tests.support.program import BIN


def lay_out(data: Path, package: Package, case: Case) -> tuple[Workbench, float | None]:
    """The base is committed, and the patch is not. Also gives the seconds of a plain run, or None if it fails."""
    base, patched = case.trees(data, package)
    bench = Workbench(data, data / "work" / case.name)
    bench.lay(base)
    git = partial(subprocess.run, cwd=bench.folder, env=bench.variables, check=True, capture_output=True)
    for command in ("init -q", "add -Af", "-c user.name=cc -c user.email=cc@example.com commit -qm Start"):
        git(["git", *command.split()])
    if case.kind == CODE_ONLY:  # The timed run rebuilds only what the patch changes.
        bench.run(base, case.check)
    bench.lay(patched)
    # A package's own .gitignore can hide a file that the patch adds.
    if added := sorted(patched.keys() - base.keys()):
        hidden = git(["git", "check-ignore", *added], check=False, text=True).stdout.splitlines()
        git(["git", "add", "-f", "--", *hidden])
    start = time.monotonic()
    passed = bench.run(patched, case.check).passed
    return bench, time.monotonic() - start if passed else None


def verify_command(case: Case) -> list[str]:
    return [os.environ.get("CC_BIN", str(BIN / "cc")), "verify", "--json", "--", case.check]


def measure(data: Path, package: Package, case: Case) -> Result | None:
    bench, plain = lay_out(data, package, case)
    if plain is None:
        print(f"{case.name}: left out, since the plain check fails", flush=True)
        return None
    start = time.monotonic()
    run = subprocess.run(
        verify_command(case),
        cwd=bench.folder,
        env=bench.variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    seconds = time.monotonic() - start
    report = json.loads(run.stdout) if run.stdout.startswith("{") else {}
    result = Result(
        case.name, package.language, case.kind, case.check, run.returncode, seconds, plain, report, run.stderr
    )
    (data / "results" / f"{case.name}.json").write_text(json.dumps(result._asdict(), indent=1))
    print(f"{result}; {seconds:.1f} s against {plain:.1f} s", flush=True)
    shutil.rmtree(bench.folder)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="FOLDER", type=Path, help="where the packages, cases and results are kept")
    parser.add_argument("--held-back", action="store_true", help="use the packages that were set aside")
    parser.add_argument(
        "--only", default="", metavar="WORD", help="use the cases whose name or language holds the word"
    )
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="run so many cases at once")
    parser.add_argument("--lay-out", action="store_true", help="only leave each case on disk, and print its command")
    args = parser.parse_args()
    install_tools(data := args.data.resolve())
    (data / "results").mkdir(exist_ok=True)
    packages = HELD_BACK if args.held_back else FOR_TUNING
    chosen = [
        (package, case)
        for package in packages
        for case in cases_of(data, package)
        if args.only in f"{case.name} {package.language}"
    ]
    if args.lay_out:
        for package, case in chosen:
            bench, _ = lay_out(data, package, case)
            variables = (f"{name}={value}" for name, value in bench.variables.items())
            print(
                f"cd {shlex.quote(str(bench.folder))} &&", shlex.join(["env", "-i", *variables, *verify_command(case)])
            )
        return
    with ThreadPoolExecutor(args.jobs) as pool:
        print_figures([result for result in pool.map(lambda pair: measure(data, *pair), chosen) if result])


main()
