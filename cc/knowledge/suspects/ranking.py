"""Weighs all the evidence together."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from cc.base.languages import language_of
from cc.core.results import LineScores
from cc.knowledge.outline import can_outline
from cc.knowledge.references import FileReference
from cc.knowledge.suspects import changes, output
from cc.knowledge.suspects.calls import CallGraph
from cc.knowledge.suspects.clues import Clue, Observed
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import Symbol
from cc.text.failures.record import failed_tests
from cc.workspace.kinds import is_test
from cc.workspace.project import Project

# What each kind of evidence counts for. A symbol gets the best clue of each kind.
WEIGHTS = {
    "blamed": 6,
    "witnessed": 5,
    "uncommitted": 3,
    "named": 1.2,
    "traced": 2,
    "data": 1.5,
    "called": 1,
    "words": 0.6,
    "recent": 1,
}
_NOT_RUN = 0.3  # for a function that the trace saw no failing test run
_TESTS_SHOWN = 2
_TRACED_FILES = 30
_DATA_USERS = 12


@dataclass
class Contender:
    symbol: Symbol
    clues: dict[str, Clue] = field(default_factory=dict)
    factor: float = 1

    @property
    def score(self) -> float:
        return self.factor * sum(WEIGHTS[kind] * clue.weight for kind, clue in self.clues.items())

    @property
    def evidence(self) -> list[Clue]:
        """The weightiest first."""
        return [self.clues[kind] for kind in sorted(self.clues, key=lambda k: -WEIGHTS[k] * self.clues[k].weight)]


class SuspectRanking:
    def __init__(
        self,
        project: Project,
        index: SymbolIndex,
        text: str,
        named: Mapping[str, Sequence[FileReference]],
        observed: Observed,
    ) -> None:
        """`text` is the failure, and `named` the project's files that it names."""
        self._index = index
        self._found: dict[Symbol, Contender] = {}
        self.edits = changes.uncommitted_edits(project, index) if project.is_git else []
        failed = observed.failed or failed_tests(text)
        starts = [*output.place_clues(index, named), *output.failed_test_clues(index, failed, named)]
        starts += (*output.symbol_clues(index, text), *output.message_clues(index, text))
        witnessed = list(self._witnessed(observed))
        starts += witnessed
        traced = sorted(observed.traced, key=lambda path: -max(observed.traced[path].values()))[:_TRACED_FILES]
        mentioned = dict.fromkeys(filter(can_outline, re.findall(r"\w[\w./-]*", f"{observed.check} {text}")))
        paths = [*named, *(path for path in mentioned if path in index.files)]
        if not (starts or traced or paths):
            paths = list(filter(is_test, index.sources))[:_TRACED_FILES]
        graph = CallGraph(index, (*(clue.symbol.path for clue in starts), *traced, *paths))
        self._add("named", starts[: len(starts) - len(witnessed)])
        self._add("witnessed", witnessed)
        self._add("called", graph.follow(starts or self._whole_files(paths)))
        self._add("words", self._similar(graph.symbols, text, starts))
        self._add("traced", self._by_line({path: observed.traced[path] for path in traced}, "failing tests run it"))
        self._add("blamed", self._by_line(observed.blamed, "the check passes without this uncommitted change"))
        self._discount_unrun(observed.traced)
        self._add("data", self._data_of_the_likeliest(graph))
        self._add_edits(project)

    @property
    def candidates(self) -> list[Contender]:
        """The likeliest first. A test is no suspect unless it has changed, but the failing ones show what is wanted."""
        ranked = sorted(self._found.values(), key=lambda candidate: -candidate.score)
        failing = [one for one in ranked if is_test(one.symbol.path) and "named" in one.clues][:_TESTS_SHOWN]
        return [
            one
            for one in ranked
            if one in failing
            or one.clues.keys() & {"blamed", "witnessed", "uncommitted"}
            or (not is_test(one.symbol.path) and (one.symbol.kind != "import" or "named" in one.clues))
        ]

    def _add(self, kind: str, clues: Iterable[Clue]) -> None:
        for clue in list(clues):
            known = self._found.setdefault(clue.symbol, Contender(clue.symbol)).clues
            best = max(known.get(kind, clue), clue, key=lambda one: one.weight)
            known[kind] = best._replace(lines=(*known[kind].lines, *clue.lines)) if kind in known else clue

    def _add_edits(self, project: Project) -> None:
        """The more has changed, the less one change says. A commit counts only where it touches a suspect."""
        for edit in self.edits:
            is_minor = edit.file is None or is_test(edit.path) or not can_outline(edit.path)
            weight = (0.25 if is_minor else 1) * min(1, math.sqrt(8 / len(self.edits)))
            self._add("uncommitted", changes.edit_clues(self._index, edit, weight))
        paths = list(dict.fromkeys(one.symbol.path for one in self.candidates))[: changes.MAX_FILES]
        committed = changes.committed_edits(project, paths, self.edits) if project.is_git else []
        for number, edit in enumerate(committed):
            weight = 1 / math.sqrt(1 + number / 4 + len(edit.lines) / 20)
            clues = changes.edit_clues(self._index, edit, weight)
            self._add("recent", (clue for clue in clues if clue.symbol in self._found))
        self.edits += committed

    def _witnessed(self, observed: Observed) -> Iterator[Clue]:
        for path, line, weight, reason in observed.witnessed:
            if path in self._index.files and (symbol := self._index.module(path).symbol_at(line)):
                yield Clue(symbol, weight, reason, (line,))
        reason = "the failing test passes alone, and fails after this"
        for test in observed.polluters:
            clues = list(output.failed_test_clues(self._index, [test], {}))
            yield from (clue._replace(reason=reason) for clue in clues)
            if not clues and test.file in self._index.files:  # JavaScript's tests have titles, and no names.
                module = self._index.module(test.file)
                found = (
                    one
                    for one in module.symbols
                    if (test.name in module.code(one) if test.name else one.kind == "statement")
                )
                yield from (Clue(symbol, 1, reason) for symbol in islice(found, 3))

    def _whole_files(self, paths: list[str]) -> list[Clue]:
        symbols = (symbol for path in paths if is_test(path) for symbol in self._index.module(path).symbols)
        return [Clue(symbol, 0.5, "the tests use it") for symbol in symbols]

    def _by_line(self, scores: LineScores, reason: str) -> Iterator[Clue]:
        top = max((max(lines.values()) for path, lines in scores.items() if not is_test(path)), default=1)
        for path, lines in scores.items():
            held: dict[Symbol, list[int]] = {}
            for line in sorted(lines, key=lambda line: (-lines[line], line)):
                if symbol := self._index.module(path).symbol_at(line):
                    held.setdefault(symbol, []).append(line)
            for symbol, own in held.items():
                relevant = tuple(line for line in own if lines[line] >= 0.8 * lines[own[0]])
                yield Clue(symbol, min(1, lines[own[0]] / top), reason, relevant)

    def _discount_unrun(self, traced: LineScores) -> None:
        languages = {language_of(path).family for path in traced if not is_test(path)}
        for symbol, one in self._found.items():
            if symbol.kind == "function" and language_of(symbol.path).family in languages and not is_test(symbol.path):
                one.factor = 1 if one.clues.keys() & {"traced", "named", "witnessed"} else _NOT_RUN

    def _data_of_the_likeliest(self, graph: CallGraph) -> Iterator[Clue]:
        """Tables, patterns and class attributes are set at import, where no trace sees them."""
        users = [one for one in self.candidates if "traced" in one.clues][:_DATA_USERS]
        for user in users:
            clue = user.clues["traced"]
            used = [
                *graph.used_by(user.symbol, clue.lines),
                *([(user.symbol.parent, 0.7)] if user.symbol.parent else []),
            ]
            for symbol, share in used:
                if symbol.kind in ("statement", "type"):
                    yield Clue(symbol, clue.weight * share, f"{user.symbol.full_name} uses it")

    def _similar(self, symbols: list[Symbol], text: str, starts: list[Clue]) -> Iterator[Clue]:
        """By the rare words that they share with the failing tests."""
        tests = (clue.symbol for clue in starts if is_test(clue.symbol.path))
        wanted = _words("\n".join((*(self._index.module(test.path).code(test) for test in tests), text[:2000])))
        own = {one: _words(self._index.module(one.path).code(one)) for one in symbols if not is_test(one.path)}
        spread = Counter(word for words in own.values() for word in words)
        scores = {
            symbol: sum(math.log(len(own) / spread[word]) ** 2 for word in words & wanted) / math.sqrt(len(words) + 20)
            for symbol, words in own.items()
        }
        top = max(scores.values(), default=0)
        for symbol, score in scores.items():
            if score > top / 5:
                yield Clue(symbol, score / top, "it shares rare words with the failure")


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}", text)}
