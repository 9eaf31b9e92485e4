"""Holds the cells of records by column, packed into about as many bytes as their text."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

LEAST_RECORDS = 20
MAX_FIELDS = 400
BATCH_CELLS = 10_000
JOINT = "\0"  # Neither cleaned text nor JSON holds one.


class Unsure(ValueError):
    """The text can be read in more than one way, or in none, so no figure about it would be certain."""


class Column:
    def __init__(self, path: str, *, is_json: bool = False) -> None:
        """The cells of JSON are written as JSON, so that a string differs from the number or the word in it."""
        self.path = path
        self.is_json = is_json
        self.count = 0
        self._batches: list[tuple[Sequence[int], bytes]] = []

    def extend(self, records: Sequence[int], cells: Sequence[str]) -> None:
        """`records` has the number of each cell's record, and never falls."""
        run = range(records[0], records[0] + len(records))
        packed = run if list(run) == list(records) else array("I", records)
        self._batches.append((packed, JOINT.join(cells).encode(errors="replace")))
        self.count += len(cells)

    def texts(self) -> Iterator[str]:
        """The cells of each batch, with `JOINT` between them."""
        return (data.decode() for _, data in self._batches)

    def cells(self) -> Iterator[tuple[int, str]]:
        for records, data in self._batches:
            yield from zip(records, data.decode().split(JOINT), strict=True)

    def records(self) -> Iterator[int]:
        """Those that have a cell here, once each."""
        last = -1
        for records, _ in self._batches:
            yield from (record for record in dict.fromkeys(records) if record != last)
            last = records[-1]

    def cell_of(self, record: int) -> str | None:
        batch = bisect_left(self._batches, record, key=lambda one: one[0][-1])
        if batch == len(self._batches) or record not in self._batches[batch][0]:
            return None
        records, data = self._batches[batch]
        return data.decode().split(JOINT)[records.index(record)]


class Records(NamedTuple):
    form: str  # in words
    total: int
    columns: Sequence[Column]
    written: Callable[[int], str]  # a record, by its number from 0
    header: str = ""
    around: str = ""  # what is no record
    uneven: Sequence[int] = ()  # rows whose cells may stand in the wrong columns
    holds_total: bool = False  # One of the records calls itself a total.
