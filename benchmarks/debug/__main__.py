"""How often the screen of `cc debug` shows the planted fault, and how long it takes. No model is involved."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.debug.cases import DebugCase, debug_cases, folder_of
from benchmarks.faults.cases import write_tree
from benchmarks.faults.projects import PACKAGES, environment, install_tools
from tests.support.program import BIN


def is_shown(case: DebugCase, kind: str, found: dict) -> bool:
    """Only the screen counts."""
    screen, (first, last), path = found["report"], case.lines, re.escape(case.path)
    if kind == "order":
        return len(found["polluters"]) == 1 and bool(re.search(rf"fails after .*\b{case.answer}\b", screen))
    if kind == "flaky":
        return f"What decides it: the {case.answer}." in screen
    frames = [int(line) for line in re.findall(rf"(?m)^  in .* at {path}:(\d+)$", screen)]
    failing_part = screen.partition("In a test that passes")[0]
    calls = [int(line) for line in re.findall(rf"(?m)  \({path}:(\d+)\)$", failing_part)]
    has_call = any(first <= line <= min(first + 2, last) for line in calls)
    has_frame = any(first <= line <= last for line in frames)
    return {"value": has_call, "exception": has_call or has_frame}.get(kind, has_frame)


def measure(data: Path, source: Path, case: DebugCase) -> tuple[dict, float, float]:
    """The findings, their seconds, and the seconds of one plain run. The fault is committed, so git gives no hint."""
    folder = data / "work" / str(os.getpid())
    write_tree(folder, source, case.files)
    identity = ("-c", "user.name=cc", "-c", "user.email=cc@example.com")
    for command in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    (home := data / "home").mkdir(exist_ok=True)
    variables = environment(data) | {"HOME": str(home), "TZ": "UTC"}
    options = {"cwd": folder, "env": variables, "capture_output": True, "stdin": subprocess.DEVNULL}
    start = time.monotonic()
    run = subprocess.run([BIN / "cc", "debug", "--json", "--", case.check], text=True, **options)
    middle = time.monotonic()
    if case.kind in ("crash", "value"):
        subprocess.run(["bash", "-c", case.check], **options)
    end = time.monotonic()
    shutil.rmtree(folder)
    found = json.loads(run.stdout or '{"report": "", "kind": null, "polluters": []}')
    (data / "screens").mkdir(exist_ok=True)
    (data / "screens" / f"{case.name}.txt").write_text(f"{run.stderr}{found['report']}\n")
    return found, middle - start, end - middle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="FOLDER", type=Path, help="where the packages and cases are kept")
    parser.add_argument("--held-back", action="store_true", help="use the packages that were set aside")
    parser.add_argument("--only", default="", metavar="PATTERN", help="use the cases whose name matches")
    args = parser.parse_args()
    install_tools(data := args.data.resolve())
    hits, times = defaultdict(list), defaultdict(list)
    for package in (package for package in PACKAGES if package.held_back == args.held_back):
        for case in (case for case in debug_cases(data, package) if re.search(args.only, case.name)):
            found, seconds, plain = measure(data, folder_of(data, package), case)
            kind = "exception" if case.kind == "value" and found["kind"] == "exception" else case.kind
            hits[kind].append(is_shown(case, kind, found))
            times[kind].append((seconds, plain))
            verdict = "shown" if hits[kind][-1] else "MISSED"
            print(f"{case.name}, {kind}: {verdict}; {seconds:.1f} s against {plain:.1f} s", flush=True)
    for kind, shown in hits.items():
        print(f"{kind}: {sum(shown)} of {len(shown)}; median {statistics.median(s for s, _ in times[kind]):.1f} s")
    timed = [pair for kind in ("crash", "exception", "value") for pair in times[kind]]
    for label, pairs in (("all", timed), ("those over a second", [pair for pair in timed if pair[1] > 1])):
        if ratios := [seconds / plain for seconds, plain in pairs]:
            print(
                f"plain runs, {label} ({len(ratios)}): median {statistics.median(ratios):.1f}, most {max(ratios):.1f}"
            )


main()
