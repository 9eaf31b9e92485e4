"""The runs of one project: its tests as they are, with seeded bugs, and its compiler or linters on misspelt names."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.cases import swapped, swaps_in
from benchmarks.real_checks.kinds import RealProject
from cc.knowledge.outline import parse

SEEDED_BUGS = 3
MISSPELT = (3, 8)  # names in one run
_RUNNERS = {"go": "go test", "cargo": "cargo test", "cmake": "ctest"}
_TSC = "tsc --ignoreConfig --noEmit --skipLibCheck --allowJs --checkJs --strict false --types node {file}"
_ESLINT = "eslint --no-config-lookup --global require,module,process,Buffer --rule 'no-undef: 2' {file}"
_C = {"gcc": "cmake --build build"}
CHECKERS = {
    ".py": {
        "ruff": "ruff check --isolated --no-cache {file}",
        "flake8": "flake8 --isolated --select F {file}",
        "mypy": "mypy --config-file= --cache-dir ~/mypy --follow-imports skip --check-untyped-defs {file}",
    },
    ".js": {"eslint": _ESLINT, "tsc": _TSC},
    ".ts": {"tsc": _TSC},
    ".go": {"go build": "go build ./..."},
    ".rs": {"rustc": "cargo build"},
    ".c": _C,
    ".cpp": _C,
}


class RunCase(NamedTuple):
    name: str
    tool: str
    command: str
    source: str  # what the file of the project's bug then holds


def cases_of(project: RealProject, root: Path) -> Iterator[RunCase]:
    bug, chance = project.bug, random.Random(project.name)
    broken = (root / bug.path).read_text()
    sound = broken.replace(bug.wrong, bug.right)
    runner, check = project.runner or _RUNNERS.get(project.toolchain.name, "pytest"), project.toolchain.check
    yield RunCase("sound", runner, check, sound)
    yield RunCase("bug", runner, check, broken)
    swaps = list(swaps_in(bug.path, sound))
    for number, (_, start, old) in enumerate(chance.sample(swaps, min(SEEDED_BUGS, len(swaps)))):
        yield RunCase(f"swap{number}", runner, check, swapped(sound, start, old))
    ends = _ends_of_arguments(bug.path, sound)
    for count in MISSPELT:
        data = bytearray(sound.encode())
        for end in sorted(chance.sample(ends, min(count, len(ends))), reverse=True):
            data[end:end] = b"z"
        for tool, command in CHECKERS[Path(bug.path).suffix].items():
            yield RunCase(f"{tool} {count}", tool, command.format(file=bug.path), data.decode())


def _ends_of_arguments(path: str, text: str) -> list[int]:
    """Of the plain names that are passed to a function."""
    ends, waiting = [], [parse(path, text)]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type in ("arguments", "argument_list"):
            ends += (child.end_byte for child in node.children if child.type == "identifier")
    return ends
