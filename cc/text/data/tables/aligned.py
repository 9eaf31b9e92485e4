"""Splits the rows of a table whose columns are aligned with spaces, as kubectl, docker, ps and df print them."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, pairwise, takewhile

from cc.text.data.tables.header import is_header, names_numbers
from cc.text.data.tables.rows import RULE, STATED_COUNT, Table, TableRow, lines_from

_HEADER = re.compile(r"\n*+( *+[A-Z%\d][\w%()/+-]*+(?: ++(?:[A-Z%\d][\w%()/+-]*+|on)){2,})(?= *\n)")
_FILLED = bytes(byte != ord(" ") for byte in range(256))
_MAX_HEADER_CHARS = 2000
_SAMPLE_ROWS = 200

_Split = Callable[[str], list[str]]


def is_aligned(text: str) -> bool:
    found = _HEADER.match(text, 0, _MAX_HEADER_CHARS)
    return found is not None and "  " in found[1].strip() and not re.search(r"\b\d+\b", found[1])


def aligned_table(text: str) -> Table | None:
    start = len(text[:_MAX_HEADER_CHARS]) - len(text[:_MAX_HEADER_CHARS].lstrip("\n"))
    header = next(lines_from(text, start))[1]

    def lines() -> Iterator[str]:
        block = takewhile(lambda line: line.strip(), (line for _, line in lines_from(text, start)))
        return (line for line in block if not RULE.fullmatch(line) and not STATED_COUNT.match(line))

    # The last column of ps is a command, with spaces of its own, and a wide cell pushes the others aside.
    most = len(header.split()) - 1 if header.split()[-1] in ("CMD", "COMMAND") else -1
    splits: tuple[_Split, ...] = (_at_wide_gaps, lambda line: line.strip().split(None, most))
    even = (one for one in splits if all(len(one(line)) == len(one(header)) for line in lines()))
    split = max(
        filter(None, (_at_gutters(header, lines), *islice(even, 1))), key=lambda one: len(one(header)), default=None
    )
    if not split or len(names := split(header)) < 2:
        return None
    # A log's first line may be in capitalised words too.
    sample = [split(line) for line in islice(lines(), 1, _SAMPLE_ROWS)]
    if not header.isupper() and not (len(names) > 2 and names_numbers(names, sample) and is_header(names, sample)):
        return None
    return Table("a table in aligned columns", text, start, len(names), names, partial(_rows, text, split), True)


def _rows(text: str, split: _Split, start: int) -> Iterator[TableRow]:
    has_ended = False
    for offset, line in lines_from(text, start):
        has_ended = has_ended or not line.strip()
        cells = [] if RULE.fullmatch(line) else split(line)
        if has_ended or STATED_COUNT.match(line) or sum(map(bool, cells)) == 1:
            cells = [line.strip()]
        yield TableRow(offset, offset + len(line), cells)


def _at_wide_gaps(line: str) -> list[str]:
    return re.split(r" {2,}", line.strip())


def _at_gutters(header: str, lines: Callable[[], Iterator[str]]) -> _Split | None:
    """Cuts where every line has a space, so that an empty cell keeps its place. None if columns run together."""
    bits = 0
    for line in islice(lines(), 1, None):
        bits |= int.from_bytes(line[: len(header)].encode("ascii", "replace").translate(_FILLED), "little")
    filled = bits.to_bytes(len(header), "little")
    cuts = [0]
    for left, right in pairwise(re.finditer(r"\S+", header)):
        gutters = [gap.span() for gap in re.compile(b"\0+").finditer(filled, left.end(), right.start())]
        is_near = right.start() - left.end() == 1
        if not gutters and not is_near:
            return None
        # Two words with one space between them are one name, unless the second has cells of its own.
        if gutters and (not is_near or any(filled[right.start() : right.end()])):
            cuts.append(max(gutters, key=lambda gap: (gap[1] - gap[0], gap))[0])
    return lambda line: [line[first:last].strip() for first, last in pairwise([*cuts, len(line)])]
