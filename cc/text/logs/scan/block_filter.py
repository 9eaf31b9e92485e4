"""Rates each block of a huge log with bulk byte operations, to say which few deserve a close look."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import compress

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.logs.scan import kinds
from cc.text.logs.scan.json_lines import LEVEL_MARKS, as_plain
from cc.text.logs.scan.prefixes import without_prefix
from cc.text.logs.scan.template import shapes, without_stamp
from cc.text.spool.blocks import BLOCK_BYTES, Block, BlockStore
from cc.text.spool.long_lines import lines_holding

CLOSE_BLOCKS = 48  # a log of this many ordinary blocks is read closely as a whole
_TAIL_BLOCKS = 12
_LEAST_BLOCKS = 6
_LINES_PER_BLOCK = 600
MAX_REMEMBERED = 300_000
_JUDGED_PER_BLOCK = 3
_ALARMING = 8
_MARKS = ("error:", "fail:", "failed\n", "<<< ", "exit", "not ", "undefined", "unexpected-")
_WORDS = tuple(word.encode() for word in (*kinds.ALARM_WORDS, *_MARKS))
_JSON_WORDS = (*_WORDS, *(mark.encode() for mark in LEVEL_MARKS))
_RATINGS = (
    *(
        (kinds.EXIT_FAILED, 14),
        (kinds.DECISIVE, 12),
        (kinds.FAILED_TEST, 10),
        (kinds.DIAGNOSTIC, 8),
        (kinds.VERDICT | kinds.FALLOUT, 7),
    ),
    *((kinds.LOGGED_ERROR, 4), (kinds.BAD, 2)),
)


class BlockFilter:
    """Only lines of a shape not seen before count, so repetition costs little and earns nothing."""

    def __init__(self, store: BlockStore, familiar: Iterable[int] = ()) -> None:
        self._store = store
        self._familiar = frozenset(familiar)
        self._seen: set[int] = set()
        self._previous = b""
        self._ratings: list[float] = []
        self._with_steps = [0]
        self._usual_novelty = 0.0

    def catch_up(self) -> None:
        for block in self._store.blocks[len(self._ratings) :]:
            data = b"" if block.giant else self._store.read(block.start, block.end)
            if data != self._previous and (b"[group]Run " in data or b"[Pipeline] sh" in data):
                self._with_steps.append(len(self._ratings))
            self._ratings.append(_ALARMING if block.giant else self._rate(data))

    def choose(self, wanted: Sequence[int] = ()) -> list[Block]:
        """The end, the beginning, the `wanted` blocks and the best rated ones, each with its neighbours.

        For the best few, also the block in which their step begins.
        """
        self.catch_up()
        blocks, ratings = self._store.blocks, self._ratings
        last = len(blocks) - 1
        best = sorted((at for at in range(last + 1) if ratings[at]), key=lambda at: (ratings[at], at), reverse=True)
        first_alarm = [at for at in range(last + 1) if ratings[at] >= _ALARMING][:1]
        leads = [*best[:2], *first_alarm, *wanted, *best[2:CLOSE_BLOCKS]]
        order = [last, *leads[:3], *wanted[:1], 0, *(at + side for at in leads[:3] for side in (-1, 1))]
        order += (self._with_steps[bisect_right(self._with_steps, at) - 1] for at in leads[:3])
        order += range(last, last - _TAIL_BLOCKS, -1)
        order += (at + side for at in leads for side in (0, -1, 1))
        chosen: list[int] = []
        spent = 0.0
        for at in dict.fromkeys(at for at in order if 0 <= at <= last):
            spent += effort(blocks[at])
            if spent > CLOSE_BLOCKS and len(chosen) >= _LEAST_BLOCKS:
                break
            chosen.append(at)
        return [blocks[at] for at in sorted(chosen)]

    def _rate(self, data: bytes) -> float:
        if data == self._previous:
            return 0
        self._previous = data
        keys = list(map(hash, shapes(data)))
        new = set(keys) - self._seen - self._familiar
        # A few new lines amid repetition may be a cause that never says "error".
        surprise = len(new) / (len(new) + 10 * self._usual_novelty + 1)
        self._usual_novelty += (len(new) - self._usual_novelty) / 8
        if not new:
            return 0
        if len(self._seen) > MAX_REMEMBERED // 2:
            self._seen.clear()
        self._seen |= new
        examples = dict(zip(keys, data.split(b"\n"), strict=True))
        novel = b"\n".join(compress(examples.values(), map(new.__contains__, examples)))
        words = _JSON_WORDS if data.startswith(b'{"') else _WORDS
        return 3 * surprise + max(map(_rating, lines_holding(novel, words, _JUDGED_PER_BLOCK)), default=0)


def effort(block: Block) -> float:
    """The cost of a close look, in ordinary blocks."""
    return 4 if block.giant else max((block.end - block.start) / BLOCK_BYTES, block.lines / _LINES_PER_BLOCK)


def _rating(line: bytes) -> int:
    last_state = line.rstrip().rpartition(b"\r")[2]  # spares cleaning a whole progress bar
    found = kinds.classify(as_plain(without_prefix(without_stamp(clean(decode_text(last_state))))))
    return next((rating for kind, rating in _RATINGS if found & kind), 0)
