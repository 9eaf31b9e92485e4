"""Finds the records in JSON and in JSON lines. Only a small part is decoded at a time."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from cc.core.wording import clip
from cc.text.data.columns import BATCH_CELLS, LEAST_RECORDS, MAX_FIELDS, Column, Records, Unsure
from cc.text.secrets.redactor import PLACEHOLDER

_WINDOW_CHARS = 64_000
_MAX_DEPTH = 4
_LOG_KEY = re.compile(r'(?i)"@?(?:level|severity|lvl|msg|message|log|action|reason|output|levelname)": ?')
_MARK = re.compile(r"\s*+([,:\]}]?)\s*+")
_WORDS = {None: "null", True: "true", False: "false"}


class _Number(str):
    """As it was written, since a float would lose digits."""

    __slots__ = ()


class _Large(NamedTuple):
    """An array or an object that is too large to decode at once."""

    start: int
    end: int
    length: int


class _Collection(NamedTuple):
    path: str
    start: int
    end: int
    length: int


_Member = tuple[str | None, Any, int, int]  # its key, its value, and the value's start and end


class _Document:
    def __init__(self, text: str) -> None:
        self.text = text
        decoder = json.JSONDecoder(strict=False, parse_int=_Number, parse_float=_Number, parse_constant=_Number)
        self._decode = decoder.raw_decode
        self._window, self._offset = text[:_WINDOW_CHARS], 0
        self._large: dict[int, _Large] = {}

    def value(self, start: int) -> tuple[Any, int]:
        """The value that starts here, and its end."""
        if not self.text.startswith(("[", "{"), start):
            return self._decode(self.text, start)
        if start not in self._large:
            if not 0 <= start - self._offset < _WINDOW_CHARS // 2:
                self._window, self._offset = self.text[start : start + _WINDOW_CHARS], start
            try:
                value, end = self._decode(self._window, start - self._offset)
                return value, self._offset + end
            except ValueError:  # If it is damaged and not just large, reading its members says so.
                length, end = 0, start + 1
                for member in self.members(start):
                    length, end = length + 1, member[3]
                self._large[start] = _Large(start, self.text.index(self._closing(start), end) + 1, length)
        return self._large[start], self._large[start].end

    def members(self, start: int) -> Iterator[_Member]:
        closing = self._closing(start)
        mark, position = self._mark(start + 1, ("", closing))
        while mark != closing:
            key = None
            if closing == "}":
                key, position = self.value(position)
                if type(key) is not str:
                    raise Unsure("a key is no string")
                _, position = self._mark(position, (":",))
            value, end = self.value(position)
            yield key, value, position, end
            mark, position = self._mark(end, (",", closing))

    def roots(self) -> Iterator[_Member]:
        _, position = self._mark(0, ("",))
        while position < len(self.text):
            value, end = self.value(position)
            yield None, value, position, end
            _, position = self._mark(end, ("",))

    def compact(self, start: int, end: int) -> str:
        """Without the white space between values. `start` is outside of any string."""
        text = clip(self.text[start : min(end, start + _WINDOW_CHARS + 1)], _WINDOW_CHARS)
        return re.sub(r'("(?:[^"\\]++|\\.)*+"?)|\s+', r"\1", text)

    def _closing(self, start: int) -> str:
        return "}" if self.text[start] == "{" else "]"

    def _mark(self, position: int, expected: tuple[str, ...]) -> tuple[str, int]:
        found = _MARK.match(self.text, position)
        if not found or found[1] not in expected:
            raise Unsure("the JSON is damaged")
        return found[1], found.end()


def is_json_log(head: str) -> bool:
    """Whether objects follow one another, and the first has a key that a log's would."""
    first, *others = re.split(r"\} *\n\s*\{", head, maxsplit=1)
    return bool(others) and bool(_LOG_KEY.search(first))


def read_json(text: str) -> Records:
    """Raises `ValueError` unless all of the text is JSON."""
    if "[REDACTED:" in text:  # A number that was redacted has no quotes.
        text = re.sub(rf'(": ?)({PLACEHOLDER})', r'\1"\2"', text)
    document = _Document(text)
    (_, _, start, end), *others = islice(document.roots(), 2)
    if others:
        return _in_sequence(document, start)
    found = sorted(_collections(document, "", start), key=lambda one: -one.length)
    if not found:
        raise Unsure("nothing in it has enough members")
    path, first, last, _ = found[0]
    records = _records(document, f"JSON, at {path}" if path else "JSON", document.members(first))
    if not path:
        return records
    lengths = "".join(f"{one.path or '.'} has {one.length:,} members; " for one in found[1:4])
    return records._replace(around=f'{lengths}{document.compact(start, first)}"..."{document.compact(last, end)}')


def _in_sequence(document: _Document, start: int) -> Records:
    """Several values, one after another."""
    text = document.text
    if re.compile(r"\[\s*\{").match(text, start):
        if any(text[root[2]] != "[" for root in document.roots()):
            raise Unsure("only some of the values are pages")
        pages = (document.members(root[2]) for root in document.roots())
        return _records(document, "several JSON arrays", chain.from_iterable(pages))
    return _records(document, "JSON lines", document.roots())


def _collections(document: _Document, path: str, start: int, depth: int = 0) -> Iterator[_Collection]:
    """The arrays and objects that may be the records. What is inside one counts only if it is most of it."""
    value, end = document.value(start)
    length = value.length if isinstance(value, _Large) else len(value)
    if length >= LEAST_RECORDS:
        yield _Collection(path, start, end, length)
    is_list_of_records = length >= LEAST_RECORDS and document.text[start] == "["
    if depth == _MAX_DEPTH or is_list_of_records:
        return
    for index, (key, _, first, last) in enumerate(document.members(start)):
        if document.text[first] in "[{" and (length < LEAST_RECORDS or last - first > (end - start) / 2):
            step = f"[{index}]" if key is None else f".{_step(key)}"
            yield from _collections(document, path + step, first, depth + 1)


def _records(document: _Document, form: str, members: Iterable[_Member]) -> Records:
    starts, keys, cells = array("I"), Column("key", is_json=True), _Cells(document)
    for record, (key, value, start, _) in enumerate(members):
        starts.append(start)
        cells.add(value if key is None else {"key": key, "value": value}, "", record)
        keys = cells.columns["key"] if key is not None else keys
    cells.flush()

    def written(record: int) -> str:
        text = document.compact(starts[record], document.value(starts[record])[1])
        return f"{keys.cell_of(record)}:{text}" if keys.count else text

    return Records(form, len(starts), list(cells.columns.values()), written)


class _Cells:
    """Sorts the scalars of records into a column for each path."""

    def __init__(self, document: _Document) -> None:
        self.columns: dict[str, Column] = {}
        self._document = document
        self._batch: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        self._held = 0

    def add(self, value: Any, path: str, record: int) -> None:
        if isinstance(value, str):
            self._add_cell(value if type(value) is _Number else encode_basestring(value), path, record)
        elif isinstance(value, _Large):
            for key, inner, _, _ in self._document.members(value.start):
                self.add(inner, _inside(path, key), record)
        elif not isinstance(value, dict | list):
            self._add_cell(_WORDS[value], path, record)
        elif not value:
            self._add_cell(str(value), path, record)
        else:
            for key, inner in value.items() if isinstance(value, dict) else ((None, one) for one in value):
                self.add(inner, _inside(path, key), record)

    def flush(self) -> None:
        for path, (records, cells) in self._batch.items():
            self.columns[path].extend(records, cells)
        self._batch.clear()
        self._held = 0

    def _add_cell(self, cell: str, path: str, record: int) -> None:
        if path not in self.columns:
            if len(self.columns) == MAX_FIELDS:
                return
            self.columns[path] = Column(path or "value", is_json=True)
        records, cells = self._batch[path]
        records.append(record)
        cells.append(cell)
        self._held += 1 + len(cell) // 50
        if self._held > BATCH_CELLS:
            self.flush()


def _inside(path: str, key: str | None) -> str:
    if key is None:
        return f"{path}[]"
    return f"{path}.{_step(key)}" if path else _step(key)


def _step(key: str) -> str:
    """A key is quoted if it could be taken for a path, so that two fields never share one."""
    return key if key.isidentifier() or re.fullmatch(r"[\w@$ /-]+", key) else encode_basestring(key)
