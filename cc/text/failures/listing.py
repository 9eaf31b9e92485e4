"""Lists the failures of a run in a given room: each with its place and message, or else by kind and by file."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from cc.core.results import Place
from cc.core.wording import clip, counted

FEW = 10  # Of so few, the log's own lines say more than a tally.
MAX_ROWS = 60  # A tally says more than a longer list.
_MESSAGE_CHARS = (500, 300, 200, 140, 100, 60, 40)
_EXAMPLE_CHARS = 100
_LINES_OF_TESTS = 8  # in one file; a test is sought by its name
_NAME_CHARS = 160
_KINDS = (20, 8, 3)
_DIFF_HEADING = re.compile(r"(?i)(?:[-+] (?:expected|received|actual) ?)+(?:[-+] \d+)?")
_SAME = "the same as above"
TALLY = "By kind:"


class Problem(NamedTuple):
    """A failed test, or an error of a compiler or a linter."""

    place: Place | None
    file: str
    name: str  # of the test, or the error's code
    message: str
    kind: str  # the same for those that failed alike
    lines: tuple[int, ...]  # of the output; the first names it
    is_test: bool = False


Redacted = Callable[[Sequence[Problem]], list[Problem]]


def list_problems(heading: str, problems: Sequence[Problem], redacted: Redacted, rooms: Sequence[int]) -> str:
    """The fullest rows that fit the least room, or else a tally in the last room but one. Empty if nothing fits.

    Redacting is slow, so `redacted` gets only those whose words may be shown.
    """
    if len(problems) <= MAX_ROWS:
        safe = redacted(problems)
        for room, chars in sorted(product(rooms, _MESSAGE_CHARS), key=lambda pair: pair[1] < _EXAMPLE_CHARS):
            if len(text := _joined(heading, *_rows(safe, chars))) <= room:
                return text
    return _grouped(heading, problems, redacted, rooms[-2]) if len(problems) > FEW else ""


def _rows(problems: Sequence[Problem], chars: int) -> Iterator[str]:
    previous = ""
    for problem in problems:
        is_repeat = problem.message == previous and len(previous) > 3 * len(_SAME)
        yield _row(problem._replace(message=_SAME) if is_repeat else problem, chars)
        previous = problem.message


def _row(problem: Problem, chars: int) -> str:
    place, name = problem.place, problem.name
    where = ":".join(str(part) for part in place if part) if place else problem.file
    if place and problem.file and not place.path.endswith(problem.file):
        name = f"{problem.file} > {name}".removesuffix(" > ")
    if len(name) > _NAME_CHARS:  # The test's own name comes last.
        name = f"...{name[3 - _NAME_CHARS :]}"
    message = problem.message.removeprefix(f"{where}: ")
    return ": ".join(filter(None, (where, name, clip(" | ".join(_telling_lines(message)), chars))))


def _telling_lines(message: str) -> list[str]:
    """Of a difference, only the lines that differ."""
    lines = [" ".join(line.split()) for line in message.split("\n") if re.search(r"\w", line)]
    start = next((at for at, line in enumerate(lines) if at and _DIFF_HEADING.fullmatch(line)), len(lines))
    return lines[:start] + [line for line in lines[start:] if line[0] in "-+" and not _DIFF_HEADING.fullmatch(line)]


def _grouped(heading: str, problems: Sequence[Problem], redacted: Redacted, room: int) -> str:
    kinds = _by(problems, lambda problem: problem.kind)
    files = _by(problems, lambda problem: problem.place.path if problem.place else problem.file)
    examples = redacted([own[0] for own in kinds.values()][: _KINDS[0]])
    for most in _KINDS:
        rows = [
            f"{len(own):>5,} like {_row(example, _EXAMPLE_CHARS)}"
            for own, example in zip(kinds.values(), examples[:most], strict=False)
        ]
        text = _joined(heading, TALLY, *rows, *_rest(list(kinds.values())[most:], "kind"))
        if len(text) <= room * 2 // 3:
            break
    if len(text) > room:
        return ""
    files.pop("", None)
    return text + _by_file(files, room - len(text))


def _by_file(files: dict[str, list[Problem]], room: int) -> str:
    """With the lines in each file if all fit, or else as many files as do."""
    counts = [f"{len(own):>5,} in {path}" for path, own in files.items()]
    with_lines = _joined("By file:", *(f"{row}{_lines(own)}" for row, own in zip(counts, files.values(), strict=True)))
    if files and len(with_lines) <= room:
        return with_lines
    shown = min(len(counts), room // 12)
    while shown:
        if len(text := _joined("By file:", *counts[:shown], *_rest(list(files.values())[shown:], "file"))) <= room:
            return text
        shown = shown * 9 // 10
    return ""


def _lines(problems: Sequence[Problem]) -> str:
    lines = sorted({problem.place.line for problem in problems if problem.place})
    if not lines or (len(lines) > _LINES_OF_TESTS and problems[0].is_test):
        return ""
    return f", at {' '.join(map(str, lines))}"


def _rest(groups: Sequence[Sequence[Problem]], noun: str) -> list[str]:
    return [f"{sum(map(len, groups)):>5,} in {counted(len(groups), f'other {noun}')}"] if groups else []


def _by(problems: Sequence[Problem], key: Callable[[Problem], str]) -> dict[str, list[Problem]]:
    """The largest group first."""
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(key(problem), []).append(problem)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _joined(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
