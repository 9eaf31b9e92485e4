"""The cells of a table's secret columns. When it is in doubt whether a table has ended, it goes on."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cc.text.secrets.assignments import is_secret_cell, is_secret_heading
from cc.text.secrets.patterns import Span

_BARS, _GAPS = "[|│┃║]", " {2,}+"
_DELIMITERS = (_BARS, r"\t", ",", ";", _GAPS)
_NAME = r"(?:[^\W\d]|[ .#/()*%?-]){0,60}+\d{0,4}"
_RULE = r"[-─━═=]{3}[-+|:─━═=┼╪╇┤┩╡┘┐╯╮ ]*+$"
_ASIDE = r"\s*+(?:$|#|//|--|<!--)"
_FOOTER = r"\(\d+ rows?\)|\b\d+ rows? in set\b"
# The time stamp of a CI log, or the line number of grep -n, cat -n, nl and bat.
_PREFIX = r"(?:\d{4}-[\d:.T-]{14,30}+Z |[\w./-]{1,200}+:\d{1,9}:| *+\d{1,9}(?:\t|:| +│ ))"
_LINES_AFTER_END = 100  # in a row that are no rows, blank lines, comments or parts of a cell

Cell = tuple[int, int]  # where it starts and ends in its line


class _Column(NamedTuple):
    heading: str
    number: int
    width: int  # how many cells its table has
    place: Cell


class TableReader:
    """Follows the tables of one text. `headings` are the starts of the lines that may be a row of headings."""

    def __init__(self, text: str, headings: Iterable[int]) -> None:
        self._text = text
        self._headings = dict.fromkeys(headings)
        self._columns: dict[_Column, str] = {}  # of the open table, each with its line of headings
        self._delimiter = ""
        self._margin = ""  # the pattern of what stands before each of its lines
        self._is_spaced = False  # whether a space follows each delimiter
        self._other_lines = 0  # since the last row
        self._after_gap = False
        self._in_cell = False  # of many lines

    def cells(self) -> Iterator[tuple[str, int, int]]:
        """The heading, start and end of each cell that may be in a secret column."""
        position = 0
        for start in self._headings:
            position = max(position, start)
            while position < len(self._text) and (self._columns or position == start):
                line = self._line(position)
                if not (position in self._headings and self._open(line.rstrip("\r"), is_first=position == 0)):
                    row = _without(self._margin, line)
                    offset = position + len(line) - len(row)
                    for heading, (first, last) in self._read(row.rstrip("\r"), position):
                        yield heading, offset + first, offset + last
                position += len(line) + 1

    def still_open(self) -> str:
        """Once the cells are read: the lines that make a reader of the following text go on with this table."""
        lines = [*dict.fromkeys(self._columns.values())]
        if lines and self._in_cell:
            lines.append("| open" if self._delimiter == _BARS else '"')
        return "".join(f"{line}\n" for line in lines)

    def _line(self, start: int) -> str:
        end = self._text.find("\n", start)
        return self._text[start:] if end < 0 else self._text[start:end]

    def _read(self, line: str, start: int) -> list[tuple[str, Cell]]:
        if not self._columns:
            return []
        cells = split_cells(line, self._delimiter)
        found = self._secret_cells(line, cells)
        if self._delimiter == _BARS:
            self._in_cell = (self._in_cell or line.startswith("| ")) and not line.rstrip().endswith("|")
        elif line.count('"') % 2 and self._delimiter != _GAPS:
            self._in_cell = not self._in_cell
        if self._after_gap and self._begins_other_table(line, cells, start):
            self._columns = {}
            return []
        if found:
            self._other_lines, self._after_gap = 0, False
        elif not re.search(_RULE, line[-40:]):
            self._after_gap = True
            if not (self._in_cell or re.match(_ASIDE, line)):
                self._other_lines += 1
            if self._other_lines > _LINES_AFTER_END or (self._delimiter == _BARS and re.search(_FOOTER, line)):
                self._columns = {}
        return found

    def _open(self, whole: str, *, is_first: bool) -> bool:
        """Whether the line begins a table. Where it may be a row too, the earlier columns stay."""
        margin = _margin_of(whole)
        line = _without(margin, whole)
        delimiter = next((sign for sign in _DELIMITERS if re.search(sign, line.strip())), None)
        if not delimiter:
            return False
        cells = split_cells(line, delimiter)
        names = [line[first:last] for first, last in cells]
        # The first cell may be a log's prefix, but one heading alone makes no table.
        plain = [bool(re.fullmatch(_NAME, name)) for name in names]
        if not all(plain[1:]) or sum(plain) < 2:
            return False
        # A list in source code is indented and ends in its comma, or has spaces after them.
        is_spaced = delimiter in ",;" and f"{delimiter} " in line
        is_list = delimiter in ",;" and not names[-1] and (line[0].isspace() or sum(map(bool, names)) < 2)
        if is_list or (is_spaced and not (is_first and not re.search(r"[(#]|^\s|^from |^import ", line))):
            return False
        columns = {
            _Column(name, number, len(names), cells[number]): whole
            for number, name in enumerate(names)
            if is_secret_heading(name)
        }
        if not columns:
            return False
        may_be_row = not self._after_gap or any(column.width == len(names) for column in self._columns)
        if self._columns and may_be_row and delimiter == self._delimiter:
            known = {(column.number, column.width) for column in self._columns}
            self._columns |= {column: whole for column in columns if (column.number, column.width) not in known}
            return False
        if self._columns and delimiter != self._delimiter and self._width(whole) > 1:
            return False
        self._columns, self._delimiter, self._is_spaced, self._margin = columns, delimiter, is_spaced, margin
        self._other_lines, self._after_gap, self._in_cell = 0, False, False
        return True

    def _secret_cells(self, line: str, cells: list[Cell]) -> list[tuple[str, Cell]]:
        """Nothing if the line is no row."""
        if self._delimiter == _GAPS:
            return [(column.heading, cell) for column in self._columns for cell in self._aligned(column, line, cells)]
        is_prose = self._delimiter in ",;" and not self._is_spaced and not re.search(f"{self._delimiter}(?! )", line)
        if len(cells) < 2:
            return []
        found = []
        for column in self._columns:
            if len(cells) == column.width and not (is_prose and self._after_gap and line.count(" ") >= len(cells)):
                found.append((column.heading, cells[column.number]))
            elif not is_prose:
                # Cells are missing or added, before the column or after it.
                low, high = sorted((column.number, column.number + len(cells) - column.width))
                near = cells[max(low, 0) : high + 1]
                found += ((column.heading, cell) for cell in near if _is_one_value(line, cell))
        return found

    def _aligned(self, column: _Column, line: str, cells: list[Cell]) -> list[Cell]:
        """An empty cell leaves no trace, and a long one leaves a single space."""
        if len(cells) == column.width and not self._other_lines:
            return [cells[column.number]]
        below = [cell for cell in cells if cell[0] == column.place[0] or cell[1] == column.place[1]]
        if below and len(cells) > 1:
            return below
        words = [word.span() for word in re.finditer(r"\S+", line)]
        if len(words) == column.width and not self._other_lines and words[column.number][0] >= column.place[0]:
            return [words[column.number]]
        return []

    def _begins_other_table(self, line: str, cells: list[Cell], start: int) -> bool:
        """Plain names, above a rule and a row, or above a row of a width that the open table does not have."""
        names = [line[first:last] for first, last in cells]
        if sum(map(bool, names)) < 2 or not all(re.fullmatch(_NAME, name) for name in names):
            return False
        start += len(self._line(start)) + 1
        below = self._line(start)
        if re.search(_RULE, below.rstrip()[-40:]):
            return self._width(self._line(start + len(below) + 1)) == len(cells)
        is_wider = all(len(cells) > column.width for column in self._columns)
        return is_wider and all(names) and self._width(below) == len(cells)

    def _width(self, line: str) -> int:
        return len(split_cells(_without(self._margin, line), self._delimiter))


def column_secrets(text: str, lines: list[tuple[int, int]]) -> Iterator[Span]:
    """`lines` are those that may be a row of headings."""
    for heading, start, end in TableReader(text, (start for start, _ in lines)).cells():
        if is_secret_cell(heading, text[start:end]):
            yield Span(start, end, "secret")


def opens_table(line: str) -> bool:
    """Whether the line can be a row of headings with a secret one among them."""
    reader = TableReader(line, [0])
    return not list(reader.cells()) and bool(reader.still_open())


def _margin_of(headings: str) -> str:
    """Line numbers and the signs of a diff are no part of a table."""
    margin = _PREFIX if re.match(_PREFIX, headings) else ""
    return margin + "[-+ ]?" if re.match(rf'{margin}[-+][\w"]', headings) else margin


def _without(margin: str, line: str) -> str:
    found = re.match(margin, line) if margin else None
    return line[found.end() :] if found else line


def _is_one_value(line: str, cell: Cell) -> bool:
    return " " not in line[cell[0] : cell[1]] or line[cell[0] - 1 : cell[0]] == '"'


def split_cells(line: str, delimiter: str) -> list[Cell]:
    """Without their padding and quotes. A quote counts only if it opens a cell, and closes at the cell's end."""
    line = line.rstrip(" \r")
    quoted = rf'(?<![^\s,;|])"(?:[^"]|"")*+"(?= *+$| *+{delimiter}|{delimiter})'
    signs = [sign.span() for sign in re.finditer(f"{quoted}|({delimiter})", line) if sign[1]]
    cells = []
    for (_, first), (last, _) in zip([(0, 0), *signs], [*signs, (len(line), 0)], strict=True):
        cell = line[first:last].lstrip(" \xa0\ufeff\"'`")
        cells.append((last - len(cell), last - len(cell) + len(cell.rstrip(" \xa0\"'`"))))
    return cells
