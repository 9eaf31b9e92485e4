"""Describes the values of one field, and says which records stand out by them. A figure in doubt is left out."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import accumulate, islice
from typing import NamedTuple

from cc.core.wording import clip
from cc.text.data.columns import JOINT, Column
from cc.text.data.numbers import Numbers, Spread
from cc.text.logs.scan import kinds

MAX_ODDITIES = 60
NAMED_RECORDS = 8
NAME = re.compile(r"(?i)(?:^|[._ ])(name|title|key|path|host|hostname|sku|email|id)$")
_RARE_SHARE = 0.03
_FEW_VALUES = 30
_SHOWN_VALUES = 6
_VALUE_CHARS = 60
_TROUBLE = re.compile(r"(?i)fail|error|crash|backoff|evict|oom|denied|invalid|unhealthy|timeout|false")


class Oddity(NamedTuple):
    weight: float
    reason: str
    records: list[int]  # the first few
    total: int  # of the records that it holds for
    value: str = ""  # as it stands in the text


class Field(NamedTuple):
    column: Column
    description: str
    oddities: list[Oddity]
    is_constant: bool
    is_identifier: bool  # whether a record can be called by it
    total_row: int | None  # the first or last record, if its number is the sum of the others


def field_of(column: Column, records: int, most_values: int, *, is_whole: bool) -> Field:
    """At most about `most_values` different values are counted. Unless it `is_whole`, cells may be astray."""
    values = _Values(column, records, most_values, is_whole)
    oddities = sorted(values.oddities(), key=lambda oddity: -oddity.weight)[:MAX_ODDITIES]
    return Field(column, values.describe(), oddities, len(values.counts) == 1, values.identify(), values.total_row())


def oddity_of(weight: float, reason: str, records: Iterable[int], value: str = "") -> Oddity:
    others = iter(records)
    first = list(islice(others, NAMED_RECORDS))
    total = len(first) + sum(1 for _ in others)
    return Oddity(weight + bool(weight and _TROUBLE.search(reason)) + 1 / total, reason, first, total, value)


def oddities_by_cell(column: Column, reasons: dict[str, tuple[float, str]]) -> Iterator[Oddity]:
    """`reasons` has a weight and a reason for each cell that is to be found."""
    holders: dict[str, list[int]] = {cell: [] for cell in reasons}
    counts: Counter[str] = Counter()
    last: dict[str, int] = {}
    for record, cell in column.cells() if reasons else ():
        if cell in holders and last.get(cell) != record:
            last[cell] = record
            counts[cell] += 1
            if counts[cell] <= NAMED_RECORDS:
                holders[cell].append(record)
    for cell, (weight, reason) in reasons.items():
        found = oddity_of(weight, reason, holders[cell], plain(column, cell) if weight else "")
        yield found._replace(total=counts[cell])


def plain(column: Column, cell: str) -> str:
    """Without the quotes and escapes of JSON."""
    return str(json.loads(cell)) if column.is_json and cell.startswith('"') else cell


class _Values:
    def __init__(self, column: Column, records: int, most_values: int, is_whole: bool) -> None:
        self._column, self._records, self._is_whole = column, records, is_whole
        self._numbers = Numbers(column)
        self._spreads = self._numbers.spreads
        self._is_numeric = bool(self._spreads) and self._spreads[0].size > column.count * 0.9
        self._holders = sum(1 for _ in column.records())
        self.counts: Counter[str] = Counter()  # Each count is exact, also where some values are left out.
        self.are_counted = True
        for text in column.texts():
            cells = text.split(JOINT)
            if len(self.counts) > most_values:
                known = [cell for cell in cells if cell in self.counts]
                self.are_counted, cells = self.are_counted and len(known) == len(cells), known
            self.counts.update(cells)
        self._words = self._count_words(most_values) if self._spreads else self.counts

    def _count_words(self, most_values: int) -> Counter[str]:
        """The cells that are no numbers."""
        words: Counter[str] = Counter()
        if self._spreads[0].size < self._column.count:
            for cell in self._numbers.others():
                if self.are_counted or len(words) < most_values or cell in words:
                    words[cell] += 1
        return words

    def identify(self) -> bool:
        """Some records may share a name. Any other field must differ in each, and be no measurement."""
        different = len(self.counts) / (self._records if self.are_counted else self.counts.total())
        if not self._is_whole or self._column.count > self._holders:
            return False
        if NAME.search(self._column.path):
            return different > 2 / 3 or not self.are_counted
        return different == 1 and not self._spreads

    def describe(self) -> str:
        where = f" (in {self._holders:,})" if self._holders < self._records else ""
        return f"{self._column.path}{where}: {', '.join(self._parts())}"

    def _parts(self) -> list[str]:
        examples = "such as " + " and ".join(map(self._shown, islice(self.counts, 2)))
        if not self._is_whole:
            return [examples]
        if len(self.counts) == 1:
            return [f"always {self._shown(next(iter(self.counts)))}"]
        if len(self.counts) > _SHOWN_VALUES and self._has_range():
            return [self._range(), *self._commonest(self._words)]
        if self.are_counted and len(self.counts) <= max(_FEW_VALUES, self._column.count // 2):
            return self._commonest(self.counts)
        different = f"{'' if self.are_counted else 'over '}{len(self.counts):,} different"
        return [different, _period(self._column) or examples]

    def _commonest(self, counts: Counter[str]) -> list[str]:
        parts = [f"{self._shown(cell)} x{count:,}" for cell, count in counts.most_common(_SHOWN_VALUES)]
        if len(counts) > _SHOWN_VALUES:
            parts.append(f"{len(counts) - _SHOWN_VALUES:,} more values" if self.are_counted else "more values")
        return parts

    def _has_range(self) -> bool:
        """With two readings, both must agree on which cells are the ends."""
        ends = {(spread.lowest[1], spread.highest[1]) for spread in self._spreads}
        return self._is_whole and self._numbers.are_all and len(ends) == 1

    def _range(self) -> str:
        spread = self._spreads[0]
        if len(self._spreads) > 1:
            return f"from {self._shown(spread.lowest[1])} to {self._shown(spread.highest[1])}"
        parts = [f"from {spread.lowest[0]} to {spread.highest[0]}"]
        if self.are_counted:
            parts.append(f"median {_rounded(self._median(spread), 40)}")
        parts.append(f"mean {_rounded(spread.total / spread.size, 6)}")
        notes = ", ".join(filter(None, (self._numbers.unit and f"in {self._numbers.unit}", self._numbers.condition)))
        return ", ".join(parts) + (f" ({notes})" if notes else "")

    def _median(self, spread: Spread) -> Decimal:
        cells = sorted(
            filter(self._numbers.holds, self.counts), key=lambda cell: self._numbers.value(cell, spread.mark)
        )
        ranks = list(accumulate(self.counts[cell] for cell in cells))
        low, high = (cells[bisect_right(ranks, rank)] for rank in ((spread.size - 1) // 2, spread.size // 2))
        return (self._numbers.value(low, spread.mark) + self._numbers.value(high, spread.mark)) / 2

    def total_row(self) -> int | None:
        for spread in self._spreads if self._is_numeric and not self._column.is_json else ():
            for value, cell in (spread.highest, spread.lowest):
                # A total may have been worked out before its parts were rounded.
                is_sum = abs(spread.total - 2 * value) < abs(value) / 1000
                if is_sum and sum(map(bool, spread.sample)) > _SHOWN_VALUES:
                    return next((at for at in (self._records - 1, 0) if self._column.cell_of(at) == cell), None)
        return None

    def oddities(self) -> Iterator[Oddity]:
        column, rare = self._column, max(1, self._records * _RARE_SHARE)
        if self._holders <= rare:
            yield oddity_of(2, f"has {column.path}", column.records(), plain(column, next(iter(self.counts))))
            return
        if 0 < self._records - self._holders <= rare:
            yield oddity_of(2, f"lacks {column.path}", _others(column.records(), self._records))
        reasons = dict(islice(self._repeats(), MAX_ODDITIES))
        # The rarest come first, and among them those that tell of trouble.
        odd = sorted(self._rare_words(rare), key=lambda cell: (not _TROUBLE.search(cell), self._words[cell]))
        reasons |= {cell: (2, f"{column.path} is {self._shown(cell)}") for cell in odd[:MAX_ODDITIES]}
        yield from oddities_by_cell(column, reasons | dict(self._extremes()) | dict(self._late_alarms()))

    def _repeats(self) -> Iterator[tuple[str, tuple[float, str]]]:
        if NAME.search(self._column.path) and len(self.counts) > self.counts.total() * 0.97:
            for cell, count in self.counts.items():
                if count > 1:
                    yield cell, (1, f"{self._column.path} {self._shown(cell)} is repeated")

    def _rare_words(self, rare: float) -> Iterator[str]:
        repeated = sum(count for count in self.counts.values() if count > rare)
        is_category = repeated > self._column.count * 0.9 or len(self.counts) <= min(_FEW_VALUES, self._records // 10)
        for cell, count in self._words.items():
            if count <= rare and (is_category or self._is_numeric or self._is_alarming(cell)):
                yield cell

    def _late_alarms(self) -> Iterator[tuple[str, tuple[float, str]]]:
        """Among the values that were too many to count."""
        late = () if self.are_counted else (cell for _, cell in self._column.cells() if " " in cell)
        for cell in islice((one for one in late if one not in self.counts and self._is_alarming(one)), MAX_ODDITIES):
            yield cell, (2, f"{self._column.path} is {self._shown(cell)}")

    def _extremes(self) -> Iterator[tuple[str, tuple[float, str]]]:
        is_certain = self._has_range() and not self._numbers.condition
        for spread in self._spreads if self._is_numeric else ():
            low, high = spread.sample[len(spread.sample) // 20], spread.sample[-1 - len(spread.sample) // 20]
            for (value, cell), edge, word in ((spread.highest, high, "highest"), (spread.lowest, low, "lowest")):
                is_far = abs(value - edge) > high - low or value < 0 <= low
                if value != edge and (is_far or is_certain):
                    reason = f"{self._column.path} is {self._shown(cell)}" + (f", the {word}" if is_certain else "")
                    yield cell, (2 if is_far else 0, reason)

    def _is_alarming(self, cell: str) -> bool:
        return " " in cell and bool(kinds.classify(plain(self._column, cell)[:200]) & kinds.BAD)

    def _shown(self, cell: str) -> str:
        is_bare = self._column.is_json or re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", cell)
        return clip(cell if is_bare else json.dumps(cell, ensure_ascii=False), _VALUE_CHARS, "...")


def _others(records: Iterator[int], total: int) -> Iterator[int]:
    start = 0
    for record in records:
        yield from range(start, record)
        start = record + 1
    yield from range(start, total)


def _period(column: Column) -> str:
    """The first and last of dates in ISO 8601. Any other form may have the day or the month first."""
    ends: list[tuple[datetime, str]] = []
    for text in column.texts():
        cells = [plain(column, cell) for cell in text.split(JOINT) if cell not in ("", "null")]
        if not all(re.match(r"\d{4}-\d\d-\d\d", cell) for cell in cells):
            return ""
        try:
            moments = [(datetime.fromisoformat(cell), cell) for cell in cells] + ends
            ends = [min(moments), max(moments)] if moments else []
        except (ValueError, TypeError):  # One is no date, or only some have a time zone.
            return ""
    return f'from "{ends[0][1]}" to "{ends[1][1]}"' if ends else ""


def _rounded(number: Decimal, digits: int) -> str:
    """To so many digits, but never into the whole part."""
    places = max(0, digits - 1 - number.adjusted())
    text = f"{number:.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text
