"""What both kinds of table are made of."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

# A line that is drawn across a table, and one in which a database client counts the rows.
RULE = re.compile(r"[+|: ]*+[-=]{3}[-=+|: ]*+")
STATED_COUNT = re.compile(r"(?i)\s*\(?(\d[\d,]{0,12}) (?:rows?|records?)(?:\)|\.?$| in set| selected| affected)")


class TableRow(NamedTuple):
    start: int
    end: int
    cells: list[str]  # without padding, and none for a line that is blank or drawn


class Table(NamedTuple):
    form: str
    text: str
    start: int  # of the header, or else of the first record
    width: int
    header: Sequence[str]
    rows: Callable[[int], Iterator[TableRow]]  # from an offset on
    is_for_reading: bool  # whether a long cell may have been wrapped into the next line


def lines_from(text: str, start: int) -> Iterator[tuple[int, str]]:
    """Each line with its offset, and without its line break."""
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        yield start, text[start:end]
        start = end + 1
