"""Reads the numbers of a column in the notation that fits all of them, and measures them without rounding."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from cc.text.data.columns import JOINT, Column

_MAX_SHAPES = 2000
_MAX_CHARS = 80
_SAMPLE = 2000
_TO_NINES = str.maketrans("012345678", "9" * 9)
_LEADING_ZERO = re.compile(r"0(?<![\d.,'’ \xa0\u202feE]0)(?<![eE][-+]0)(?=\d|[.,]\d)")
_SPACES = " \xa0\u202f'’"
_CURRENCY = "[$€£¥₹]"
# In a shape, each digit is a 9 but for a leading zero, which is a "\1".
_SHAPE = re.compile(
    rf'(?P<quote>"?)(?P<bracket>\()?(?P<sign>[-+−])?(?P<before>{_CURRENCY}?) ?(?(sign)|(?P<inner>-)?)'
    rf"(?P<digits>[\x019.,](?:[9.,{_SPACES}]*9)?)(?P<exponent>[eE][-+]?9{{1,3}})?(?P<behind>-)?"
    rf"(?:[ \xa0]?(?P<after>{_CURRENCY}|%))?(?(bracket)\))(?P=quote)"
)
_DIGITS = {
    ".": re.compile(rf"(?:9*|\x01|9{{1,3}}(?:[,{_SPACES}]999)+|9{{1,2}}(?:,99)+,999)(?:\.9+)?"),
    ",": re.compile(rf"(?:9*|\x01|9{{1,3}}(?:[.{_SPACES}]999)+)(?:,9+)?"),
}
_MAY_BE_NUMBER = re.compile(r"(?i)\d|[∞¼½¾]|^\W*inf(?:inity)?\W*$")
_VERSION_NAME = re.compile(r"(?i)version|release|\bver\b")


class Spread(NamedTuple):
    """Of the numbers in a column, read with one decimal mark."""

    mark: str
    size: int
    lowest: tuple[Decimal, str]  # the number, and its cell
    highest: tuple[Decimal, str]
    total: Decimal
    sample: list[Decimal]  # in order


class Numbers:
    def __init__(self, column: Column) -> None:
        self._column = column
        shapes = _shapes(column)
        found = {shape: match for shape in shapes if len(shape) < _MAX_CHARS and (match := _number_shape(shape))}
        # The numbers of JSON have one notation, whatever the strings beside them hold.
        is_typed = column.is_json and any(not match["quote"] for match in found.values())
        fitting = {mark: [one for one in found if _DIGITS[mark].fullmatch(found[one]["digits"])] for mark in _DIGITS}
        counts = {mark: sum(shapes[one] for one in fitting[mark]) for mark in ("." if is_typed else _DIGITS)}
        marks = [mark for mark in counts if counts[mark] == max(counts.values()) > 0]
        self._shapes = {one: found[one] for mark in marks for one in fitting[mark]}
        self._shapes = {one: match for one, match in self._shapes.items() if all(one in fitting[m] for m in marks)}
        digits = {match["digits"] for match in self._shapes.values()}
        self.condition = ""
        if not any("." in one or "," in one for one in digits):
            marks = marks[:1]
        elif len(marks) == 2 and "999" in digits and not any("." in one for one in digits):
            marks, self.condition = ["."], "if commas separate thousands"
        units = {(one["quote"], one["before"] + (one["after"] or "")) for one in self._shapes.values()}
        self.unit = min(units)[1] if units else ""
        has_others = any(_MAY_BE_NUMBER.search(shape) for shape in shapes.keys() - self._shapes.keys())
        # Whether every cell that may be a number is one of these, and all are of one kind.
        self.are_all = len(units) == 1 and not has_others and (is_typed or not _may_be_versions(column, digits))
        self.spreads = [self._spread(mark) for mark in marks if self._shapes]

    def holds(self, cell: str) -> bool:
        return _shape(cell) in self._shapes

    def others(self) -> Iterator[str]:
        """The cells that are not among these numbers."""
        return (
            cell for text in self._column.texts() for cell, shape in _with_shapes(text) if shape not in self._shapes
        )

    def value(self, cell: str, mark: str) -> Decimal:
        return self._value(cell, _shape(cell), mark)

    def _value(self, cell: str, shape: str, mark: str) -> Decimal:
        match = self._shapes[shape]
        digits = re.sub(rf"[^\d{mark}]", "", cell[slice(*match.span("digits"))]).replace(",", ".")
        exponent = cell[slice(*match.span("exponent"))]
        is_negative = match["bracket"] or match["inner"] or match["behind"] or match["sign"] in ("-", "−")
        return Decimal(f"{'-' if is_negative else ''}{digits}{exponent}")

    def _batches(self, mark: str) -> Iterator[list[tuple[Decimal, str]]]:
        plain = {shape for shape in self._shapes if re.fullmatch(r"-?[\x019]9*(?:\.9+)?", shape) and mark == "."}
        for text in self._column.texts():
            yield [
                (Decimal(cell) if shape in plain else self._value(cell, shape, mark), cell)
                for cell, shape in _with_shapes(text)
                if shape in self._shapes
            ]

    def _spread(self, mark: str) -> Spread:
        size, total, step = 0, Decimal(0), self._column.count // _SAMPLE + 1
        ends: list[tuple[Decimal, str]] = []
        sample: list[Decimal] = []
        for batch in filter(None, self._batches(mark)):
            values = [value for value, _ in batch]
            size, total, ends = size + len(batch), total + sum(values), [min(batch + ends), max(batch + ends)]
            sample += values[::step]
        return Spread(mark, size, ends[0], ends[1], total, sorted(sample))


def _shape(text: str) -> str:
    return _LEADING_ZERO.sub("\1", text).translate(_TO_NINES)


def _with_shapes(text: str) -> Iterator[tuple[str, str]]:
    return zip(text.split(JOINT), _shape(text).split(JOINT), strict=True)


def _shapes(column: Column) -> Counter[str]:
    """None at all for a column of free text."""
    shapes: Counter[str] = Counter()
    for text in column.texts():
        shapes.update(_shape(text).split(JOINT))
        if len(shapes) > _MAX_SHAPES:
            return Counter()
    return shapes


def _number_shape(shape: str) -> re.Match[str] | None:
    match = _SHAPE.fullmatch(shape)
    return match if match and "9" in match["digits"] else None


def _may_be_versions(column: Column, digits: Collection[str]) -> bool:
    """3.10 comes after 3.9. Decimals of varied length do not end in a zero, or else some begin with one."""

    def has(pattern: str) -> bool:
        return any(re.search(pattern, text) for text in column.texts())

    places = {len(one.partition(".")[2]) for one in digits} - {0}
    if places and _VERSION_NAME.search(column.path):
        return True
    return 1 in places and has(r"\.\d+0(?!\d)") and not has(r"\.0\d")
