"""Reads tables whose cells are separated or aligned. One that could be read in two ways is not read."""

from cc.text.data.columns import Records, Unsure
from cc.text.data.tables.aligned import aligned_table, is_aligned
from cc.text.data.tables.body import records_of
from cc.text.data.tables.separated import separated_table


def may_be_table(head: str) -> bool:
    return is_aligned(head) or separated_table(head) is not None


def read_table(text: str, total_row: int | None = None) -> Records:
    """`total_row` is the number of a record that has turned out to be the sum of the others."""
    table = aligned_table(text) if is_aligned(text) else separated_table(text)
    if not table:
        raise Unsure("it is no table")
    return records_of(table, total_row)
