"""Quick looks at raw bytes, which tell whether a block is worth the slow reading for tables and SQL."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.secrets.forms import NAME_HINTS, SQL_HINTS
from cc.text.secrets.sql_tables import HEAD_CHARS, SqlTable
from cc.text.secrets.tables import opens_table

ANY_DIGIT = bytes.maketrans(b"123456789", b"000000000")
_HEADING_END = rb"""(?:word|wd|phrase)?[*"'`]{0,2}+(?=  | *+[|,;\t\r\n\x1b\xc2\xe2])"""
_MANY_HEADINGS = 50  # in one block


def may_declare_secrets(lowered: bytes) -> bool:
    return _names_secret_column(lowered, rb"create\s+(?:\w+\s+){0,3}?table\s", b";")


def may_insert_secrets(lowered: bytes, declared: Iterable[SqlTable]) -> bool:
    hints = [hint.encode() for hint in SQL_HINTS if hint.encode() in lowered]
    if b"from stdin" in hints or (hints and any(table.name.encode() in lowered for table in declared)):
        return True
    return any(_names_secret_column(lowered, hint + rb"\b", b") values") for hint in hints)


def has_headings(data: bytes, lowered: bytes, hints: list[bytes]) -> bool:
    lines = list(islice(_possible_headings(data, lowered, hints), _MANY_HEADINGS))
    if len(lines) < _MANY_HEADINGS:
        return any(map(_opens_table, {line.translate(ANY_DIGIT) for line in lines}))
    # A compiler may end a million lines in "token", so each is looked at once.
    distinct = b"\n".join((*set(data.translate(ANY_DIGIT).split(b"\n")), b""))
    return any(map(_opens_table, _possible_headings(distinct, distinct.lower(), hints)))


def _names_secret_column(lowered: bytes, opening: bytes, closing: bytes) -> bool:
    """Whether a statement's list of columns may hold a secret one, here or where it goes on in the next block."""
    for head in re.finditer(opening, lowered):
        columns, closed, _ = lowered[head.end() : head.end() + HEAD_CHARS].partition(closing)
        goes_on = not closed and head.end() + HEAD_CHARS > len(lowered)
        if goes_on or any(hint.encode() in columns for hint in NAME_HINTS):
            return True
    return False


def _possible_headings(data: bytes, lowered: bytes, hints: list[bytes]) -> Iterator[bytes]:
    for hint in hints:
        for match in re.finditer(hint + _HEADING_END + b".*", lowered):
            yield data[data.rfind(b"\n", 0, match.start()) + 1 : match.end()]


def _opens_table(line: bytes) -> bool:
    return opens_table(clean(decode_text(line)).rstrip("\r"))
