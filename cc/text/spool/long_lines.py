"""Reads and shortens lines that are too long to show, without ever cutting through a secret."""

from collections.abc import Callable, Iterator, Sequence

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.spool.blocks import Block, BlockStore

_WINDOW_BYTES = 128 << 10
_MARGIN_BYTES = 16 << 10  # more than any secret, key blocks too
_CUT = " [...] "
_ALARMS = (b"error", b"fail", b"fatal", b"exception", b"panic")


def cut_middle(line: str, limit: int, focus: int = -1) -> str:
    """At most `limit` characters of a redacted line: its two ends, and the place `focus` if they miss it."""
    if len(line) <= limit:
        return line
    room = max(0, limit - 2 * len(_CUT))
    head, tail = room * 3 // 4, room // 4
    pieces = [(0, head), (len(line) - tail, len(line))]
    if head - 20 < focus < len(line) - tail:
        start = max(tail, focus - tail // 2)
        pieces = [(0, tail), (start, min(start + head - tail, len(line) - tail)), pieces[1]]
    return _CUT.join(line[start:end] for start, end in pieces)


def window_starts(block: Block) -> range:
    return range(block.start, block.end, _WINDOW_BYTES)


def window(store: BlockStore, block: Block, start: int, redact: Callable[[str], str]) -> str:
    """A piece of a giant line. It is redacted with a margin, of which the outer half is then dropped."""
    first, last = max(block.start, start - _MARGIN_BYTES), min(block.end, start + _WINDOW_BYTES + _MARGIN_BYTES)
    data = store.read(first, last).removesuffix(b"\n")
    text = redact(clean(decode_text(data))).encode()
    edge = _MARGIN_BYTES // 2
    begins_here = first == block.start or b"\r" in data.rstrip()[edge:]
    return text[0 if begins_here else edge : None if last == block.end else -edge].decode(errors="ignore")


def abridged(store: BlockStore, block: Block, redact: Callable[[str], str] = str) -> str:
    """Stands in for a giant line: its beginning, its first alarming part and its end."""
    last = block.end - _WINDOW_BYTES
    if b"\r" in store.read(last, block.end).rstrip():
        return window(store, block, last, redact)
    inner = window_starts(block)[1:-1]
    alarming = next(
        ([at] for at in inner if any(lines_holding(store.read(at, at + _WINDOW_BYTES + 9), _ALARMS, 1))), []
    )
    return _CUT.join(window(store, block, start, redact) for start in (block.start, *alarming, last))


def lines_holding(data: bytes, words: Sequence[bytes], limit: int) -> Iterator[bytes]:
    """The first `limit` lines for each lower-case word, in whatever case they hold it. No line comes twice."""
    lowered = data.lower()
    starts = set()
    for word in words:
        end = 0
        for _ in range(limit):
            if (found := lowered.find(word, end)) < 0:
                break
            start, end = lowered.rfind(b"\n", 0, found) + 1, lowered.find(b"\n", found)
            end = len(data) if end < 0 else end
            if start not in starts:
                starts.add(start)
                yield data[start:end]
