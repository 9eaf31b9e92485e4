"""Counts the values of each field, and says which records stand out by them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from cc.core.wording import clip
from cc.text.logs.scan import kinds

MAX_FIELDS = 400
_RARE_SHARE = 0.03
_FEW_VALUES = 30
_SHOWN_VALUES = 6
_VALUE_CHARS = 60
_NAME = re.compile(r"(?i)(?:^|[._ ])(name|title|key|path|host|hostname|sku|email|id)$")
_NAME_ORDER = ("name", "key", "title", "hostname", "host", "path", "sku", "id", "email")
_TROUBLE = re.compile(r"(?i)fail|error|crash|backoff|evict|oom|denied|invalid|unhealthy|timeout|false")


class Oddity(NamedTuple):
    weight: float
    reason: str
    records: Sequence[int]
    value: str = ""  # as it stands in the text


class Field:
    def __init__(self, path: str) -> None:
        self.path = path
        self.holders: dict[Any, list[int]] = defaultdict(list)  # the records that have each value
        self.count = 0

    @property
    def numbers(self) -> list[float]:
        """In order, with repeats."""
        pairs = sorted((value, len(at)) for value, at in self.holders.items() if type(value) in (int, float))
        return [value for value, count in pairs for _ in range(count)]

    def describe(self, total: int) -> str:
        where = f" (in {self.count:,})" if self.count < total else ""
        numbers, ranked = self.numbers, sorted(self.holders.items(), key=lambda pair: -len(pair[1]))
        if len(ranked) == 1:
            return f"{self.path}{where}: always {_shown(ranked[0][0])}"
        parts = []
        if numbers and len(ranked) > _SHOWN_VALUES:
            middle, mean = median(numbers), sum(numbers) / len(numbers)
            parts.append(f"from {numbers[0]} to {numbers[-1]}, median {middle:.10g}, mean {mean:.6g}")
            ranked = [pair for pair in ranked if type(pair[0]) not in (int, float)]
        if len(ranked) > max(_FEW_VALUES, self.count // 2):
            values = sorted(map(_shown, dict(ranked)))
            parts.append(f"{len(ranked):,} different, from {values[0]} to {values[-1]}")
        else:
            parts += (f"{_shown(value)} x{len(at):,}" for value, at in ranked[:_SHOWN_VALUES])
            if len(ranked) > _SHOWN_VALUES:
                parts.append(f"{len(ranked) - _SHOWN_VALUES:,} more values")
        return f"{self.path}{where}: {', '.join(parts)}"

    def oddities(self, total: int) -> Iterator[Oddity]:
        rare, numbers = max(1, total * _RARE_SHARE), self.numbers
        holding = {at for records in self.holders.values() for at in records}
        if len(holding) <= rare:
            yield self._oddity(2, f"has {self.path}", sorted(holding), next(iter(self.holders)))
            return
        if 0 < total - len(holding) <= rare:
            yield self._oddity(2, f"lacks {self.path}", [at for at in range(total) if at not in holding])
        is_numeric = len(numbers) > self.count * 0.9
        repeated = sum(len(at) for at in self.holders.values() if len(at) > rare)
        is_category = repeated > self.count * 0.9 or len(self.holders) <= min(_FEW_VALUES, total // 10)
        for value, records in self.holders.items():
            is_number = type(value) in (int, float)
            if len(records) > 1 and len(self.holders) > total * 0.97 and _NAME.search(self.path):
                yield self._oddity(1, f"{self.path} {_shown(value)} is repeated", records, value)
            elif len(records) <= rare and not is_number and (is_category or is_numeric or _is_alarming(value)):
                yield self._oddity(2, f"{self.path} is {_shown(value)}", records, value)
        yield from self._extremes(numbers) if is_numeric else ()

    def _extremes(self, numbers: list[float]) -> Iterator[Oddity]:
        low, high = numbers[len(numbers) // 20], numbers[-1 - len(numbers) // 20]
        for value, edge, word in ((numbers[-1], high, "highest"), (numbers[0], low, "lowest")):
            if value != edge:
                is_far = abs(value - edge) > high - low or value < 0 <= low
                reason = f"{self.path} is {value}, the {word}"
                yield self._oddity(2 if is_far else 0, reason, self.holders[value], value if is_far else "")

    def _oddity(self, weight: float, reason: str, records: Sequence[int], value: object = "") -> Oddity:
        weight += bool(weight and _TROUBLE.search(reason)) + 1 / len(records)
        return Oddity(weight, reason, list(dict.fromkeys(records)), str(value))


def fields_of(records: Sequence[Any]) -> list[Field]:
    fields: dict[str, Field] = {}

    def add(value: Any, path: str, at: int) -> None:
        if isinstance(value, dict) and value:
            for key, inner in value.items():
                add(inner, f"{path}.{key}" if path else key, at)
        elif isinstance(value, list) and value:
            for inner in value:
                add(inner, f"{path}[]", at)
        elif path in fields or len(fields) < MAX_FIELDS:
            field = fields.get(path) or fields.setdefault(path, Field(path or "value"))
            # As keys, true would equal 1, and NaN not even itself.
            is_plain = type(value) in (str, int, float) and value == value
            field.holders[value if is_plain else _Literal(json.dumps(value))].append(at)
            field.count += 1

    for at, record in enumerate(records):
        add(record, "", at)
    return list(fields.values())


def names_of(fields: Sequence[Field], total: int) -> dict[int, str]:
    """What each record is called, by the field that best tells them apart."""

    def preference(field: Field) -> tuple[int, int]:
        match = _NAME.search(field.path)
        return _NAME_ORDER.index(match[1].lower()) if match else len(_NAME_ORDER), field.path.count(".")

    field = min((one for one in fields if len(one.holders) > total * 0.8), key=preference, default=None)
    return {at: str(value) for value, records in field.holders.items() for at in records} if field else {}


class _Literal(str):
    """true, false, null, or something empty."""


def _is_alarming(value: object) -> bool:
    return isinstance(value, str) and " " in value and bool(kinds.classify(value[:200]) & kinds.BAD)


def _shown(value: object) -> str:
    text = value if isinstance(value, _Literal) else json.dumps(value, ensure_ascii=False)
    return clip(text, _VALUE_CHARS, "...")
