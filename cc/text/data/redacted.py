"""Redacts a whole input a part at a time, since a search for secrets takes many times the memory of its text."""

import re
from collections.abc import Iterable, Iterator

from cc.text.secrets.redactor import Redactor
from cc.text.spool.blocks import BLOCK_BYTES, BlockStore
from cc.text.spool.spool import Spool

_PART_BYTES = 256 << 10
_MARGIN_BYTES = 64 << 10  # as much as is ever shown of a record


def redacted_lines(spool: Spool, redactor: Redactor) -> str:
    return _joined(spool.redacted_pieces(redactor, blocks_per_piece=_PART_BYTES // BLOCK_BYTES))


def redacted_json(spool: Spool, redactor: Redactor) -> str:
    """JSON may be one giant line, so it is cut after commas and spaces."""
    spool.teach(redactor)
    return _joined(_redacted(before, part, after, redactor) for before, part, after in _parts(spool.store))


def _joined(pieces: Iterable[str]) -> str:
    """They wait as bytes, since one emoji makes each character of a string take four."""
    data = bytearray()
    for piece in pieces:
        data += piece.encode()
    return data.decode()


def _redacted(before: str, part: str, after: str, redactor: Redactor) -> str:
    text, position, last = before + part + after, len(before), len(before) + len(part)
    pieces: list[str] = []
    for start, end, kind in redactor.find(text) if redactor.enabled else ():
        if start < last and end > position:
            pieces += text[position:start], redactor.placeholder(text[start:end], kind)
            position = end
    return "".join(pieces) + text[position:last]


def _parts(store: BlockStore) -> Iterator[tuple[str, str, str]]:
    """Each part, between the texts before and after it."""
    start = 0
    while start < store.size:
        end = _next_cut(store, start + _PART_BYTES)
        before = store.text(max(0, start - _MARGIN_BYTES), start)
        yield before, store.text(start, end), store.text(end, min(store.size, end + _MARGIN_BYTES))
        start = end


def _next_cut(store: BlockStore, offset: int) -> int:
    for start in range(offset, store.size, _MARGIN_BYTES):
        if found := re.search(b"[, ]", store.read(start, start + _MARGIN_BYTES)):
            return start + found.end()
    return store.size
