"""Tells the records of a table from its other lines: repeated headers, comments, totals and footers."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from cc.text.data.columns import BATCH_CELLS, MAX_FIELDS, Column, Records, Unsure
from cc.text.data.tables.header import is_like, is_second_header
from cc.text.data.tables.rows import STATED_COUNT, Table, TableRow
from cc.text.logs.scan import kinds

_TOTAL = re.compile(r"(?i)\W*(?:grand |sub-? ?)?(?:totals?|sum|count|average|mean)\W*")
_SUM = re.compile(r"(?i)total|sum")
_SUBTOTAL = re.compile(r"(?i)\b(?:sub)?total\b")
_MAX_FOOTER_ROWS = 10
_MAX_AROUND_ROWS = 20
_RARE_SHARE = 0.03
_COMPARED_ROWS = 20


def records_of(table: Table, total_row: int | None) -> Records:
    body, starts = _Body(table, total_row), array("I")
    columns = [Column(name) for name in _names(table)[:MAX_FIELDS]]
    rows = body.records()
    while batch := list(islice(rows, BATCH_CELLS // table.width + 1)):
        numbers = range(len(starts), len(starts) + len(batch))
        starts.extend(row.start for row in batch)
        by_column = zip_longest(*(row.cells for row in batch), fillvalue="")
        for column in columns:
            column.extend(numbers, next(by_column, [""] * len(batch)))

    def written(start: int) -> str:
        return table.text[start : next(table.rows(start)).end]

    # A separator at the start or the end of each line makes no column.
    names = table.header or [""] * table.width
    kept = [one for one, name in zip(columns, names, strict=False) if name or any(cell for _, cell in one.cells())]
    around = [*table.text[: table.start].split("\n"), *(written(row.start) for row in (*body.aside, *body.footer))]
    if any(kinds.classify(line[:200]) & kinds.BAD for line in around):
        raise Unsure("it is the log of a failure, with a table in it")
    return Records(
        table.form,
        len(starts),
        kept,
        lambda record: written(starts[record]),
        header=written(table.start) if table.header else "",
        around=" / ".join(line for line in around if re.search(r"\w", line)),
        uneven=body.uneven(),
        holds_total=body.admitted_total,
    )


def _names(table: Table) -> list[str]:
    names = table.header or [""] * table.width
    return [
        name if name and name not in names[:at] else f"column {at + 1} ({name})".removesuffix(" ()")
        for at, name in enumerate(names[:MAX_FIELDS])
    ]


class _Body:
    def __init__(self, table: Table, total_row: int | None) -> None:
        self._table, self._total_row = table, total_row
        self._header = _trimmed(table.header)
        self.aside: list[TableRow] = []
        self.footer: list[TableRow] = []
        self.admitted_total = False
        self._count = 0
        self._follows_subtotal = False
        self._first: list[Sequence[str]] = []  # some full records, to compare others with
        self._short, self._long = array("I"), array("I")
        self._gaps = self._last_gap = 0  # how many records follow a blank line, and the last that does
        self._piece_separators = 0  # in the short rows since the last full one

    def records(self) -> Iterator[TableRow]:
        """Raises `Unsure` as soon as their number is in doubt."""
        follows_gap = False
        for row in islice(self._table.rows(self._table.start), bool(self._header), None):
            if any(row.cells) and self._is_record(row, follows_gap):
                self._admit(row, follows_gap)
                yield row
            follows_gap = not any(row.cells) and self._count > 0
        self._check_ending()

    def uneven(self) -> Sequence[int]:
        """Many short rows are a writer's habit of leaving out empty cells at the end. A few may lack any cell."""
        is_habit = len(self._short) > self._count * _RARE_SHARE
        return sorted((*self._long, *(() if is_habit else self._short)))

    def _is_record(self, row: TableRow, follows_gap: bool) -> bool:
        cells, width = row.cells, self._table.width
        if self._header and cells[0] == self._header[0] and _trimmed(cells) == self._header:
            return False
        if cells[0].startswith("#") and len(cells) != width and not cells[0][1:2].isalnum():
            if len(self.aside) < _MAX_AROUND_ROWS:
                self.aside.append(row)
            return False
        if self._count == self._total_row:
            self._total_row = None
            self.aside.append(row)
            return False
        label = next(filter(None, cells))
        # A full row may be a record with that name. Its numbers will tell.
        if _SUM.fullmatch(label) and len(cells) == width and all(cells):
            self.admitted_total = True
            return True
        is_note = len(cells) == 1 or (len(cells) < width and not self._short and (follows_gap or bool(self.footer)))
        if is_note or _TOTAL.fullmatch(label) or STATED_COUNT.match(label):
            self.footer.append(row)
            if len(self.footer) > _MAX_FOOTER_ROWS:
                raise Unsure("much follows the table")
            return False
        return True

    def _admit(self, row: TableRow, follows_gap: bool) -> None:
        cells, width = row.cells, self._table.width
        if self.footer or self._follows_subtotal or self._may_be_no_record(cells, follows_gap):
            raise Unsure("a line among the records may be none")
        self._follows_subtotal = "" in cells and any(map(_SUBTOTAL.search, cells))
        self._piece_separators = self._piece_separators + len(cells) - 1 if len(cells) < width else 0
        if self._piece_separators == width - 1:
            raise Unsure("a row may be broken into lines")
        if len(cells) < width and len(cells) != len(self._header):
            self._short.append(self._count)
        elif any(cells[width:]):
            self._long.append(self._count)
        elif len(cells) == width and len(self._first) < _COMPARED_ROWS:
            self._first.append(cells)
        if follows_gap:
            self._gaps, self._last_gap = self._gaps + 1, self._count
        self._count += 1

    def _may_be_no_record(self, cells: list[str], follows_gap: bool) -> bool:
        """It may be a comment, the rest of a wrapped row, a caption, or the header of another table."""
        if cells[0].startswith("# "):
            return True
        if self._table.is_for_reading and not any(cells[: 2 if self._header[:1] == [""] else 1]):
            return True
        if not any(cells[1:]) and self._first and not is_like(cells[0], (row[0] for row in self._first)):
            return True
        if not follows_gap and cells[0] not in self._header:
            return False
        return len(set(filter(None, cells)).intersection(self._header)) > 1 or is_second_header(cells, self._first)

    def _check_ending(self) -> None:
        stated = (STATED_COUNT.match(" ".join(row.cells)) for row in self.footer)
        if any(int(found[1].replace(",", "")) != self._count for found in stated if found):
            raise Unsure("the table gives another count")
        uneven = self.uneven()
        if len(self._long) > self._count * _RARE_SHARE or self._count - 1 in uneven:
            raise Unsure("the rows are uneven, or the last is cut")
        if self._gaps == 1 and self._count - self._last_gap <= _MAX_FOOTER_ROWS:
            raise Unsure("the last rows stand apart")


def _trimmed(cells: Sequence[str]) -> list[str]:
    kept = list(cells)
    while kept and not kept[-1]:
        kept.pop()
    return kept
