"""Tells a row of names from a record, by how it differs from the rows below it."""

import re
from collections.abc import Iterable, Sequence

from cc.text.data.columns import Unsure

_MISSING = re.compile(r"(?i)[\W_]*(?:n/?a|nan|null|nil|none|inf|infinity|unknown|n)?\W*")
_USUAL_NAME = re.compile(r"(?i)(?:.*[ _])?(?:name|id|key|title|email|type|status|description|user|path|url)")
_YEAR = re.compile(r"(?:19|20)\d\d")

Rows = Sequence[Sequence[str]]


def is_header(first: Sequence[str], below: Rows) -> bool:
    """Raises `Unsure` if the signs disagree, or there are none."""
    columns = list(zip(first, zip(*below, strict=True), strict=True))
    recurs = any(_is_word(cell) and cell in column for cell, column in columns)
    if names_numbers(first, below):
        if recurs:
            raise Unsure("the first row is like a record and like a header")
        return True
    if recurs:
        return False
    numbered = [(cell, column) for cell, column in columns if _has_digit(cell)]
    if not numbered:
        if any(
            _USUAL_NAME.fullmatch(cell) or (cell and len(set(column)) < len(column) / 5) for cell, column in columns
        ):
            return True
    elif all(_fits(cell, column) for cell, column in numbered) and not _counts_up([cell for cell, _ in numbered]):
        return False
    raise Unsure("the first row may be a header")


def names_numbers(row: Sequence[str], others: Rows) -> bool:
    """Whether the row has a word in a column where the others have figures."""
    for cell, column in zip(row, zip(*others, strict=True), strict=False):
        if not _is_word(cell) or not _has_figures(column):
            continue
        if not _has_digit(cell) or (cell[0].isalpha() and not any(map(_is_word, column))):
            return True
    return False


def is_second_header(row: Sequence[str], others: Rows) -> bool:
    """As a row of units is. Where the others have figures, it has words or signs, and never a figure."""
    beside_figures = [
        cell for cell, column in zip(row, zip(*others, strict=True), strict=False) if _has_figures(column)
    ]
    if any(cell[:1].isdigit() or (_has_digit(cell) and not _is_word(cell)) for cell in beside_figures):
        return False
    return names_numbers(row, others) or any(re.fullmatch(r"[(\[]?[%$€£][)\]]?", cell) for cell in beside_figures)


def is_like(cell: str, column: Iterable[str]) -> bool:
    """Whether a cell of the column has the same runs of letters, digits and signs."""
    return _outline(cell) in map(_outline, column)


def _has_figures(column: Sequence[str]) -> bool:
    filled = [cell for cell in column if not _MISSING.fullmatch(cell)]
    return bool(filled) and all(map(_has_digit, filled))


def _fits(cell: str, column: Sequence[str]) -> bool:
    if _YEAR.fullmatch(cell):
        return all(_YEAR.fullmatch(one) for one in column if one)
    return is_like(cell, column)


def _counts_up(cells: Sequence[str]) -> bool:
    """Columns that have no names are often numbered."""
    return len(cells) > 1 and any(cells == [str(first + at) for at in range(len(cells))] for first in (0, 1))


def _outline(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell.lstrip("-")))


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not _MISSING.fullmatch(cell)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
