"""Clues in the scores of a trace."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from cc.core.results import LineScores
from cc.knowledge.suspects.clues import Clue
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import Symbol

_RUN = "failing tests run it"


class ScoredSymbols:
    """The symbols that hold scored lines."""

    def __init__(self, index: SymbolIndex, scores: LineScores) -> None:
        self._held: dict[Symbol, dict[int, float]] = {}  # the best line first
        for path, lines in scores.items():
            for line in sorted(lines, key=lambda line: (-lines[line], line)):
                if symbol := index.module(path).symbol_at(line):
                    self._held.setdefault(symbol, {})[line] = lines[line]
        self._best = {symbol: max(lines.values()) for symbol, lines in self._held.items()}
        self._order = sorted(best for symbol, best in self._best.items() if not symbol.is_test) or [1]

    def by_score(self, reason: str = _RUN) -> Iterator[Clue]:
        for symbol, lines in self._held.items():
            best = self._best[symbol]
            telling = tuple(line for line, score in lines.items() if score >= 0.8 * best)
            yield Clue(symbol, min(1, best / self._order[-1]), reason, telling)

    def by_rank(self) -> Iterator[Clue]:
        """A score says less where many functions reach it."""
        for symbol, best in self._best.items():
            as_good = len(self._order) - bisect_left(self._order, best)
            yield Clue(symbol, 1 - math.log(max(1, as_good)) / math.log(len(self._order) + 1), _RUN)
