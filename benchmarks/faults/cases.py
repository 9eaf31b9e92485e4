"""Makes the cases: seeded one-line bugs, and a release's tests on the release before it."""

import difflib
import json
import os
import random
import shutil
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.projects import Package, environment, release
from cc.base.process import run_limited
from cc.knowledge.outline import parse
from cc.workspace.kinds import is_test

PLANTED = 6  # in each package
MAX_TRIES = 24
MAX_HUNKS = 40  # a release with more is no mere fix
_SECONDS = 30
_PAIRS = ("== !=", "=== !==", "< >=", "> <=", "+ -", "and or", "&& ||", "True False", "true false", "0 1", "+= -=")
_SWAPS = {old: new for pair in _PAIRS for old, new in (pair.split(), pair.split()[::-1])}


class Case(NamedTuple):
    name: str
    package: str
    version: str
    check: str
    files: dict[str, str]  # what is written over the release
    places: list[tuple[str, list[int]]]  # a place was sent if all of these lines were
    planted: bool


class Hunk(NamedTuple):
    path: str
    start: int  # of the old lines, from 0
    end: int
    new: tuple[str, ...]


def planted_cases(data: Path, package: Package) -> Iterator[Case]:
    version = package.releases.split()[-1]
    folder = release(data, package, version)
    if not _passes(data, package, folder, {}):
        raise SystemExit(f"the tests of {folder.name} do not pass here")
    swaps = [
        (path, *swap) for path in _sources(package, folder) for swap in swaps_in(path, (folder / path).read_text())
    ]
    random.Random(package.name).shuffle(swaps)
    caught = (
        (path, line, files)
        for path, line, start, old in swaps[:MAX_TRIES]
        if _passes(data, package, folder, files := {path: swapped((folder / path).read_text(), start, old)}) is False
    )
    for number, (path, line, files) in enumerate(islice(caught, PLANTED)):
        check = _stopping(package.check) if number % 2 else package.check
        yield Case(f"{package.name}-bug{number}", package.name, version, check, files, [(path, [line])], True)


def real_cases(data: Path, package: Package) -> Iterator[Case]:
    """The changed places are the hunks of the new release that its tests cannot pass without."""
    for before, after in pairwise(package.releases.split()):
        old, new = release(data, package, before), release(data, package, after)
        tests = _changed_tests(old, new)
        if not tests or set(_sources(package, new)) != set(_sources(package, old)):
            continue
        hunks = [
            hunk
            for path in _sources(package, new)
            for hunk in hunks_between(path, (old / path).read_text(), (new / path).read_text())
        ]
        if not 0 < len(hunks) <= MAX_HUNKS or _passes(data, package, old, tests) is not False:
            continue
        if _passes(data, package, old, tests | _applied(old, hunks)):
            needed = _needed(data, package, old, tests, hunks)
            places = [(hunk.path, old_lines((old / hunk.path).read_text(), hunk)) for hunk in needed]
            yield Case(f"{package.name}-{after}", package.name, before, package.check, tests, places, False)


def write_tree(target: Path, folder: Path, files: dict[str, str]) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(folder, target, symlinks=True)
    write_files(target, files)


def write_files(target: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_text(text)


def _passes(data: Path, package: Package, folder: Path, files: dict[str, str]) -> bool | None:
    """None if it hangs or does not build."""
    work = data / "scratch" / str(os.getpid())
    write_tree(work, folder, files)
    command = ["bash", "-c", f"ulimit -d 2000000; {_stopping(package.check)}"]
    run = run_limited(command, timeout=_SECONDS, cwd=work, env=environment(data), max_output=4_000_000)
    unbuilt = package.language in ("go", "c") and ("[build failed]" in run.output or ": error: " in run.output)
    return None if run.stopped or unbuilt else run.passed


def _stopping(check: str) -> str:
    return check.replace("pytest", "pytest -x")


def _sources(package: Package, folder: Path) -> list[str]:
    paths = (str(path.relative_to(folder)) for pattern in package.sources.split() for path in folder.glob(pattern))
    return sorted(path for path in paths if not is_test(path))


def swaps_in(path: str, text: str) -> Iterator[tuple[int, int, str]]:
    """The line, offset and text of each token that has an opposite."""
    waiting = [parse(path, text)]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        token = "" if node.children else node.text.decode()
        if token in _SWAPS and "string" not in node.type:
            yield node.start_point[0] + 1, node.start_byte, token


def swapped(text: str, start: int, old: str) -> str:
    data = text.encode()
    return (data[:start] + _SWAPS[old].encode() + data[start + len(old) :]).decode()


def _changed_tests(old: Path, new: Path) -> dict[str, str]:
    paths = (path.relative_to(new) for path in new.rglob("*") if path.is_file())
    return {
        str(path): (new / path).read_text(errors="replace")
        for path in paths
        if is_test(str(path)) and not ((old / path).exists() and (old / path).read_bytes() == (new / path).read_bytes())
    }


def hunks_between(path: str, old: str, new: str) -> Iterator[Hunk]:
    before, after = old.split("\n"), new.split("\n")
    for kind, start, end, first, last in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield Hunk(path, start, end, tuple(after[first:last]))


def _applied(old: Path, hunks: list[Hunk]) -> dict[str, str]:
    files = {hunk.path: (old / hunk.path).read_text().split("\n") for hunk in hunks}
    for hunk in sorted(hunks, reverse=True):
        files[hunk.path][hunk.start : hunk.end] = hunk.new
    return {path: "\n".join(lines) for path, lines in files.items()}


def _needed(data: Path, package: Package, old: Path, tests: dict[str, str], hunks: list[Hunk]) -> list[Hunk]:
    """Drops runs of hunks, shorter and shorter, for as long as the tests pass."""
    for size in (8, 3, 1):
        for run in [hunks[start : start + size] for start in range(0, len(hunks), size)]:
            rest = [hunk for hunk in hunks if hunk not in run]
            if rest and _passes(data, package, old, tests | _applied(old, rest)):
                hunks = rest
    return hunks


def old_lines(old: str, hunk: Hunk) -> list[int]:
    """Those that the hunk replaces, or else the last one with text before what it adds."""
    lines = old.split("\n")
    written = [number for number in range(1, hunk.end + 1) if lines[number - 1].strip()]
    return [number for number in written if number > hunk.start] or written[-1:] or [1]


def cases_of(data: Path, package: Package, *, real: bool = True) -> list[Case]:
    """They take many runs to make, so they are kept."""
    kept = data / "cases" / f"{package.name}{'' if real else '-planted'}.json"
    if not kept.exists():
        made = [*planted_cases(data, package), *(real_cases(data, package) if real else ())]
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(json.dumps(made))
    return [Case(*fields) for fields in json.loads(kept.read_text())]
