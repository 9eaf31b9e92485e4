"""The columns that CREATE TABLE declares. A dump's INSERT relies on their order, and does not name them again."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cc.text.secrets.assignments import secret_kind

HEAD_CHARS = 8000  # the longest list of columns
COMMENT = r"--[^\n]*+|/\*(?s:.{0,2000}?)\*/"
TABLE_NAME = r"""(?:[\w`"\[\]-]{1,80}+\.){0,2}+[`"'\[]?(?P<table>[\w$-]{1,80}+)[`"'\]]?"""
_CREATE = rf"(?i)\bcreate\s+(?:\w+\s+){{0,3}}?table\s+(?:if\s+not\s+exists\s+)?{TABLE_NAME}[\s\d:]*+\("
_TOKEN = rf"{COMMENT}|'[^'\n]*+'|[(),;]|(?P<word>[^\W\d][\w-]*+)"
_CONSTRAINTS = ("constraint", "primary", "foreign", "unique", "check")


class SqlTable(NamedTuple):
    name: str  # in lower case, without its schema
    columns: tuple[str, ...]


def secret_tables(text: str) -> Iterator[SqlTable]:
    """Those that are declared to their end, and have a secret column."""
    for head in re.finditer(_CREATE, text):
        columns = _columns(text[head.end() : head.end() + HEAD_CHARS])
        if any(map(secret_kind, columns)):
            yield SqlTable(head["table"].lower(), columns)


def declarations(tables: Iterable[SqlTable]) -> str:
    """Lines in which `secret_tables` finds these again."""
    return "".join(f"CREATE TABLE {table.name} ({','.join(table.columns)});\n" for table in tables)


def _columns(body: str) -> tuple[str, ...]:
    names: list[str] = []
    depth, name_is_due = 1, True
    for token in re.finditer(_TOKEN, body):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            return tuple(name for name in names if name.lower() not in _CONSTRAINTS)
        if token["word"] and name_is_due:
            names.append(token["word"])
            name_is_due = False
        elif token[0] == "," and depth == 1:
            name_is_due = True
    return ()
