"""Redacts a whole input a part at a time, since a search for secrets takes many times the memory of its text."""

from collections.abc import Iterator

from cc.text.secrets.redactor import Redactor
from cc.text.spool.blocks import BlockStore
from cc.text.spool.spool import Spool

_PART_BYTES = 256 << 10
_MARGIN_BYTES = 64 << 10  # as much as is ever shown of a record


def redacted_lines(spool: Spool, redactor: Redactor) -> str:
    return "".join(spool.redacted_pieces(redactor))


def redacted_json(spool: Spool, redactor: Redactor) -> str:
    """JSON may be one giant line, so it is cut after commas."""
    spool.teach(redactor)
    pieces: list[str] = []
    for before, part, after in _parts(spool.store):
        text, position, last = before + part + after, len(before), len(before) + len(part)
        own: list[str] = []
        for start, end, kind in redactor.find(text) if redactor.enabled else ():
            if start < last and end > position:
                own += text[position:start], redactor.placeholder(text[start:end], kind)
                position = end
        pieces.append("".join(own) + text[position:last])
    return "".join(pieces)


def _parts(store: BlockStore) -> Iterator[tuple[str, str, str]]:
    """Each part, between the texts before and after it."""
    start = 0
    while start < store.size:
        end = _after_comma(store, start + _PART_BYTES)
        before = store.text(max(0, start - _MARGIN_BYTES), start)
        yield before, store.text(start, end), store.text(end, min(store.size, end + _MARGIN_BYTES))
        start = end


def _after_comma(store: BlockStore, offset: int) -> int:
    for start in range(offset, store.size, _MARGIN_BYTES):
        if (found := store.read(start, start + _MARGIN_BYTES).find(b",")) >= 0:
            return start + found + 1
    return store.size
