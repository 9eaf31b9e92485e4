"""Values that are secret wherever they appear. There may be any number of them."""

from collections.abc import Iterator

from cc.text.secrets.patterns import Span

LEAST_CHARS = 7  # of a value that is learnt; a shorter one would match innocent text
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
        if not self._many:
            return
        lengths = self._lengths
        for start in [at for at in range(len(text)) if text[at : at + LEAST_CHARS] in lengths]:
            for length in lengths[text[start : start + LEAST_CHARS]]:
                value = text[start : start + length]
                if value in self._many:
                    yield Span(start, start + len(value), self._many[value])


def occurrences(value: str, kind: str, text: str) -> Iterator[Span]:
    start = text.find(value)
    while start >= 0:
        yield Span(start, start + len(value), kind)
        start = text.find(value, start + len(value))
