"""The lines of one input that get a close look, each with its kinds. Most of the work is done as the input arrives."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.logs.scan import kinds
from cc.text.logs.scan.block_filter import CLOSE_BLOCKS, MAX_REMEMBERED, BlockFilter, effort
from cc.text.logs.scan.handled_exceptions import demote_handled, demote_ignored
from cc.text.logs.scan.json_lines import as_plain
from cc.text.logs.scan.prefixes import without_prefixes
from cc.text.logs.scan.template import shapes, without_stamp
from cc.text.spool.blocks import BLOCK_BYTES, Block, BlockStore
from cc.text.spool.long_lines import abridged
from cc.text.spool.spool import Spool

_RED = re.compile(rb"\[(?:\d\d?;){0,2}[39]1(?:;\d\d?)?m")
_NUMBER = re.compile(r"\d\d+|[2-9]")
_COUNTS = kinds.VERDICT | kinds.EXIT_FAILED
_MAX_FORESEEN = 30_000
_MANY_LINES = 10_000


class Lines(NamedTuple):
    """Columns of equal length. The text is cleaned, but not yet redacted."""

    numbers: list[int]
    texts: list[str]
    kinds: list[int]
    shapes: list[int]

    def hold(self, wanted: int) -> bool:
        return any(found & wanted for found in set(self.kinds))


class LogScan:
    def __init__(self, store: BlockStore) -> None:
        self._store = store
        self._sieve = BlockFilter(store)
        self._known_blocks: dict[Block, Lines] = {}
        self._foreseen_bytes = 0
        self._foreseen_lines = 0

    def keep_up(self) -> None:
        """Work on what has arrived, so that little is left when the input ends."""
        if self._store.size > CLOSE_BLOCKS * BLOCK_BYTES:
            self._sieve.catch_up()
        elif self._foreseen_lines < _MAX_FORESEEN:
            start = max(self._foreseen_bytes, self._store.size - 8 * BLOCK_BYTES)
            arrived = self._store.read(start, self._store.size).rpartition(b"\n")[0]
            self._foreseen_bytes = start + len(arrived)
            self._foreseen_lines += arrived.count(b"\n")
            _describe(clean(decode_text(arrived)).split("\n"))
            for block in self._store.blocks:
                self._lines_of(block)

    def lines(self, words: Sequence[str] = (), familiar: frozenset[int] = frozenset()) -> Lines:
        """All of an ordinary log. Of a huge one, the parts that are alarming, not `familiar`, or hold the `words`."""
        blocks = self._store.blocks
        if sum(map(effort, blocks)) > CLOSE_BLOCKS:
            sieve = BlockFilter(self._store, familiar) if familiar else self._sieve
            blocks = sieve.choose(self._blocks_holding(words))
        parts = list(map(self._lines_of, blocks))
        lines = Lines([], [], [], [])
        for part in _without_monotony(parts, words) if self._store.line_count > _MANY_LINES else parts:
            lines.numbers.extend(part.numbers)
            lines.texts.extend(part.texts)
            lines.kinds.extend(part.kinds)
            lines.shapes.extend(part.shapes)
        demote_handled(lines.kinds, lines.texts)
        demote_ignored(lines.kinds, lines.texts)
        return lines

    def all_shapes(self) -> frozenset[int]:
        """What a later run of the same job may be expected to print."""
        found: set[int] = set()
        for block in self._store.blocks:
            if len(found) < MAX_REMEMBERED and not block.giant:
                found.update(map(hash, shapes(self._store.read(block.start, block.end))))
        return frozenset(found)

    def _blocks_holding(self, words: Sequence[str]) -> list[int]:
        """A few for each word, the rarest word first."""
        if not words:
            return []
        holders: dict[bytes, list[int]] = {word.encode(): [] for word in words}
        for at, block in enumerate(self._store.blocks):
            lowered = b"" if block.giant else self._store.read(block.start, block.end).lower()
            for word, found in holders.items():
                if len(found) < CLOSE_BLOCKS and word in lowered:
                    found.append(at)
        return [at for found in sorted(holders.values(), key=len) for at in found[:2] + found[2:][-2:]][:8]

    def _lines_of(self, block: Block) -> Lines:
        if block not in self._known_blocks:
            self._known_blocks[block] = self._study(block)
        return self._known_blocks[block]

    def _study(self, block: Block) -> Lines:
        data = abridged(self._store, block).encode() if block.giant else self._store.read(block.start, block.end)
        texts, found = _describe(clean(decode_text(data)).split("\n")[: block.lines])
        if b"\x1b" in data or b"^[" in data or b"travis_time" in data:
            found = list(map(_with_hidden_marks, found, data.split(b"\n")))
        return Lines(
            list(range(block.first_line, block.first_line + block.lines)),
            texts,
            found,
            # A shape has no digits, but "1 failed" is no repeat of "0 failed".
            [hash(shape) + (kind & _COUNTS) for shape, kind in zip(shapes(data), found, strict=False)],
        )


def _without_monotony(parts: list[Lines], words: Sequence[str]) -> list[Lines]:
    """Ranking waits for the end of the log. Beside a failure, it is spared the blocks that only repeat earlier ones."""
    if not any(part.hold(kinds.ALARM) for part in parts):
        return parts
    seen: set[int] = set()
    telling = {len(parts) - 1}
    for at, part in enumerate(parts):
        is_new = not seen.issuperset(part.shapes)
        if is_new:
            seen.update(part.shapes)
        if is_new or part.hold(kinds.BAD | kinds.STEP) or any(word in "".join(part.texts).lower() for word in words):
            telling.add(at)
    return [part for at, part in enumerate(parts) if telling & {at - 1, at, at + 1}]


def _describe(lines: list[str]) -> tuple[list[str], list[int]]:
    texts = [without_stamp(line).rstrip() for line in lines]
    return texts, list(map(_kinds_of, map(as_plain, without_prefixes(texts))))


@lru_cache(maxsize=_MAX_FORESEEN)
def _kinds_of(text: str) -> int:
    return kinds.classify(kinds.gist(_NUMBER.sub("1", text) if len(text) < 1000 else text))


def scan_of(spool: Spool) -> LogScan:
    return spool.derived(LogScan, lambda: LogScan(spool.store))


def _with_hidden_marks(found: int, raw: bytes) -> int:
    """What cleaning removes: colour, and the mark with which Travis begins a step."""
    return found | (kinds.RED if _RED.search(raw) else 0) | (kinds.STEP if b"travis_time:start" in raw else 0)
