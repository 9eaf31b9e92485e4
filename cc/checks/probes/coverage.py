"""Reads what the hooks wrote: JSON lines from Python and Node, and cover profiles from Go."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cc.checks.probes.probe import whole_lines
from cc.checks.spectrum import Coverage

_GO_OUTCOMES = (".failed", ".passed", ".mixed")
_GO_BLOCK = re.compile(r"^(.+):(\d{1,6})\.\d+,(\d{1,6})\.\d+ \d+ [1-9]\d*$", re.MULTILINE)


def read_coverage(files: Sequence[Path], go_modules: Mapping[str, str]) -> list[Coverage]:
    """`go_modules` gives the folder of each module. Raises `ValueError` for what no hook would write."""
    tests: dict[str, Coverage] = {}
    for file in files:
        if file.suffix in _GO_OUTCOMES:
            tests[file.name] = Coverage(file.suffix[1:], _go_lines(file.read_text(), go_modules))
        elif file.suffix == ".jsonl":
            for name, part in _json_records(file):  # A test's child processes each write their own part.
                tests[name] = _merged(tests[name], part) if name in tests else part
    return [test for test in tests.values() if test.lines]


def _json_records(file: Path) -> Iterator[tuple[str, Coverage]]:
    for text in whole_lines(file):
        try:
            record = json.loads(text)
            lines, around = _lines(record["lines"]), _lines(record.get("around", {}))
            yield str(record["test"]), Coverage(record["outcome"], lines, around)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError("a record is damaged") from error


def _lines(files: Mapping[str, list[int]]) -> dict[str, set[int]]:
    return {path: set(map(int, lines)) for path, lines in files.items() if _is_inside(path)}


def _merged(first: Coverage, second: Coverage) -> Coverage:
    for path, lines in second.lines.items():
        first.lines.setdefault(path, set()).update(lines)
    return second._replace(lines=first.lines) if first.outcome == "unknown" else first


def _go_lines(profile: str, modules: Mapping[str, str]) -> dict[str, set[int]]:
    by_name: dict[str, set[int]] = {}
    for name, first, last in _GO_BLOCK.findall(profile):
        by_name.setdefault(name, set()).update(range(int(first), int(last) + 1))
    by_path = {}
    for name, lines in by_name.items():
        if module := max((module for module in modules if name.startswith(f"{module}/")), key=len, default=""):
            by_path[posixpath.join(modules[module], name[len(module) + 1 :])] = lines
    return {path: lines for path, lines in by_path.items() if _is_inside(path)}


def _is_inside(path: str) -> bool:
    return not {"", ".."} & set(path.split("/"))
