"""What `cc run` saves on the projects of `benchmarks.real_checks`, whether it tells every failure, and its time."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.faults.projects import run
from benchmarks.faults.requests import CC
from benchmarks.real_checks.account import ScratchAccount
from benchmarks.real_checks.layout import prepare, reset
from benchmarks.real_checks.projects import FOR_TUNING, HELD_BACK
from benchmarks.real_checks.sources import install_fetchers
from benchmarks.run_savings.cases import cases_of
from benchmarks.run_savings.judge import failures_in, is_told
from cc.text.tokens import estimate_tokens

FEW = 10  # failures
ROUNDS = 9
_SECONDS = 40


class Printed(NamedTuple):
    name: str
    tool: str
    command: str
    status: int
    output: str
    files: list[str]


def install_checkers(folder: Path) -> str:
    """Gives what must be added to PATH."""
    if not folder.exists():
        folder.mkdir()
        run(folder, "uv", "venv", "-q", "--python", sys.executable, "venv")
        run(folder, "uv", "pip", "install", "-q", "--python", "venv/bin/python", "ruff", "flake8", "mypy")
        run(folder, "npm", "install", "--prefix", ".", "eslint@9", "typescript@6", "@types/node@20")
    return f"{folder}/venv/bin:{folder}/node_modules/.bin"


def record(data: Path, account: ScratchAccount) -> Iterator[Printed]:
    """A run that hangs is left out."""
    checkers = data / "checkers"
    path = f"{account.variables['PATH']}:{install_checkers(checkers)}:{os.environ['PATH']}"
    prepare(data, account)
    reset(account)
    tracked = account.run(["git", "ls-files"], _SECONDS).stdout.split("\n")
    for case in list(cases_of(account.project, account.root)):
        (account.root / account.project.bug.path).write_text(case.source)
        line = case.command.replace("--types ", f"--typeRoots {checkers}/node_modules/@types --types ")
        ran = account.run(["bash", "-c", f"ulimit -d 3000000; exec 2>&1; {line}"], _SECONDS, PATH=path)
        if ran.status is not None:
            name = f"{account.project.name} {case.name}"
            yield Printed(name, case.tool, case.command, ran.status, ran.stdout, list(map(os.path.basename, tracked)))


def outputs_of(data: Path, account: ScratchAccount) -> list[Printed]:
    """They take long to make, so they are kept."""
    kept = data / "outputs" / f"{account.project.name}.json"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        with account.in_use():
            kept.write_text(json.dumps(list(record(data, account))))
    return [Printed(*fields) for fields in json.loads(kept.read_text())]


def shown_by_cc(printed: Printed) -> str:
    """A program of the command's name plays the output back."""
    words = printed.command.split("&&")[-1].split()
    with tempfile.TemporaryDirectory() as home:
        Path(home, "output").write_text(printed.output)
        Path(home, words[0]).write_text(f"#!/bin/sh\ncat output; exit {printed.status}\n")
        Path(home, words[0]).chmod(0o755)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        variables = {"HOME": home, "PATH": f"{home}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        return subprocess.run([CC, "run", "--", *words], cwd=home, env=variables, **streams).stdout


def savings(data: Path, outputs: list[Printed]) -> None:
    rows = []
    for printed in outputs:
        shown, plain = shown_by_cc(printed), re.sub(r"\x1b\[[\d;]*m", "", printed.output)
        (data / "outputs" / f"{printed.name}.txt").write_text(shown)
        failures = failures_in(plain, printed.tool, set(printed.files)) if printed.status else set()
        told = sum(is_told(failure, shown) for failure in failures)
        rows.append((estimate_tokens(plain), estimate_tokens(shown), len(failures), told, "whole output" in shown))
        print(printed.name, f"exit {printed.status}:", "{:,} tokens to {:,}; of {} failures, {} told".format(*rows[-1]))
    few = [row for row in rows if 0 < row[2] <= FEW]
    print(f"{len(rows)} runs of {len({printed.tool for printed in outputs})} tools")
    print(f"every failure is told in {sum(row[2] == row[3] for row in few)} of the {len(few)} runs with 1 to {FEW}")
    kinds = {"all runs": rows, f"runs with at most {FEW} failures": [row for row in rows if row[2] <= FEW]}
    for kind, own in kinds.items():
        print(f"{kind}: {1 - sum(row[1] for row in own) / sum(row[0] for row in own):.0%} of the tokens are saved")


def overhead() -> None:
    def seconds(*words: str) -> float:
        start = time.perf_counter()
        subprocess.run(words, capture_output=True, env=os.environ | {"XDG_CACHE_HOME": cache})
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as cache:
        for ending in ("exit 0", "echo a.c:1:1: error: no; exit 1"):
            job = ("sh", "-c", f"seq -f 'Compiling unit %g' 300; sleep 1; {ending}")
            commands = (job, (CC, "run", "--", *job), (sys.executable, "-c", "pass"))
            rounds = [[seconds(*command) for command in commands] for _ in range(ROUNDS)]
            plain, ours, python = map(median, zip(*rounds, strict=True))
            print(f"{ending[-6:]}: adds {(ours - plain) * 1000:.0f} ms, {(ours - plain) / python:.1f} x python -c pass")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="FOLDER", type=Path, nargs="?", help="without one, only the time is measured")
    parser.add_argument("--held-back", action="store_true", help="use the projects that were set aside")
    args = parser.parse_args()
    if not args.data:
        return overhead()
    install_fetchers(data := args.data.resolve())
    accounts = [ScratchAccount(data, project) for project in (HELD_BACK if args.held_back else FOR_TUNING)]
    return savings(data, [printed for account in accounts for printed in outputs_of(data, account)])


main()
