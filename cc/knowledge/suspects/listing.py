"""Chooses the code to send: the failing test, the few best suspects whole, and the others by name."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, groupby, islice, repeat
from typing import NamedTuple

from cc.core.excerpt import Excerpt, Suspect, line_ranges
from cc.knowledge.numbering import GAP, numbered, numbered_row
from cc.knowledge.suspects.changes import Edit, shown_edits
from cc.knowledge.suspects.failing_tests import FailingTest
from cc.knowledge.suspects.ranking import Contender
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import SourceModule, Symbol
from cc.text.tokens import estimate_tokens

MAX_TOKENS = 5800  # More code finds little more, and the model can read on.
MAX_CANDIDATES = 150
SUSPECTS_NAMED = 10
LEAST_WORTH = 0.016  # Code is sent if 1,000 characters of it have this chance of holding the fault.
# All the code that is sent must have this chance of holding it. With no trace, the chances are mere guesses.
COVERED_IF_TRACED, COVERED_IF_NOT = 0.7, 0.95
_DOUBT = 1.3  # Scores are surer than they should be on a project that the weights were not fitted to.
_DOUBT_FOR_A_TEST = 0.15
_HINTS_WRONG = 0.25  # the chance that a crash or a recent change is not where the fault is
_EXPLAINED = 3  # suspects whose reasons are sent
_TEST_WORTHS = (math.inf, 0.05, 0.02)  # the chance that the model needs each failing test
_HELPER_WORTH = 0.1
_LEAST_CHANCES = (1, 0.06, 0.04)  # The best suspects are sent even where one of them stands out.
_SENT_FIRST = 5  # suspects; otherwise many short functions of little chance could fill the room of a long one
_LONG_COMMENT = 4  # lines
_WHOLE_LINES = 80  # Of a longer function, the lines that the evidence names are sent first.
_NEAR = 3  # lines
_SMALL_FILE_LINES = 60  # With all of such a file, the model can edit it at once.
_OVERHEAD = 150  # characters; so that trivial functions do not win by their size alone


class Piece(NamedTuple):
    chance: float
    path: str
    lines: Sequence[int]


class Listing:
    def __init__(
        self, index: SymbolIndex, candidates: Sequence[Contender], tests: Sequence[FailingTest], sent: set[str]
    ) -> None:
        self._sent = sent
        self._index = index
        self._tests = [test for test in tests if not test.is_helper]
        self._helpers = [test for test in tests if test.is_helper]
        self._candidates = candidates[:MAX_CANDIDATES]

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        return tuple(
            Suspect(
                one.symbol.path,
                one.symbol.lines[0],
                one.symbol.lines[-1],
                one.symbol.full_name,
                round(one.score, 2),
                tuple(dict.fromkeys(clue.reason for clue in one.evidence))[:2],
            )
            for one in islice(self._distinct(), SUSPECTS_NAMED)
        )

    def _distinct(self) -> Iterator[Contender]:
        """A function inside a short one that ranks higher is part of that."""
        short: set[Symbol | None] = set()
        for one in self._candidates:
            if one.symbol.parent not in short:
                yield one
            first, last = self._index.module(one.symbol.path).span(one.symbol)
            if one.symbol.kind == "function" and last - first < _WHOLE_LINES:
                short.add(one.symbol)

    def fit(self, tokens: int) -> Excerpt:
        tokens = min(tokens, MAX_TOKENS)
        named = enumerate(self.suspects[: tokens // 300])
        heading = "\n".join(str(one if at < _EXPLAINED else one._replace(reasons=())) for at, one in named)
        room = tokens - estimate_tokens(heading) - 5
        kept: dict[str, set[int]] = {}
        for piece in self._worthwhile():
            new = set(piece.lines) - kept.get(piece.path, set())
            if new and len(new) < room:
                text = self._rows(piece.path, sorted(new)) + f"{GAP}\n" * len(line_ranges(new))
                if piece.path not in kept:
                    text += f"\n{piece.path}:\n{GAP}\n"
                if (cost := estimate_tokens(text)) <= room:
                    room -= cost
                    kept.setdefault(piece.path, set()).update(new)
        blocks = [f"{path}:\n{numbered(self._index.module(path).lines, lines)}" for path, lines in kept.items()]
        return Excerpt("\n\n".join(filter(None, (heading, *blocks))) if kept else "")

    def changes(self, edits: Sequence[Edit]) -> str:
        """What the suspects' lines were before, the likeliest first."""
        ranks = {
            (one.symbol.path, line): rank
            for rank, one in reversed(list(enumerate(self._candidates[: 2 * SUSPECTS_NAMED])))
            for line in one.symbol.lines
        }

        def rank(edit: Edit) -> int:
            return min(ranks.get((edit.path, line), MAX_CANDIDATES) for line in edit.lines)

        wanted = [(edit, edit.file) for edit in sorted(edits, key=rank) if edit.file and rank(edit) < MAX_CANDIDATES]
        return shown_edits(self._index.guard, wanted)

    def _worthwhile(self) -> list[Piece]:
        """The failing test and the likeliest suspects, and then what gives the most chance for its size."""
        tests = [*zip(self._tests, _TEST_WORTHS, strict=False), *zip(self._helpers, repeat(_HELPER_WORTH))]
        pieces = [Piece(worth, test.symbol.path, (*_heads(test.symbol), *test.shown)) for test, worth in tests]
        # The more tests fail, the likelier it is that there are several faults.
        doubt = _DOUBT + _DOUBT_FOR_A_TEST * max(0, len(self._tests) - 1)
        with_hints = _chances([one.score / doubt for one in self._candidates])
        without = _chances([one.score_without_hints / doubt for one in self._candidates])
        chances = [own + _HINTS_WRONG * (other - own) for own, other in zip(with_hints, without, strict=True)]
        wholes: list[tuple[float, float]] = []
        leading = pieces[:1] if self._tests else []
        for candidate, chance, least in zip(self._candidates, chances, chain(_LEAST_CHANCES, repeat(0)), strict=False):
            own = list(self._pieces(candidate, max(chance * max(1, len(self._tests)), least)))
            if len(wholes) < _SENT_FIRST:
                leading.append(own[0])
            wholes.append((self._worth(own[0]), chance))
            pieces += own
        is_traced = any("traced" in one.clues for one in self._candidates)
        least_worth = _least_worth(wholes, COVERED_IF_TRACED if is_traced else COVERED_IF_NOT)
        valued = [(self._worth(piece), piece) for piece in pieces if piece.path not in self._sent]
        valued.sort(key=lambda pair: (pair[1] not in leading, -pair[0]))
        return [piece for worth, piece in valued if worth >= least_worth]

    def _worth(self, piece: Piece) -> float:
        return 1000 * piece.chance / (len(self._rows(piece.path, piece.lines)) + _OVERHEAD)

    def _pieces(self, candidate: Contender, chance: float) -> Iterator[Piece]:
        """The first is the symbol itself."""
        symbol = candidate.symbol
        module, heads = self._index.module(symbol.path), _heads(symbol)
        # What lies between a class's methods is mostly blank lines and headings.
        body = module.code_lines(symbol) if symbol.kind == "type" else _without_prose(module, symbol.lines)
        yield Piece(chance, symbol.path, (*heads, *body))
        if symbol.kind == "function":  # with the functions inside it
            first, last = module.span(symbol)
            yield Piece(chance, symbol.path, (*heads, *_without_prose(module, range(first, last + 1))))
        if len(module.lines) <= _SMALL_FILE_LINES and not symbol.is_test:
            code = dropwhile(lambda line: line in module.comments, range(1, len(module.lines) + 1))
            yield Piece(chance / 10, symbol.path, list(code))
        if len(body) > _WHOLE_LINES or candidate is self._candidates[0]:
            for clue in candidate.evidence:
                for lines in filter(None, (clue.lines[:1], clue.lines)):
                    near = {line + step for line in lines for step in range(-_NEAR, _NEAR + 1)}.intersection(body)
                    share = 0.6 if lines == clue.lines else 0.1
                    yield Piece(chance * share, symbol.path, (*heads, *lines, *near))

    def _rows(self, path: str, lines: Sequence[int]) -> str:
        return "".join(f"{numbered_row(self._index.module(path).lines, line)}\n" for line in set(lines))


def _chances(scores: list[float]) -> list[float]:
    odds = [math.exp(score) for score in scores]
    return [own / sum(odds) for own in odds]


def _least_worth(suspects: list[tuple[float, float]], wanted: float) -> float:
    """Each has its worth and its chance. Where none stands out, each is worth little, and yet more must be sent."""
    covered = 0.0
    for worth, chance in sorted(suspects, reverse=True):
        covered += chance
        if covered >= wanted:
            return min(worth, LEAST_WORTH)
    return LEAST_WORTH


def _without_prose(module: SourceModule, lines: Sequence[int]) -> list[int]:
    runs = (list(run) for _, run in groupby(lines, module.comments.__contains__))
    return [line for run in runs if run[0] not in module.comments or len(run) <= _LONG_COMMENT for line in run]


def _heads(symbol: Symbol) -> list[int]:
    heads = list(range(symbol.signature[0], symbol.signature[1] + 1))
    return [*heads, symbol.parent.signature[0]] if symbol.parent else heads
