"""Clues in what code has in common with the failing tests: its name, its file's name, its words and its strings."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cc.core.results import LineScores, TestId
from cc.knowledge.suspects.clues import Clue
from cc.knowledge.suspects.failing_tests import FailingTest
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import STRING, Symbol

_FAILURE_CHARS = 2500
_VARIABLE_TEXT = re.compile(r"\$?\{[^{}]*\}|%\S{1,4}|\\.")
_LEAST_STRING = 4
_IDLE_WORDS = frozenset(("test", "spec", "unit", "init", "index", "src", "lib", "mod", "main", "case", "py", "js"))


class Likeness:
    def __init__(
        self, index: SymbolIndex, tests: Sequence[FailingTest], failed: Sequence[TestId], text: str, files: list[str]
    ) -> None:
        """`text` is the failure, and `files` are those of its tests."""
        self._index = index
        self._text = text[:_FAILURE_CHARS]
        self._code = "\n".join(index.module(one.symbol.path).lines[line - 1] for one in tests for line in one.shown)
        titles = [test.symbol.full_name for test in tests if not test.is_helper]
        titles += [" ".join((*one.suites, one.name)) for one in failed[:6]]
        self._title = stems(" ".join(titles))
        self._files = files

    def by_name(self, symbols: Sequence[Symbol]) -> Iterator[Clue]:
        names = {symbol: stems(symbol.full_name) - _IDLE_WORDS for symbol in symbols}
        rarity = _rarity([*names.values()])
        for symbol, words in names.items():
            if shared := words & self._title:
                weight = sum(rarity[word] for word in shared) / (sum(rarity[word] for word in words) + 0.3)
                yield Clue(symbol, weight, "it is named like the failing test")

    def by_file(self, symbols: Sequence[Symbol]) -> Iterator[Clue]:
        weights = {path: self.of_file(path) for path in {symbol.path for symbol in symbols}}
        reason = "its file is named like the test's"
        return (Clue(symbol, weights[symbol.path], reason) for symbol in symbols if weights[symbol.path])

    def of_file(self, path: str) -> float:
        """Mostly by the file's own name, and a little by its folder's."""
        own, folder = _path_words(path)
        best = 0.0
        for name, outer in map(_path_words, self._files):
            direct = len(own & name) / len(own | name) if own else 0
            best = max(best, 0.7 * math.sqrt(direct) + 0.3 * bool((own | folder) & outer or folder & name))
        return best

    def by_words(self, symbols: Sequence[Symbol]) -> Iterator[Clue]:
        own = {one: stems(f"{one.full_name} {self._index.module(one.path).code(one)}") for one in symbols}
        rarity = _rarity([*own.values()])
        wanted = stems(f"{self._code}\n{self._text}")

        def score(words: frozenset[str]) -> float:
            shared = sum(rarity[word] ** 2 * (2 if word in self._title else 1) for word in words & wanted)
            return shared / math.sqrt(len(words) + 20)

        scores = {symbol: score(words) for symbol, words in own.items()}
        top = max(scores.values(), default=0)
        reason = "it shares rare words with the failure"
        return (Clue(symbol, value / top, reason) for symbol, value in scores.items() if value > top / 10)

    def by_strings(self, symbols: Sequence[Symbol], traced: LineScores) -> Iterator[Clue]:
        """A string counts the more, the longer it is and the fewer functions have run it."""
        holders: dict[str, dict[Symbol, int]] = {}
        for symbol in symbols:
            module, ran = self._index.module(symbol.path), traced.get(symbol.path)
            for line in module.code_lines(symbol):
                if ran is None or line in ran:
                    for piece in self._shared_strings(module.lines[line - 1]):
                        holders.setdefault(piece, {}).setdefault(symbol, line)
        for piece, found in holders.items():
            weight = min(1, len(piece) / 12) / len(found)
            reason = "it holds a string of the failure"
            yield from (Clue(symbol, weight, reason, (line,)) for symbol, line in found.items())

    def _shared_strings(self, line: str) -> Iterator[str]:
        for _, string in STRING.findall(line[:400]):
            for piece in map(str.strip, _VARIABLE_TEXT.split(string)):
                if len(piece) >= _LEAST_STRING and (piece in self._text or piece in self._code):
                    yield piece


def stems(text: str) -> frozenset[str]:
    """Its words, also those within a name, without their commonest endings."""
    return frozenset(map(_stem, set(re.findall(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+", text))))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ing|ers?|ed|es|e|s)$", "", word.lower())


def _rarity(documents: Sequence[frozenset[str]]) -> dict[str, float]:
    """Near 1 for a word that one document holds, and near 0 for one that all do."""
    spread = Counter(word for words in documents for word in words)
    total = len(documents) + 10
    return {word: math.log(total / count) / math.log(total) for word, count in spread.items()}


def _path_words(path: str) -> tuple[frozenset[str], frozenset[str]]:
    """Those of its own name and of its folder's. A file such as `index.js` goes by its folder's name."""
    parts = [stems(part) - _IDLE_WORDS for part in os.path.splitext(path)[0].split("/")]
    own, folder, *_ = (*filter(None, reversed(parts)), frozenset[str](), frozenset[str]())
    return own, folder
