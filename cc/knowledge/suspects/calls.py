"""Follows names from the failing test to their definitions, through imports and re-exports."""

import heapq
import math
from collections.abc import Iterable, Iterator
from itertools import count

from cc.base.languages import language_of
from cc.knowledge.suspects.clues import Clue
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import DEFAULT_EXPORT, WORD, Symbol

MAX_PARSED_CHARS = 900_000
MAX_VISITED = 400
_MAX_NAMESAKES = 100  # A name with more definitions tells nothing, and following them all takes quadratic time.
_STEP = 0.7  # what a weight keeps from caller to callee
_OTHER_LINE = 0.7  # for a name that is not on the failing line
_CONSTRUCTORS = ("__init__", "__new__", "__call__", "constructor")


class CallGraph:
    """It goes by names alone, among the files that its starting points import."""

    def __init__(self, index: SymbolIndex, paths: Iterable[str], *, is_traced: bool = False) -> None:
        """With a trace, `paths` already hold the code that has run, so imports are followed only a little way."""
        self._index = index
        reached = self._reachable(paths, MAX_PARSED_CHARS // (8 if is_traced else 1))
        self.symbols = [symbol for path in reached for symbol in index.module(path).symbols]
        self._by_name: dict[str, list[Symbol]] = {}
        self._members: dict[Symbol, list[Symbol]] = {}
        for symbol in self.symbols:
            for name in symbol.defines - {DEFAULT_EXPORT}:
                self._by_name.setdefault(name, []).append(symbol)
            if symbol.parent:
                self._members.setdefault(symbol.parent, []).append(symbol)
        self._by_name = {name: found for name, found in self._by_name.items() if len(found) <= _MAX_NAMESAKES}

    def follow(self, starts: Iterable[Clue]) -> Iterator[Clue]:
        order = count()
        waiting = [(-clue.weight, next(order), clue) for clue in starts]
        heapq.heapify(waiting)
        first, seen = {clue.symbol for _, _, clue in waiting}, set[Symbol]()
        while waiting and len(seen) < MAX_VISITED:
            clue = heapq.heappop(waiting)[2]
            if clue.symbol in seen:
                continue
            seen.add(clue.symbol)
            if clue.symbol not in first:
                yield clue
            reason = f"{clue.symbol.full_name} uses it" if clue.symbol.name and clue.symbol.kind != "import" else ""
            for symbol, share in self.used_by(clue.symbol, clue.lines):
                weight = clue.weight * share * (1 if symbol.kind == "import" else _STEP)
                heapq.heappush(waiting, (-weight, next(order), Clue(symbol, weight, reason or clue.reason)))

    def used_by(self, user: Symbol, lines: Iterable[int] = ()) -> Iterator[tuple[Symbol, float]]:
        """Each with how sure that is. Names on the given lines count more than the rest."""
        module = self._index.module(user.path)
        code = module.code(user)
        near = {word for line in lines for word in WORD.findall(module.lines[line - 1])}
        for name in dict.fromkeys(WORD.findall(code)):
            found = [
                symbol
                for symbol in self._by_name.get(name, ())
                if symbol is not user
                and language_of(symbol.path).family == language_of(user.path).family
                and (symbol.path == user.path or symbol.kind != "import" or user.kind == "import")
            ]
            share = (_OTHER_LINE if near and name not in near else 1) / math.sqrt(len(found) or 1)
            yield from ((symbol, share) for symbol in found)
        for member in self._members.get(user, ()):
            is_implied = user.kind == "function" or member.name in _CONSTRUCTORS
            yield member, 1 if is_implied else 0.6 if member.name.startswith("__") else 0.3
        if user.kind != "import":
            return
        for path in self._index.imports.imported(user.path, code):
            yield from ((one, 1) for one in self._index.module(path).symbols if DEFAULT_EXPORT in one.defines)

    def _reachable(self, paths: Iterable[str], room: int) -> Iterator[str]:
        """The nearest first. A file that has been parsed already takes no room."""
        waiting, imports = list(dict.fromkeys(paths)), self._index.imports
        known = set(waiting)
        for path in waiting:
            module = self._index.module(path)
            text = module.text
            if module.is_parsed or len(text) <= room:
                room -= 0 if module.is_parsed else len(text)
                yield path
                found = dict.fromkeys((*imports.imported(path, text), *imports.same_package(path)))
                waiting += (other for other in found if other not in known)
                known.update(found)
            if room < MAX_PARSED_CHARS // 100:
                break
