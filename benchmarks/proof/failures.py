"""Finds the tests that a check's output blames. It is rough, since each use of it is tried out."""

import re
from pathlib import PurePath
from typing import NamedTuple

from benchmarks.proof.trees import Tree, code_part, test_part

_TEST_START = {
    "python": r"\s*def (test\w*)\(",
    "node": r"\s*(?:\w+\.)?(?:test|it)\(['\"`](.+?)['\"`],",
    "go": r"func ((?:Test|Example)\w*)\(",
    "rust": r"\s*fn (\w+)\(\) \{",
    "c": r"(?:static )?(?:void|int) (\w+)\((?:void)?\)",
}
_NAMED = re.compile(r"(?m)^FAILED \S+::(\w+)|^(?:FAIL|ERROR): (\w+) |^--- FAIL: (\w+)|(\w+) \.\.\. FAILED|:(\w+):FAIL")
_PLACE = re.compile(r"([\w./-]+\.\w+)(?::|\", line )(\d+)")
_RUST_WARNING = re.compile(r"(?ms)^warning: .*?\n\n")
UNBUILT = re.compile(r"\[(build|setup) failed\]|could not compile|: error: |undefined reference")


class Failure(NamedTuple):
    path: str
    name: str
    start: int  # The test's lines are [start:end].
    end: int
    line: int | None  # the index of the line that failed


def block_end(lines: list[str], start: int) -> int:
    """Of a function or a statement, by its indentation."""
    depth = len(indent(lines[start]))
    end = start + 1
    for number in range(start + 1, len(lines)):
        line = lines[number].strip()
        if not line:
            continue
        if len(indent(lines[number])) <= depth:
            if line[0] not in "{})]" or len(indent(lines[number])) < depth:
                break
            if not line.endswith(("{", ":", "(", "[")):
                return number + 1
        end = number + 1
    return end


def indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def failures(tree: Tree, language: str, output: str) -> list[Failure]:
    """Those of one file come last first, so that an edit of one does not move the next."""
    names = {"".join(groups) for groups in _NAMED.findall(output)}
    places = _PLACE.findall(_RUST_WARNING.sub("", output))
    found = {}
    for path, text in tree.items():
        if not test_part(path, text):
            continue
        lines = text.split("\n")
        blamed = {
            int(number) - 1
            for file, number in places
            if file.endswith(f"/{path}") or file in (path, PurePath(path).name)
        }
        for start in range(code_part(path, text).count("\n"), len(lines)):
            if test := re.match(_TEST_START[language], lines[start]):
                end = block_end(lines, start)
                inside = [number for number in blamed if start < number < end]
                # Of nested tests, the innermost is seen last.
                for line in inside or ([None] if test[1] in names else []):
                    found[path, line or start] = Failure(path, test[1], start, end, line)
    return [found[key] for key in sorted(found, reverse=True)]
