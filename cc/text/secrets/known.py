"""Values that are secret wherever they appear. There may be any number of them."""

import re
from collections.abc import Iterator

from cc.text.secrets.patterns import Span

LEAST_CHARS = 7  # of a value that is learnt; a shorter one would match innocent text
_LEAST_PIECE, _PIECE_CHARS = 4, 300
_ELLIPSIS = re.compile(r"(?<=[^\s.])(?:\.\.\.|…)(?!\.)")
_SEARCHED_SINGLY = 300  # For more, one slow pass over the text beats a quick one for each.


class KnownValues:
    """Other threads may search while one adds."""

    def __init__(self) -> None:
        self._few: dict[str, str] = {}
        self._many: dict[str, str] = {}
        self._lengths: dict[str, tuple[int, ...]] = {}  # of the many, by how they begin

    def add(self, value: str, kind: str) -> None:
        if value in self._few or value in self._many:
            return
        if len(self._few) < _SEARCHED_SINGLY or len(value) < LEAST_CHARS:
            self._few[value] = kind
        else:
            self._many[value] = kind
            head = value[:LEAST_CHARS]
            if len(value) not in (lengths := self._lengths.get(head, ())):
                self._lengths[head] = (*lengths, len(value))

    def occurrences(self, text: str) -> Iterator[Span]:
        for value, kind in self._few.copy().items():
            yield from occurrences(value, kind, text)
        if self._few and ("..." in text or "…" in text):
            yield from self._pieces(text)
        if not self._many:
            return
        lengths = self._lengths
        for start in [at for at in range(len(text)) if text[at : at + LEAST_CHARS] in lengths]:
            for length in lengths[text[start : start + LEAST_CHARS]]:
                value = text[start : start + length]
                if value in self._many:
                    yield Span(start, start + len(value), self._many[value])

    def _pieces(self, text: str) -> Iterator[Span]:
        """A runner shortens a long value to its two ends, as in `'ghp_A1b2...Q7r8'`."""
        known = self._few.copy()
        values = "\0".join(known)

        def holding(piece: str) -> list[str]:
            return [value for value in known if piece in value] if piece in values else []

        for gap in _ELLIPSIS.finditer(text):
            start, end = gap.span()
            before, after = text[max(0, start - _PIECE_CHARS) : start], text[end : end + _PIECE_CHARS]
            for value in holding(before[-_LEAST_PIECE:]):
                if size := _overlap(before, value):
                    yield Span(start - size, start, known[value])
            for value in holding(after[:_LEAST_PIECE]):
                middle = _ELLIPSIS.split(after)[0]  # The line may have been cut again.
                if middle != after and middle in value and _is_telling(middle):
                    yield Span(end, end + len(middle), known[value])
                elif size := _overlap(after[::-1], value[::-1]):
                    yield Span(end, end + size, known[value])


def _overlap(text: str, value: str) -> int:
    """How much of the end of the text is the beginning of the value. Only a whole word counts."""
    for size in range(min(len(text), len(value)), _LEAST_PIECE - 1, -1):
        if text.endswith(value[:size]) and not text[:-size][-1:].isalnum():
            return size if _is_telling(value[:size]) else 0
    return 0


def _is_telling(piece: str) -> bool:
    """A secret may begin with an ordinary word, as in "Running test..."."""
    return len(piece) > LEAST_CHARS or (len(piece) >= _LEAST_PIECE and not (piece.isalpha() and piece[1:-1].islower()))


def occurrences(value: str, kind: str, text: str) -> Iterator[Span]:
    start = text.find(value)
    while start >= 0:
        yield Span(start, start + len(value), kind)
        start = text.find(value, start + len(value))
