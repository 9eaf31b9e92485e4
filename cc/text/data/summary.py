"""Writes the description of a set of records, within a budget."""

import json
from collections.abc import Iterable, Iterator, Sequence

from cc.base.languages import language_of
from cc.core.excerpt import Excerpt
from cc.core.wording import first_names
from cc.text.data.fields import MAX_FIELDS, Oddity, fields_of, names_of
from cc.text.data.records import Records, find_records, may_be_data
from cc.text.logs.rank.question import relevant_words
from cc.text.secrets.redactor import Redactor
from cc.text.spool.long_lines import cut_middle
from cc.text.spool.spool import Spool
from cc.text.tokens import measure

MAX_BYTES = 50_000_000
_HEAD_BYTES = 16_000
_FIELDS_SHARE = 0.35
_REASONS_SHARE = 0.2
_MAX_ODDITIES = 60
_EXAMPLES = 3
_REST_CHARS = 400


def data_in(spool: Spool, redactor: Redactor) -> "DataSummary | None":
    """None unless the input is data, and small enough to be held in memory."""

    def read() -> DataSummary | None:
        is_text = language_of(spool.name).kind in ("code", "prose") or spool.name.lower().endswith(".log")
        if is_text or spool.size > MAX_BYTES:
            return None
        # Redacted first, since a value may be known for a secret only by its column or its neighbour.
        found = may_be_data(spool.store.text(0, _HEAD_BYTES)) and find_records(spool.text(redactor))
        try:
            return DataSummary(found, spool.line_count) if found else None
        except (RecursionError, OverflowError):
            return None

    return spool.derived((DataSummary, redactor), read)


class DataSummary:
    def __init__(self, records: Records, lines: int) -> None:
        self._records, self._lines, self._total = records, lines, len(records.items)
        self._fields = fields_of(records.items)
        self._names = names_of(self._fields, self._total)
        found = (oddity for field in self._fields for oddity in field.oddities(self._total))
        self._oddities = sorted(found, key=lambda oddity: -oddity.weight)[:_MAX_ODDITIES]

    def odd_words(self) -> tuple[str, ...]:
        """By these, the oddest records can be found among the input's own lines."""
        odd = [oddity for oddity in self._oddities if oddity.weight >= 2][:8]
        words = (word for one in odd for word in (one.value, self._names.get(one.records[0], "")))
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
        for field in self._fields:
            for value, records in field.holders.items():
                if str(value).lower() in words and len(records) < self._total / 2:
                    yield Oddity(9, f"{field.path} is {value}", records)

    def _text(self, oddities: Sequence[Oddity], room: int) -> str:
        records = self._records
        head = [f"[A summary of {self._total:,} records in {records.form}.]"]
        if records.rest is not None:
            head.append(f"Around them: {cut_middle(_compact(records.rest), min(_REST_CHARS, room // 10))}")
        varying_first = sorted(self._fields, key=lambda field: len(field.holders) == 1)
        title = "Fields:" if len(self._fields) < MAX_FIELDS else f"The first {MAX_FIELDS} fields:"
        fields = _section(title, (field.describe(self._total) for field in varying_first), int(room * _FIELDS_SHARE))
        reasons = _section("Rare or extreme:", map(self._reason, oddities), int(room * _REASONS_SHARE))
        text = "".join(f"{line}\n" for line in (*head, *fields, *reasons))
        # One for each reason comes before a second for any. Ordinary ones come last, to compare with.
        odd = (one.records[turn] for turn in range(_EXAMPLES) for one in oddities if turn < len(one.records))
        shown = (self._record(at, (room - len(text)) * 3 // 4) for at in dict.fromkeys((*odd, 0, self._total - 1)))
        whole = _section(f"Those records, and the first and last: {records.header}".strip(), shown, room - len(text))
        return text + "".join(f"{line}\n" for line in whole) if len(text) <= room else ""

    def _reason(self, oddity: Oddity) -> str:
        return f"{oddity.reason}: {first_names([self._name(at) for at in oddity.records], 8)}"

    def _name(self, at: int) -> str:
        return self._names.get(at, f"record {at + 1}")[:80]

    def _record(self, at: int, limit: int) -> str:
        text = self._records.lines[at] if self._records.lines else _compact(self._records.items[at])
        return f"record {at + 1}: {cut_middle(text, limit)}"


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


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
