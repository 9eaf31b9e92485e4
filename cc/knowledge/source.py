"""Fits a source file into a number of tokens: whole, or as an outline with the relevant parts whole."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from cc.core.excerpt import Excerpt, LineRange, line_ranges
from cc.knowledge.numbering import GAP, MAX_LINE_CHARS, numbered, numbered_row
from cc.knowledge.outline import MAX_CHARS, Definition, definitions
from cc.text.tokens import estimate_tokens

_GAP_TOKENS = estimate_tokens(f"{GAP}\n")
_HEAD_LINES = 15
_MAX_MENTIONS = 30
_MAX_MISSES = 50


class SourceFile:
    """A redacted file, and what matters in it: some of its lines, and whatever the question names."""

    def __init__(
        self, path: str, text: str, *, focus: Sequence[int] = (), question: str = "", outline: bool = True
    ) -> None:
        self._path = path
        self._text = text
        self._lines = text.removesuffix("\n").split("\n")
        self._focus = focus
        self._question = question
        self._outline = outline and len(text) <= MAX_CHARS

    def parse(self) -> None:
        """Do the slow part of `fit` now."""
        _ = self._definitions

    def fit(self, tokens: int, outline_share: float = 1.0) -> Excerpt:
        """A file that does not fit whole takes only `outline_share` of the tokens."""
        total = len(self._lines)
        if len(self._text) <= tokens * 8:
            whole = "\n".join(f"{number}\t{line}" for number, line in enumerate(self._lines, 1))
            if estimate_tokens(whole) <= tokens:
                return Excerpt(whole, ((1, total),), (), total)
        heading = f"[{total:,} lines in all; {GAP} marks a gap]"
        kept = self._choose(int(tokens * outline_share) - estimate_tokens(f"{heading}\n") - _GAP_TOKENS)
        ranges = line_ranges(kept)
        between = pairwise(((0, 0), *ranges, (total + 1, 0)))
        gaps = tuple((end + 1, start - 1) for (_, end), (start, _) in between if end + 1 < start)
        shortened = tuple(sorted(number for number in kept if len(self._lines[number - 1]) > MAX_LINE_CHARS))
        text = f"{heading}\n{numbered(self._lines, kept)}" if kept else ""
        return Excerpt(text, ranges, gaps, total, shortened)

    def _choose(self, room: int) -> set[int]:
        kept: set[int] = set()
        misses = 0
        for first, last in self._wishes():
            new = [n for n in range(max(first, 1), min(last, len(self._lines)) + 1) if n not in kept]
            if not new or len(new) > room:
                continue
            cost = _GAP_TOKENS + estimate_tokens("".join(f"{numbered_row(self._lines, number)}\n" for number in new))
            if cost <= room:
                kept.update(new)
                room -= cost
            elif (misses := misses + 1) > _MAX_MISSES:
                break
        return kept

    def _wishes(self) -> Iterator[LineRange]:
        """Ranges to keep whole or not at all, the most wanted first."""
        around = [[found for found in self._definitions if _holds(found, line)] for line in self._focus]
        asked = [found for found in self._definitions if _short_name(found) in self._asked]
        yield from _windows(self._focus, 0, 3)
        yield from (found.signature for found in (*(found for nest in around for found in nest), *asked))
        yield from _windows(self._focus, 8)
        yield from ((found.first_line, found.last_line) for found in (*(nest[-1] for nest in around if nest), *asked))
        yield from _windows(self._focus, 20)
        yield from ((found.first_line, min(found.last_line, found.signature[1] + _HEAD_LINES)) for found in asked)
        yield from _windows(self._mentions, 2)
        yield 1, _HEAD_LINES
        yield from (found.signature for found in sorted(self._definitions, key=self._distance))
        holders = (found for found in self._definitions if any(_holds(found, line) for line in self._mentions))
        yield from ((found.first_line, found.last_line) for found in sorted(holders, key=lambda found: -found.depth))
        if not self._focus and not self._definitions:
            yield from ((1, last) for last in range(_HEAD_LINES, len(self._lines) + _HEAD_LINES, _HEAD_LINES))

    def _distance(self, found: Definition) -> tuple[int, int]:
        return found.depth, min((abs(found.first_line - line) for line in self._focus), default=0)

    @cached_property
    def _definitions(self) -> list[Definition]:
        return definitions(self._path, self._text) if self._outline else []

    @cached_property
    def _asked(self) -> set[str]:
        return set(re.findall(r"\w{3,}", self._question.lower()))

    @cached_property
    def _mentions(self) -> list[int]:
        """The lines that hold a word of the question, rare words first. A common word says nothing."""
        text = self._text.lower()
        counts = {word: text.count(word) for word in sorted(self._asked)[:100] if len(word) > 3}
        rare = sorted((word for word, count in counts.items() if 0 < count <= _MAX_MENTIONS), key=counts.__getitem__)
        lines = text.split("\n") if rare else []
        return [number for word in rare[:10] for number, line in enumerate(lines, 1) if word in line][:_MAX_MENTIONS]


def _short_name(found: Definition) -> str:
    return found.name.lower().rpartition("::")[2].rpartition(".")[2]


def _holds(found: Definition, line: int) -> bool:
    return found.first_line <= line <= found.last_line


def _windows(lines: Sequence[int], *reaches: int) -> Iterator[LineRange]:
    return ((line - reach, line + reach) for reach in reaches for line in lines)
