"""What is left of a text once it fits, and a piece of a request that has yet to be fitted."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from itertools import repeat
from typing import NamedTuple

LineRange = tuple[int, int]  # first and last, counted from 1


def line_ranges(numbers: Iterable[int]) -> tuple[LineRange, ...]:
    ranges: list[LineRange] = []
    for number in sorted(numbers):
        first = ranges.pop()[0] if ranges and ranges[-1][1] == number - 1 else number
        ranges.append((first, number))
    return tuple(ranges)


class Excerpt(NamedTuple):
    text: str  # redacted, with its gaps marked
    kept: tuple[LineRange, ...] = ()
    omitted: tuple[LineRange, ...] = ()
    total_lines: int = 0
    shortened: tuple[int, ...] = ()  # kept lines that were too long to keep whole
    records: int = 0  # how many records the text describes, if it is a summary and holds no line of the source
    causes: tuple[int, ...] = ()  # in the brief form of a failure, the lines that name it
    warnings: int = 0  # in the brief form of a success, how many warnings the log has
    listed: int = 0  # how many lines of the text list the failures, above those of the source

    @property
    def whole(self) -> bool:
        return not self.omitted and not self.shortened

    def numbered_lines(self) -> Iterator[tuple[int | None, str]]:
        """Each line of a condensed log with its number in the source, 0 in the list, or None for a gap's marker."""
        lines = iter(self.text.split("\n"))
        yield from zip(repeat(0, self.listed), lines, strict=False)
        for first, last in sorted((*self.kept, *self.omitted)):
            numbers = range(first, last + 1) if (first, last) in self.kept else (None,)
            yield from zip(numbers, lines, strict=False)


class Priority(IntEnum):
    """Who gets the budget first."""

    INPUT = 0  # what the user handed over: the failure, a diff, a file
    NAMED = 1  # the source that it names
    RULES = 2  # the project's rules and conventions
    SUSPECTS = 3  # the code that may be at fault, which fills what room there is
    BACKGROUND = 4


class Suspect(NamedTuple):
    """A piece of code that may hold the fault."""

    path: str
    first_line: int
    last_line: int
    name: str
    score: float
    reasons: tuple[str, ...]

    def __str__(self) -> str:
        place = f"{self.path}:{self.first_line}-{self.last_line} {self.name}".rstrip()
        return f"{place}: {'; '.join(self.reasons)}" if self.reasons else place


class Part(NamedTuple):
    """One titled piece of a request."""

    title: str
    fit: Callable[[int], Excerpt]  # given tokens, returns at most that many; an empty text drops the part
    priority: Priority = Priority.INPUT
    share: float = 1.0  # the most of the whole budget that it may take
    suspects: tuple[Suspect, ...] = ()  # the likeliest of what it shows, for the user
