"""Weighs all the evidence together."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from cc.base.languages import language_of
from cc.core.results import Place
from cc.knowledge.outline import can_outline
from cc.knowledge.references import FileReference
from cc.knowledge.suspects import changes, output
from cc.knowledge.suspects.calls import CallGraph
from cc.knowledge.suspects.clues import Clue, Observed, Witnessed
from cc.knowledge.suspects.failing_tests import definitions_of, failing_tests
from cc.knowledge.suspects.likeness import Likeness
from cc.knowledge.suspects.traced import ScoredSymbols
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import Symbol
from cc.text.failures.record import failed_tests, read_record
from cc.workspace.kinds import is_test
from cc.workspace.project import Project

# What each kind of evidence adds to the logarithm of a symbol's odds. A symbol gets the best clue of each kind.
# Those from "raised" to "no function" were fitted to the tuning cases of `benchmarks.faults`.
WEIGHTS = {
    "blamed": 14,
    "witnessed": 12,
    "uncommitted": 8,
    "recent": 2.5,
    "raised": 1.5,
    "named": 2.3,
    "traced": 2.7,
    "rank": 1.4,
    "data": 3.5,
    "called": 1.6,
    "name": 2.4,
    "file": 2.0,
    "words": 3.7,
    "string": 0.8,
    "size": 2.8,
    "not run": -1.5,
    "no function": -1.7,
    "harness": -3,
}
_CAUGHT = frozenset(("blamed", "witnessed", "uncommitted"))  # With these, even a test is a suspect.
_HINTS = ("witnessed", "uncommitted", "recent")
_TRACED_FILES = 24
_DATA_USERS = 12
_HARNESS_FILE = re.compile(r"(?i)(?:^|[/_-])(?:assert\w*|harness|test(?:er|utils?|ing|case)\w*|\w+tester)[/.]")
_HARNESS_NAME = re.compile(r"(?i)_*(?:assert|expect|raises)")


@dataclass
class Contender:
    symbol: Symbol
    clues: dict[str, Clue] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(WEIGHTS[kind] * clue.weight for kind, clue in self.clues.items())

    @property
    def score_without_hints(self) -> float:
        """A crash may come long after its cause, and what has just been changed may be innocent."""
        return sum(WEIGHTS[kind] * clue.weight for kind, clue in self.clues.items() if kind not in _HINTS)

    @property
    def evidence(self) -> list[Clue]:
        """The weightiest first."""
        kinds = sorted(self.clues, key=lambda kind: -WEIGHTS[kind] * self.clues[kind].weight)
        return [self.clues[kind] for kind in kinds if self.clues[kind].reason]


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
        if failed:
            record = read_record(text)
            named = output.without_warnings(named, text, record, observed.warnings)
            text = output.failure_itself(text, record)
        places = [place for place in observed.places if place.path in index.files]
        places += (Place(path, one.line) for path, references in named.items() for one in references if one.line)
        self.tests = failing_tests(index, failed, places, text)
        mentioned = dict.fromkeys(filter(can_outline, re.findall(r"\w[\w./-]*", f"{observed.check} {text}")))
        paths = [*named, *(path for path in mentioned if path in index.files)]
        test_files = [test.symbol.path for test in self.tests if not test.is_helper] or list(filter(is_test, paths))
        likeness = Likeness(index, self.tests, failed, text, list(dict.fromkeys(test_files)))
        traced = _best_traced(observed, likeness)
        self._add("named", output.clues_in(index, text, named, among=traced))
        self._add("raised", self._at_lines(observed.raised))
        self._add("witnessed", (*self._at_lines(observed.witnessed), *self._polluters(observed)))
        starts = [clue for one in self._found.values() if not _is_harness(one.symbol) for clue in one.clues.values()]
        starts += (Clue(test.symbol, 1 / (1 + 0.15 * at), "", test.shown) for at, test in enumerate(self.tests))
        if not (starts or traced or paths):
            paths = list(filter(is_test, index.sources))[:_TRACED_FILES]
        self._add_trace(observed, traced)
        graph = CallGraph(index, (*(clue.symbol.path for clue in starts), *traced, *paths), is_traced=bool(traced))
        self._add("called", graph.follow(starts or self._whole_files(paths)))
        self._add_likeness(likeness, observed, graph)
        self._add("data", self._data_of_the_likeliest(graph))
        blamed = ScoredSymbols(index, observed.blamed)
        self._add("blamed", blamed.by_score("the check passes without this uncommitted change"))
        self._add_edits(project)
        self._add_kinds(observed)

    @property
    def candidates(self) -> list[Contender]:
        """The likeliest first."""
        suspects = (
            one
            for one in self._found.values()
            if one.clues.keys() & _CAUGHT
            or not (one.symbol.is_test or (one.symbol.kind == "import" and "named" not in one.clues))
        )
        return sorted(suspects, key=lambda one: (-round(one.score, 6), one.symbol.path, one.symbol.lines[0]))

    def _add(self, kind: str, clues: Iterable[Clue]) -> None:
        for clue in list(clues):
            known = self._found.setdefault(clue.symbol, Contender(clue.symbol)).clues
            best = max(known.get(kind, clue), clue, key=lambda one: one.weight)
            known[kind] = best._replace(lines=(*known[kind].lines, *clue.lines)) if kind in known else clue

    def _add_trace(self, observed: Observed, paths: list[str]) -> None:
        scored = ScoredSymbols(self._index, {path: observed.traced[path] for path in paths})
        self._add("traced", scored.by_score())
        self._add("rank", scored.by_rank())

    def _add_likeness(self, likeness: Likeness, observed: Observed, graph: CallGraph) -> None:
        """With a trace, only what it has seen or the tests lead to is compared."""
        pool = dict.fromkeys((*self._found, *(() if observed.traced else graph.symbols)))
        symbols = [symbol for symbol in pool if not symbol.is_test and symbol.kind != "import"]
        self._add("words", likeness.by_words(symbols))
        self._add("string", likeness.by_strings(symbols, observed.traced))
        self._add("name", likeness.by_name(symbols))
        self._add("file", likeness.by_file([symbol for symbol in symbols if symbol in self._found]))

    def _add_kinds(self, observed: Observed) -> None:
        """What a symbol is says something too. Most faults are in long functions that the failing test has run."""
        languages = {language_of(path).family for path in observed.traced if not is_test(path)}
        for symbol, one in self._found.items():
            length = len(self._index.module(symbol.path).code_lines(symbol))
            is_seen = one.clues.keys() & {"traced", "named", "raised", "witnessed"}
            facts = {
                "size": min(1, math.log(1 + length, 60)),
                "not run": symbol.kind == "function" and language_of(symbol.path).family in languages and not is_seen,
                "no function": symbol.kind != "function",
                "harness": _is_harness(symbol),
            }
            one.clues |= {kind: Clue(symbol, weight, "") for kind, weight in facts.items() if weight}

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

    def _at_lines(self, places: Sequence[Witnessed]) -> Iterator[Clue]:
        for path, line, weight, reason in places:
            if path in self._index.files and (symbol := self._index.module(path).symbol_at(line)):
                yield Clue(symbol, weight, reason, (line,))

    def _polluters(self, observed: Observed) -> Iterator[Clue]:
        reason = "the failing test passes alone, and fails after this"
        for test in observed.polluters:
            symbols = list(definitions_of(self._index, [test], {}))
            if not symbols and test.file in self._index.files:  # JavaScript's tests have titles, and no names.
                module = self._index.module(test.file)
                found = (
                    one
                    for one in module.symbols
                    if (test.name in module.code(one) if test.name else one.kind == "statement")
                )
                symbols = list(islice(found, 3))
            yield from (Clue(symbol, 1, reason) for symbol in symbols)

    def _whole_files(self, paths: list[str]) -> list[Clue]:
        symbols = (symbol for path in paths if is_test(path) for symbol in self._index.module(path).symbols)
        return [Clue(symbol, 0.5, "the tests use it") for symbol in symbols]

    def _data_of_the_likeliest(self, graph: CallGraph) -> Iterator[Clue]:
        """Tables, patterns and class attributes are set at import, where no trace sees them."""
        users = [one for one in self.candidates if "traced" in one.clues][:_DATA_USERS]
        for user in users:
            clue = user.clues["traced"]
            for symbol, share in graph.used_by(user.symbol, clue.lines):
                if symbol.kind in ("statement", "type"):
                    yield Clue(symbol, clue.weight * share, f"{user.symbol.full_name} uses it")


def _best_traced(observed: Observed, likeness: Likeness) -> list[str]:
    """Parsing is slow, so only these files are looked into."""
    best = {path: max(lines.values()) for path, lines in observed.traced.items() if not is_test(path)}
    return sorted(best, key=lambda path: (-best[path] * (1 + likeness.of_file(path)), path))[:_TRACED_FILES]


def _is_harness(symbol: Symbol) -> bool:
    """The project's own assertions are on the stack of every test that fails."""
    return not symbol.is_test and bool(_HARNESS_NAME.match(symbol.name) or _HARNESS_FILE.search(symbol.path))
