"""Plants crashes, hangs, polluting tests and flaky tests in real packages, at seeded places."""

import json
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.cases import cases_of, write_tree
from benchmarks.faults.projects import Package, environment, release
from cc.base.process import run_limited
from cc.knowledge.outline import parse
from cc.workspace.kinds import is_test

MAX_TRIES = 40
FUNCTIONS = ("function_definition", "function_declaration", "function_expression", "method_declaration")
CRASHES = (
    "{ int *volatile cell = 0; *cell = 1; }",
    "{ char *volatile block = __builtin_malloc(24); __builtin_free(block); __builtin_free(block); }",
    "{ volatile int none = 0, some = 7; some /= none; }",
    # It only spoils the heap. The crash comes later, in whichever function next allocates.
    "{ char *volatile block = __builtin_malloc(200); __builtin_memset(block, 255, 5000); }",
)
HANGS = {
    "python": ("while True: pass", "import queue; queue.Queue().get()"),
    "node": ("for (var turn = 1; turn !== 0; turn += 2) {}",),
    "go": ("for turn := 1; turn != 0; turn += 2 {\n}", "<-make(chan int)"),
    "c": ("{ volatile unsigned turn = 1; while (turn) turn += 2; }",),
}
# Ends the program at once, to show that the tests reach a place.
MARKS = {
    "python": "import os as _os; _os._exit(77)",
    "node": "process.exit(77);",
    "go": 'if true {\npanic("reached")\n}',
    "c": "__builtin_exit(77);",
}
POLLUTION = {
    "python": ("import sys as _sys; _sys.leftover = 1", "import sys as _sys; assert not hasattr(_sys, 'leftover')"),
    "go": ("leftover = true", 'if leftover {\npanic("left over")\n}'),
}
FLAKES = {
    "python": (
        ("hash seed", "assert next(iter({'red', 'green'})) == 'red'"),
        ("random seed", "import random as _random; assert _random.random() < 0.6"),
        ("time zone", "import datetime as _time; assert _time.datetime.fromtimestamp(43200).day == 1"),
    ),
    "node": (("random seed", "if (Math.random() < 0.4) throw new Error('unlucky');"),),
}


class DebugCase(NamedTuple):
    name: str
    kind: str
    check: str
    files: dict[str, str]
    path: str  # of the guilty function
    lines: tuple[int, int]  # its first and last
    answer: str = ""  # the polluter's name, or what decides a flaky test


class Function(NamedTuple):
    path: str
    name: str
    first: int
    last: int
    offset: int  # at which a first statement can go
    indent: int


def debug_cases(data: Path, package: Package) -> list[DebugCase]:
    """They take many runs to make, so they are kept."""
    kept = data / "debug-cases" / f"{package.name}.json"
    if not kept.exists():
        planter = _Planter(data, package)
        made = [*planter.crashes(), *planter.hangs(), *planter.polluters(), *planter.flakes(), *planter.swaps()]
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(made))
    return [DebugCase(*fields) for fields in json.loads(kept.read_text())]


def folder_of(data: Path, package: Package) -> Path:
    return release(data, package, package.releases.split()[-1])


class _Planter:
    def __init__(self, data: Path, package: Package) -> None:
        self._data, self._package, self._language = data, package, package.language
        self._folder = folder_of(data, package)
        self._random = random.Random(package.name)
        self._count = 0
        found = (path for pattern in package.sources.split() for path in self._folder.glob(pattern))
        sources = sorted(str(path.relative_to(self._folder)) for path in found)
        self._functions = [one for path in sources if not is_test(path) for one in self._functions_in(path)]

    def crashes(self) -> Iterator[DebugCase]:
        for code in CRASHES * 2 if self._language == "c" else ():
            for function in self._shuffled(self._functions):
                files = self._planted((function, code))
                if self._run(files)[0] in (2, *range(129, 160)):  # make's own status is 2.
                    yield self._case("crash", files, function, code)
                    break

    def hangs(self) -> Iterator[DebugCase]:
        for code in HANGS[self._language]:
            function = self._reached(self._functions)
            yield self._case("hang", self._planted((function, code)), function, code)

    def polluters(self) -> Iterator[DebugCase]:
        for _ in range(2) if self._language in POLLUTION else ():
            for _ in range(MAX_TRIES):
                polluter, victim = self._random.sample(self._tests(), 2)
                files = self._planted(*zip((polluter, victim), POLLUTION[self._language], strict=True))
                if self._language == "go":
                    clause = next(line for line in files[victim.path].split("\n") if line.startswith("package "))
                    files["leftover_test.go"] = f"{clause}\n\nvar leftover bool\n"
                status, output = self._run(files)
                if status and not any(words in output for words in ("build failed", "setup failed")):
                    yield self._case("order", files, polluter, "", polluter.name)
                    break

    def flakes(self) -> Iterator[DebugCase]:
        flakes = FLAKES.get(self._language, ())
        for decider, code in self._random.sample(flakes, min(2, len(flakes))):
            test = self._reached(self._tests())
            yield self._case("flaky", self._planted((test, code)), test, code, decider)

    def swaps(self) -> Iterator[DebugCase]:
        """The planted bugs of `benchmarks.faults`, where they are in a function."""
        for case in cases_of(self._data, self._package, real=False) if self._language in ("python", "node") else ():
            path, (line,) = case.places[0]
            around = [one for one in self._functions_in(path) if one.first <= line <= one.last]
            if around:
                function = max(around, key=lambda one: one.first)
                yield DebugCase(case.name, "value", case.check, case.files, path, (function.first, function.last))

    def _case(self, kind: str, files: dict[str, str], function: Function, code: str, answer: str = "") -> DebugCase:
        self._count += 1
        lines = (function.first, function.last + 1 + code.count("\n"))
        name = f"{self._package.name}-{kind}{self._count}"
        return DebugCase(name, kind, self._package.check, files, function.path, lines, answer)

    def _tests(self) -> list[Function]:
        suffix = {"python": "py", "node": "js", "go": "go"}[self._language]
        paths = sorted(str(path.relative_to(self._folder)) for path in self._folder.rglob(f"*.{suffix}"))
        found = [one for path in paths if is_test(path) for one in self._functions_in(path)]
        return [one for one in found if one.name.lower().startswith("test") or self._language == "node"]

    def _reached(self, functions: list[Function]) -> Function:
        for function in self._shuffled(functions):
            status, output = self._run(self._planted((function, MARKS[self._language])))
            if status == 77 or "Error 77" in output or "panic: reached" in output:
                return function
        raise SystemExit(f"the tests of {self._package.name} reach none of its functions")

    def _shuffled(self, functions: list[Function]) -> list[Function]:
        return self._random.sample(functions, min(MAX_TRIES, len(functions)))

    def _planted(self, *plantings: tuple[Function, str]) -> dict[str, str]:
        files = {function.path: (self._folder / function.path).read_bytes() for function, _ in plantings}
        for function, code in sorted(plantings, key=lambda planting: -planting[0].offset):
            text = f"{code}\n{' ' * function.indent}" if self._language == "python" else f"\n{code}"
            data = files[function.path]
            files[function.path] = data[: function.offset] + text.encode() + data[function.offset :]
        return {path: data.decode() for path, data in files.items()}

    def _functions_in(self, path: str) -> Iterator[Function]:
        waiting = [parse(path, (self._folder / path).read_text())]
        while waiting:
            node = waiting.pop()
            waiting += node.children
            if node.type in FUNCTIONS and (body := node.child_by_field_name("body")):
                name = node.child_by_field_name("name")
                first = node.parent if node.parent.type == "decorated_definition" else node
                rows = (first.start_point[0] + 1, node.end_point[0] + 1)
                offset = body.start_byte + (self._language != "python")
                if rows[1] > rows[0]:
                    yield Function(path, name.text.decode() if name else "", *rows, offset, body.start_point[1])

    def _run(self, files: dict[str, str]) -> tuple[int, str]:
        work = self._data / "scratch" / str(os.getpid())
        write_tree(work, self._folder, files)
        run = run_limited(["bash", "-c", self._package.check], timeout=120, cwd=work, env=environment(self._data))
        return (0 if ": error: " in run.output else run.status), run.output
