"""Lays out chosen lines of a source file for a model, each behind its number."""

from collections.abc import Iterable, Sequence

from cc.core.wording import clip

MAX_LINE_CHARS = 400
GAP = "..."


def numbered(lines: Sequence[str], numbers: Iterable[int]) -> str:
    """A gap is marked, unless it hides only blank lines. Numbers count from 1."""
    rows = []
    last = 0
    for number in sorted(numbers):
        if any(map(str.strip, lines[last : number - 1])):
            rows.append(GAP)
        rows.append(numbered_row(lines, number))
        last = number
    if any(map(str.strip, lines[last:])):
        rows.append(GAP)
    return "\n".join(rows)


def numbered_row(lines: Sequence[str], number: int) -> str:
    return f"{number}\t{clip(lines[number - 1], MAX_LINE_CHARS)}"
