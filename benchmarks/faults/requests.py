"""Has `cc fix` make its first request for one case, and reads what that holds."""

import ctypes
import json
import os
import re
import resource
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.faults.cases import Case, write_files, write_tree
from cc.knowledge.symbols.module import SourceModule
from cc.workspace.kinds import is_test
from tests.support.program import BIN

CC = os.path.abspath(os.environ.get("CC_BIN", BIN / "cc"))
_SET_CHILD_SUBREAPER = 36


class Job(NamedTuple):
    case: Case
    kind: str
    release: Path
    variables: Mapping[str, str]
    wrapper: Sequence[str] = ()  # the command that runs the check, and `cc`


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


class FirstRequest(NamedTuple):
    text: str
    size: int  # in characters, with the definitions of the tools
    suspects: list[dict[str, Any]]
    cost: Cost
    plain: Cost  # of one run of the check


def lay_out(data: Path, job: Job) -> Path:
    """A committed bug is in the only commit, so that the history gives nothing away."""
    folder = data / "work" / str(os.getpid())
    write_tree(folder, job.release, {} if "uncommitted" in job.kind else job.case.files)
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write("\n__pycache__\n")
    identity = ("-c", "user.name=cc", "-c", "user.email=cc@example.com", "-c", "gc.auto=0")
    for command in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "Start")):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    write_files(folder, job.case.files)
    return folder


def first_request(data: Path, folder: Path, job: Job) -> FirstRequest:
    (home := data / "home").mkdir(exist_ok=True)
    model = {"CC_MODEL": "openai-compatible/none", "CC_BASE_URL": "http://127.0.0.1:1/v1", "CC_WINDOW": "200000"}
    variables = {**job.variables, **model, "HOME": str(home), "CC_COMMAND_TIMEOUT": "60"}
    check = [*job.wrapper, "bash", "-c", job.case.check]
    if job.wrapper:  # Whoever works on a large project has its bytecode.
        _timed(check, folder, variables)
    run, cost = _timed([*job.wrapper, CC, "fix", "--dry-run", "--json", "--", job.case.check], folder, variables)
    request = json.loads(run.stdout or '{"system": "", "messages": [], "tools": [], "suspects": []}')
    text = "\n".join((request["system"], *(message["text"] for message in request["messages"])))
    (data / "requests").mkdir(exist_ok=True)
    (data / "requests" / f"{job.case.name}.txt").write_text(run.stderr + text)
    size = len(text) + len(json.dumps(request["tools"]))
    return FirstRequest(text, size, request["suspects"], cost, _timed(check, folder, variables)[1])


def is_sent(text: str, folder: Path, path: str, numbers: list[int]) -> bool:
    lines = (folder / path).read_text().split("\n")
    return all(re.search(rf"(?m)^{number}\t{re.escape(lines[number - 1][:200])}", text) for number in numbers)


def rank_of_fault(suspects: list[dict[str, Any]], folder: Path, case: Case) -> int | None:
    """From 1, and without the tests. A class does not count for its method."""
    faulty = set()
    for path, numbers in case.places:
        module = SourceModule(path, (folder / path).read_text())
        for symbol in filter(None, map(module.symbol_at, numbers)):
            faulty.add((path, symbol.lines[0]))
            while symbol.parent and symbol.parent.kind == "function":
                symbol = symbol.parent
                faulty.add((path, symbol.lines[0]))
    places = [(one["path"], one["first_line"]) for one in suspects if not is_test(one["path"])]
    return next((rank for rank, place in enumerate(places, 1) if place in faulty), None)


def _timed(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]
) -> tuple[subprocess.CompletedProcess[str], Cost]:
    # A sandbox's first process outlives its parent, and its CPU time counts only if this process collects it.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    run = subprocess.run(command, cwd=folder, env=variables, capture_output=True, stdin=subprocess.DEVNULL, text=True)
    seconds = time.monotonic() - start
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return run, Cost(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
