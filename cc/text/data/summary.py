"""Writes the description of a set of records, within a budget."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import localcontext
from itertools import islice

from cc.base.languages import language_of
from cc.core.excerpt import Excerpt
from cc.core.wording import clip
from cc.text.data.columns import JOINT, LEAST_RECORDS, MAX_FIELDS, Records, Unsure
from cc.text.data.fields import MAX_ODDITIES, NAME, Field, Oddity, field_of, oddities_by_cell, oddity_of, plain
from cc.text.data.json_reader import is_json_log, read_json
from cc.text.data.redacted import redacted_json, redacted_lines
from cc.text.data.tables import may_be_table, read_table
from cc.text.logs.rank.question import relevant_words
from cc.text.secrets.redactor import Redactor
from cc.text.spool.long_lines import cut_middle
from cc.text.spool.spool import Spool
from cc.text.tokens import measure

MAX_BYTES = 50_000_000
_HEAD_BYTES = 64_000
_JSON = re.compile(r'\s*(?:\[\s*(?:["{\[]|(?:-?[\d.]+(?:[eE][-+]?\d+)?|true|false|null|NaN)\s*,)|\{\s*")')
_LEAST_COUNTED_VALUES = 10_000
_CHARS_PER_COUNTED_VALUE = 400  # To count a value takes some hundred bytes.
_DIGITS = 200  # enough to add up the longest numbers that are read
_NAME_ORDER = ("name", "key", "title", "hostname", "host", "path", "sku", "id", "email")
_FIELDS_SHARE = 0.35
_REASONS_SHARE = 0.2
_EXAMPLES = 3
_AROUND_CHARS = 400


def may_be_data(spool: Spool) -> bool:
    """By its name, its size and its beginning. The rest need not have arrived."""

    def judge() -> bool:
        if language_of(spool.name).kind in ("code", "prose") or spool.name.lower().endswith(".log"):
            return False
        head = _head(spool)
        return not is_json_log(head) if _JSON.match(head) else may_be_table(head)

    return spool.size <= MAX_BYTES and spool.derived(may_be_data, judge)


def data_in(spool: Spool, redactor: Redactor) -> "DataSummary | None":
    """None unless the input is data that can be read in one way only, and is small enough to be held in memory."""

    def read() -> DataSummary | None:
        if not may_be_data(spool) or _is_redrawn(spool):
            return None
        # Redacted first, since a value may be known for a secret only by its column or its neighbour.
        if _JSON.match(_head(spool)):
            text = redacted_json(spool, redactor)
        elif any(block.giant for block in spool.store.blocks):
            return None
        else:
            text = redacted_lines(spool, redactor)
        try:
            return DataSummary(*_read(text), spool.line_count)
        except (ValueError, RecursionError):
            return None

    return spool.derived((DataSummary, redactor), read)


def _is_redrawn(spool: Spool) -> bool:
    """Cleaning drops what stands before a lone CR or a backspace, as a terminal does. In data, that is a part of it."""
    parts = (spool.store.read(start, start + _HEAD_BYTES + 1) for start in range(0, spool.size, _HEAD_BYTES))
    return any(b"\b" in part or re.search(rb"\r[^\r\n]", part) for part in parts)


def _head(spool: Spool) -> str:
    return spool.store.text(0, min(spool.size, _HEAD_BYTES))


def _read(text: str, total_row: int | None = None) -> tuple[Records, list[Field]]:
    records = read_json(text) if _JSON.match(text) else read_table(text, total_row)
    if records.total < LEAST_RECORDS:
        raise Unsure("there are too few records to count")
    most_values = max(_LEAST_COUNTED_VALUES, len(text) // _CHARS_PER_COUNTED_VALUE)
    with localcontext(prec=_DIGITS):
        fields = [field_of(one, records.total, most_values, is_whole=not records.uneven) for one in records.columns]
    found = next((field.total_row for field in fields if field.total_row is not None), None)
    if found is None or total_row is not None:
        if records.holds_total:
            raise Unsure("a row is called a total, but is not the sum of the others")
        return records, fields
    del records, fields
    return _read(text, found)


class DataSummary:
    def __init__(self, records: Records, fields: Sequence[Field], lines: int) -> None:
        self._records, self._fields, self._lines, self._total = records, fields, lines, records.total
        self._naming = min((one for one in fields if one.is_identifier), key=_preference_as_name, default=None)
        found = [oddity for field in fields for oddity in field.oddities]
        if records.uneven:
            found.append(oddity_of(4, "has too many or too few cells", records.uneven))
        self._oddities = sorted(found, key=lambda oddity: -oddity.weight)[:MAX_ODDITIES]

    def odd_words(self) -> tuple[str, ...]:
        """By these, the oddest records can be found among the input's own lines."""
        odd = [oddity for oddity in self._oddities if oddity.weight >= 2][:8]
        words = (word for one in odd for word in (one.value, self._own_name(one.records[0])))
        return tuple(dict.fromkeys(word.lower() for word in words if len(word) > 2))[:8]

    def fit(self, question: str, chars: int | None, tokens: int | None) -> Excerpt:
        oddities = [*self._asked_about(question), *self._oddities]
        room = min(filter(None, (chars, tokens and tokens * 3)), default=0)
        while (text := self._text(oddities, room)) and tokens is not None and measure(text, tokens) > tokens:
            room = int(room * 0.85)
        return Excerpt(text, (), ((1, self._lines),), self._lines, records=self._total)

    def _asked_about(self, question: str) -> Iterator[Oddity]:
        words = set(relevant_words(question))
        if not words:
            return
        for column in self._records.columns:
            texts = (text for text in column.texts() if any(word in text.lower() for word in words))
            cells = (cell for text in texts for cell in text.split(JOINT) if cell.strip('"').lower() in words)
            reasons = {cell: (9.0, f"{column.path} is {plain(column, cell)}") for cell in cells}
            found = (one for one in oddities_by_cell(column, reasons) if one.total < self._total / 2)
            yield from islice(found, MAX_ODDITIES)

    def _text(self, oddities: Sequence[Oddity], room: int) -> str:
        records = self._records
        head = [f"[A summary of {self._total:,} records in {records.form}.]"]
        if records.around:
            head.append(f"Around them: {cut_middle(records.around, min(_AROUND_CHARS, room // 10))}")
        varying_first = sorted(self._fields, key=lambda field: field.is_constant)
        title = "Fields:" if len(self._fields) < MAX_FIELDS else f"The first {MAX_FIELDS} fields:"
        fields = _section(title, (field.description for field in varying_first), int(room * _FIELDS_SHARE))
        reasons = _section("Rare or extreme:", map(self._reason, oddities), int(room * _REASONS_SHARE))
        text = "".join(f"{line}\n" for line in (*head, *fields, *reasons))
        # One for each reason comes before a second for any. Ordinary ones come last, to compare with.
        odd = (one.records[turn] for turn in range(_EXAMPLES) for one in oddities if turn < len(one.records))
        shown = (self._record(at, (room - len(text)) * 3 // 4) for at in dict.fromkeys((*odd, 0, self._total - 1)))
        whole = _section(f"Those records, and the first and last: {records.header}".strip(), shown, room - len(text))
        return text + "".join(f"{line}\n" for line in whole) if len(text) <= room else ""

    def _reason(self, oddity: Oddity) -> str:
        """A name stands in quotes, and the first has its field before it, so that none is taken for a figure."""
        label = f"{self._naming.column.path} " if self._naming else ""
        places = []
        for at in oddity.records:
            if name := self._own_name(at):
                places.append(f"{at + 1} ({label}{json.dumps(clip(name, 80, '...'), ensure_ascii=False)})")
                label = ""
            else:
                places.append(str(at + 1))
        others = oddity.total - len(oddity.records)
        noun = "record" if oddity.total == 1 else "records"
        return f"{oddity.reason}, in {noun} {', '.join(places)}" + (f" and {others:,} more" if others else "")

    def _own_name(self, at: int) -> str:
        return plain(self._naming.column, self._naming.column.cell_of(at) or "") if self._naming else ""

    def _record(self, at: int, limit: int) -> str:
        return f"record {at + 1}: {cut_middle(self._records.written(at), limit)}"


def _preference_as_name(field: Field) -> tuple[int, int]:
    match = NAME.search(field.column.path)
    return _NAME_ORDER.index(match[1].lower()) if match else len(_NAME_ORDER), field.column.path.count(".")


def _section(title: str, lines: Iterable[str], room: int) -> list[str]:
    """As many as fit, and the count of the others."""
    kept, left_out = [], 0
    room -= len(title) + len("\n[99,999 more]\n")
    for line in lines:
        if len(line) + 1 > room:
            left_out += 1
        else:
            kept.append(line)
            room -= len(line) + 1
    if not kept:
        return []
    if left_out:
        kept.append(f"[{left_out:,} more]")
    return [title, *kept]
