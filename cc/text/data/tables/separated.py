"""Finds where a table with separators starts, and splits its rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from cc.text.data.columns import Unsure
from cc.text.data.tables.header import is_header, is_second_header
from cc.text.data.tables.rows import RULE, Table, TableRow, lines_from

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_SAMPLE_CHARS = 64_000
_SAMPLE_ROWS = 200
_TITLE_ROWS = 30
_SWALLOWED_ROWS = 5  # No cell holds so many lines that each look like a row.


def separated_table(text: str) -> Table | None:
    tables = []
    for separator in _SEPARATORS:
        with suppress(Unsure):
            tables.append((_table(text, separator), separator))
    if not tables:
        return None
    # Commas and bars are common inside cells, and tabs and semicolons are not.
    return min(tables, key=lambda one: (not one[0].header, one[0].start, one[1] in ",|", -one[0].width))[0]


def _table(text: str, separator: str) -> Table:
    head = text[:_SAMPLE_CHARS]
    sample = [row for row in islice(_rows(head, separator, 0, 0), _SAMPLE_ROWS) if any(row.cells)][:-1]
    widths = Counter(len(row.cells) for row in sample[len(sample) // 4 :])
    width = max((width for width, count in widths.items() if count > widths.total() / 5), default=0)
    if width < 2:
        raise Unsure("the lines have no cells")
    # If each row ends in a separator, the header may lack it.
    least = width if any(row.cells[width - 1 :] > [""] for row in sample) else width - 1
    first = next((row for row in sample[:_TITLE_ROWS] if len(row.cells) >= least and not _is_title(row)), None)
    if not first or any(first.cells[width:]) or not _is_terse(first.cells):
        raise Unsure("no row begins a table")
    names = (*first.cells, "")[:width]
    below = [row.cells for row in sample if row.start > first.start and len(row.cells) == width]
    below = [cells for cells in below if cells != first.cells]
    if len(below) < 3 or is_second_header(below[0], below[1:]):
        raise Unsure("there are too few rows, or two headers")
    has_header = is_header(names, below)
    if not has_header and re.search(r"(?m)^(?!#|sep=).*\w", head[: first.start]):
        raise Unsure("the lines above may be records")
    is_drawn = any(RULE.fullmatch(line) for _, line in islice(lines_from(head, first.start), 2))
    form, rows = f"a table separated by {_SEPARATORS[separator]}", partial(_rows, text, separator, width)
    return Table(form, text, first.start, width, names if has_header else (), rows, is_drawn)


def _is_title(row: TableRow) -> bool:
    """A spreadsheet fills the line of a title with separators."""
    return row.cells[0].startswith(("# ", "##", "sep=")) or not any(row.cells[1:])


def _is_terse(cells: list[str]) -> bool:
    """A log's lines may each hold a comma too, but its first line has a time in it, or a sentence."""
    return all(len(cell.split()) <= 4 and not re.search(r"\d:\d\d|: |;$", cell) for cell in cells)


def _rows(text: str, separator: str, width: int, start: int) -> Iterator[TableRow]:
    """`width` is 0 while it is not known."""
    end = -1
    for offset, line in lines_from(text, start):
        if offset <= end:
            continue
        end, cells = offset + len(line), line.lstrip("\ufeff").split(separator)
        if '"' in line or ("\\" in line and len(cells) > width > 0):
            end, cells = _quoted_row(text, offset, separator, width, cells) or (end, cells)
        yield TableRow(offset, end, [] if RULE.fullmatch(line) else list(map(str.strip, cells)))


def _quoted_row(text: str, start: int, separator: str, width: int, bare: list[str]) -> tuple[int, list[str]] | None:
    """Its end and its cells. None if its quotes are just text, so that it has the cells `bare`."""
    uneven = None
    for escape in (None, "\\"):
        lines: list[str] = []
        source = _noting(lines_from(text, start), lines)
        try:
            cells = next(csv.reader(source, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=True))
        except csv.Error:
            continue
        found = start + sum(map(len, lines)) + len(lines) - 1, cells
        if not width:
            return found if len(lines) <= _SWALLOWED_ROWS else None
        if len(bare) >= width and _are_rows(lines[1:], separator, width):
            if separator != "\t" and len(lines) <= _SWALLOWED_ROWS:
                raise Unsure("a quote may be stray, or open a cell of several lines")
            return None
        if len(cells) == width:
            return found
        uneven = uneven or found
    is_last = text.find("\n", start) in (-1, len(text) - 1)
    if width and not uneven and (len(bare) != width or is_last):
        raise Unsure("a quote is not closed, or the text is cut")
    return uneven


def _noting(lines: Iterator[tuple[int, str]], taken: list[str]) -> Iterator[str]:
    for _, line in lines:
        taken.append(line)
        yield line.lstrip("\ufeff") + "\n"


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    lines = [line for line in lines if line.strip()]
    return sum(line.count(separator) >= width - 1 for line in lines) > len(lines) / 2
