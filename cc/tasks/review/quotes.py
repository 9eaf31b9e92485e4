"""Finds the code that a finding quotes in the real file."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from cc.tasks.review.source import ReviewedFile
from cc.text.secrets.redactor import PLACEHOLDER

_GUTTER = r"(?m)^[ \t]*(?:\d+(?:[:|]|[ \t]|$))?[ \t]*[-+]?"
_ELISION = r"(?m)^\s*(?:\.\.\.|…)\s*$"


class QuoteMatch(NamedTuple):
    line: int
    indexes: Sequence[int]  # into the source's lines


def find_quote(source: ReviewedFile, quote: str, claimed: int) -> QuoteMatch | None:
    """The occurrence nearest the claimed line. White space, line numbers and marks in the quote do not matter."""
    bare = re.sub(r"\A\s*(?:```\w*\n|`)|`+\s*\Z", "", quote)
    texts = [line.text for line in source.lines]
    for attempt in dict.fromkeys((quote, re.sub(_GUTTER, "", bare))):
        pieces = [squeezed for piece in re.split(_ELISION, attempt) if (squeezed := _squeezed(piece))]
        # The file as it is now comes first. Then, as the model saw it, and as it was.
        for without in ("-", "", "+") if pieces else ():
            side = [index for index, line in enumerate(source.lines) if line.mark != without]
            places = (_place(source, indexes, claimed) for indexes in _occurrences(pieces, side, texts))
            if nearest := min(places, key=lambda place: _distance(source, place, claimed), default=None):
                return nearest
    return None


def _occurrences(pieces: list[str], side: list[int], texts: Sequence[str]) -> Iterator[list[int]]:
    """The lines of each occurrence of the first piece, if the others are there too."""
    squeezed = [_squeezed(texts[index]) for index in side]
    text, ends = "".join(squeezed), list(accumulate(map(len, squeezed)))
    if all(piece in text for piece in pieces):
        for match in re.finditer(re.escape(pieces[0]), text):
            yield side[bisect_right(ends, match.start()) : bisect_right(ends, match.end() - 1) + 1]


def _place(source: ReviewedFile, indexes: list[int], claimed: int) -> QuoteMatch:
    first, last = source.lines[indexes[0]].number, source.lines[indexes[-1]].number
    # Lines that were removed from the end have no line after them.
    end = source.lines[-1]
    return QuoteMatch(
        max(1, min(claimed if first <= claimed <= last else first, end.number - (end.mark == "-"))), indexes
    )


def _distance(source: ReviewedFile, place: QuoteMatch, claimed: int) -> tuple[bool, bool, int]:
    """A line that was named exactly is believed. Failing that, a changed line is likelier than a nearer one."""
    unchanged = all(source.lines[index].mark == " " for index in place.indexes)
    return place.line != claimed, unchanged, abs(place.line - claimed)


def _squeezed(text: str) -> str:
    # A tool may have shown the same secret as another kind.
    return "".join((re.sub(PLACEHOLDER, "[REDACTED]", text) if "[REDACTED:" in text else text).split())
