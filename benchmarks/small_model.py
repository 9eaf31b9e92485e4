"""How often the embedded model gives the right cause and fix for a real failure, and how long that takes.

    python -m benchmarks.small_model MODEL [--aside] [--machine] [--fix] [--show] [--dry-run] [NAME...]

The failures are built with the real toolchains. Those of small_model.yaml are errors in code, and every third one is
set aside. With --machine, they are those of small_model_machine.yaml, whose cause is not in the message, and those that
are set aside are in small_model_machine_aside.yaml. --aside runs only what is set aside. An answer is right if it
matches the patterns for the cause and the fix, and not the one for a false statement. --fix runs `cc fix` on the plain
errors instead, and counts the proven patches. --dry-run prints each request, and loads no model.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import yaml


def load_cases(machine, aside, fix):
    name = "small_model" + ("_machine_aside" if aside else "_machine") if machine else "small_model"
    cases = yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text())
    if fix:
        return {name: case for name, case in cases.items() if case.get("plain")}
    return {name: case for at, (name, case) in enumerate(cases.items()) if machine or (at % 3 == 2) == aside}


@contextmanager
def failing(case, folder):
    """Yields what the case's command prints. Its `serve` command runs meanwhile, and has printed a line when ready."""
    for name, text in case.get("files", {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    subprocess.run(["bash", "-ec", case.get("setup", "")], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    serve = ["bash", "-c", case.get("serve", "")]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, start_new_session=True) as server:
        try:
            server.stdout.readline()
            failure = subprocess.run(
                shell(case, case["run"]), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
            assert failure.returncode, failure.stdout
            yield failure.stdout
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def shell(case, command, *arguments):
    """`shell` is what the user has done in their shell, such as setting a limit, so it holds for cc too."""
    return ["bash", "-c", f"{case.get('shell', '')}\n{command}", "bash", *arguments]


def try_case(case, given):
    with tempfile.TemporaryDirectory() as folder, failing(case, Path(folder)) as output:
        command = ["fix", "--yes", "--max-steps", "4"] if given.fix else ["ask", "why"]
        check = ["--", case["run"]] if given.fix else []
        form = "--dry-run" if given.dry_run else "--json"
        words = [sys.executable, "-m", "cc", *command, form, "-m", f"embedded/{given.model}", *check]
        start = time.monotonic()
        done = subprocess.run(shell(case, 'exec "$@"', *words), input=output, cwd=folder, capture_output=True)
        seconds = time.monotonic() - start
    if given.dry_run:
        return False, seconds, f"\n{done.stdout.decode()}"
    report = json.loads(done.stdout or "{}")
    if given.fix:
        return bool(report.get("proven")), seconds, f"{report.get('patch', '')}{done.stderr.decode()[-400:]}"
    answer = report.get("answer") or done.stderr.decode()
    cause, fix, wrong = (re.search(case.get(fact, "(?!)"), answer, re.I | re.S) for fact in ("cause", "fix", "wrong"))
    return bool(cause and fix and not wrong and not done.returncode), seconds, answer


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("names", nargs="*")
    for flag in ("--aside", "--machine", "--fix", "--show", "--dry-run"):
        parser.add_argument(flag, action="store_true")
    given = parser.parse_intermixed_args()
    results = []
    for name, case in load_cases(given.machine, given.aside, given.fix).items():
        if name in given.names or not given.names:
            is_right, seconds, answer = try_case(case, given)
            results.append((is_right, seconds))
            shown = answer if given.show or given.dry_run else ""
            print(f"{name:22} {'right' if is_right else 'WRONG'} {seconds:4.0f} s", shown, flush=True)
    rights, times = zip(*results, strict=True)
    print(f"{sum(rights)} of {len(rights)} right, median {median(times):.0f} s")


if __name__ == "__main__":
    main()
