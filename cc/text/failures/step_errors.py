"""The failures of one step that no test's name tells apart, and the lines by which each is known again."""

import heapq
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from cc.core.results import Diagnostic, Place, TestResult
from cc.text.failures.causes import Causes, distinct
from cc.text.failures.checks import failed_checks
from cc.text.failures.identity import statuses
from cc.text.logs.scan import kinds
from cc.text.logs.scan.steps import Step
from cc.text.logs.scan.template import template

MAX_ERRORS = 5000  # of one step
_OWN_LINES, _SHOWN_LINES = 5, 8  # the second with the likeliest of the step
_DOUBTFUL_LINES = 3
_SPECIFIC_WORDS = 6
_GAP_LINES = 20
_LINE_CHARS = 400
_COMPLAINT = kinds.BAD | kinds.LOCATION | kinds.DIFF
_MERE_STATUS = re.compile(r"(?i)exit(?:ed)? (?:with|code)|failed \d+ times|marked build|changed build|was cancell?ed")
_PLACE_OR_QUOTE = re.compile(r"""\w\.[A-Za-z]\w{0,4}(?::\d|\(\d|,? line)|://|\w/\w*[A-Za-z]|(?<!\w)[`'"‘].+[`'"’]""")
_IDENTIFIER = re.compile(r"[A-Za-z](?:_|::|\.|#)[A-Za-z]|[a-z](?!Error|Exception)[A-Z]")
# A count of things, or a pointer to what came before.
_SUMS_UP = re.compile(r"(?i)(?<![\w.:])(?:\d+ (?:[a-z]+ )?[a-z]{3,}\(?s\b|1 (?:[a-z]+ )?[a-z]{4,}\W*$)|\babove\b")
_PACKAGE_PREFIX = re.compile(r"^\S+ (?:build|test|lint)\S*: ")


class Failure(NamedTuple):
    step: Step
    lines: tuple[int, ...]  # numbers of the lines that show it, the most relevant first
    identifying: tuple[int, ...] = ()  # those that tell it from other failures, if it is no test's
    test: TestResult | None = None
    place: Place | None = None  # of a compiler's or a linter's error

    def identity(self, texts: Mapping[int, str]) -> str:
        """Of a failure that is no test's. `texts` has the lines with no secrets in them."""
        own = (texts[number] for number in self.identifying or self.lines)
        return "\n".join(sorted({f"{template(_PACKAGE_PREFIX.sub('', line))} {statuses(line)}" for line in own}))


class StepErrors:
    """Lines are given as indexes into the log's, except within a `Failure`."""

    def __init__(self, causes: Causes, step: Step, diagnostics: Sequence[Diagnostic] = ()) -> None:
        self._causes, self._step = causes, step
        self._places = {diagnostic.line: diagnostic.place for diagnostic in diagnostics}
        self._numbers, self._texts, self._kinds, _ = causes.lines
        self._relevant = causes.relevant([step])

    def beside_tests(self, told: Container[int]) -> list[Failure]:
        """A known failure of a test must not hide any other. `told` are the lines of the tests' messages."""
        return self._each(at for at in (*self._errors(), *self._ending()) if self._numbers[at] not in told)

    def alone(self) -> list[Failure]:
        """Tools work side by side, and shuffle their tests, so which of several errors comes first is chance."""
        errors, ending, first = self._errors(), self._ending(), self.first_error()
        if (ending and not errors) or not first:  # What it printed until it was ended is chance too.
            return self.with_evidence(self._each(errors + ending))
        own = self._among(first.identifying)
        errors = errors or self._tests_like(own)
        is_doubtful = not any(self._kinds[at] & kinds.ALARM for at in own)
        if errors and (is_doubtful or not set(own).isdisjoint(errors) or self._sums_up(own)):
            return self.with_evidence(self._each(errors + ending), first.lines)
        # In doubt, which lesser lines rank next to a plain complaint differs from run to run.
        if is_doubtful and (plain := [at for at in own if self._kinds[at] & kinds.BAD and self._is_specific(at)]):
            own = [max(plain, key=lambda at: len(self._texts[at].split()))]
        above = self._complaints_above(own[0]) if self._sums_up(own) else []
        first = Failure(self._step, (*self._numbered(above[:3]), *first.lines), self._numbered((*own, *above)))
        return self.with_evidence([first, *self._each(errors + ending)])

    def with_evidence(self, failures: list[Failure], more: Sequence[int] = ()) -> list[Failure]:
        """A tool may say little of its first failure, and the likeliest lines of the step then say more."""
        if not failures:
            return []
        own = list(dict.fromkeys((*failures[0].lines, *more)))[:_OWN_LINES]
        lines = tuple(dict.fromkeys((*own, *self._numbered(self._likeliest(_SHOWN_LINES)))))[:_SHOWN_LINES]
        return [failures[0]._replace(lines=lines), *failures[1:]]

    def first_error(self) -> Failure | None:
        """Histories of formats 1 and 2 know a step's failure by this alone."""
        found, main, best = self._kinds, self._causes.in_steps([self._step]), self._likeliest(_OWN_LINES)
        if not main:
            return None
        told = [at for at in sorted({*main} & {*self._relevant}) if not found[at] & kinds.FRAME]
        if not any(found[at] & kinds.ALARM for at in told):  # In doubt, more must agree.
            told = [at for at in best if not found[at] & kinds.FRAME][:_DOUBTFUL_LINES] or told
        else:
            told = told[: 1 if len(self._texts[told[0]].split()) >= _SPECIFIC_WORDS else 2]
        shown = self._numbered((*told[:1], *main[:2], *told, *best, *main))
        return Failure(self._step, shown[:_OWN_LINES], self._numbered(told))

    def _errors(self) -> list[int]:
        start, end, _ = self._step
        checks = (self._numbers[start + at] for at in failed_checks(self._texts[start:end]))
        return self._among({*self._places, *checks})

    def _tests_like(self, own: list[int]) -> list[int]:
        """The failed tests of a runner that has no reader: the lines that begin as the first of them does."""

        def form(at: int) -> list[str] | None:
            is_named = self._kinds[at] & kinds.FAILED_TEST and self._is_specific(at)
            return template(self._texts[at]).split()[:1] if is_named else None

        if not (own and (wanted := form(own[0]))):
            return []
        return distinct(self._causes.lines, [at for at in self._relevant if form(at) == wanted], MAX_ERRORS)

    def _sums_up(self, own: list[int]) -> bool:
        """Every failure of a tool may end in "found 3 failures", in "see above", or in words that name nothing."""
        texts = [self._texts[at][:_LINE_CHARS] for at in own]
        if not own or any(map(_PLACE_OR_QUOTE.search, texts)):
            return False
        is_last = not any(self._kinds[at] & kinds.ALARM for at in self._relevant if at > max(own))
        return any(map(_SUMS_UP.search, texts)) or (is_last and not any(map(self._is_specific, own)))

    def _complaints_above(self, closing: int) -> list[int]:
        """All of them count, since their order may change."""
        found = [closing]
        for at in reversed(self._relevant):
            if at < found[-1] - _GAP_LINES:
                break
            if at < closing and self._kinds[at] & _COMPLAINT and not self._kinds[at] & kinds.FRAME:
                found += filter(self._is_specific, [at])
        return sorted(found[1:])[:MAX_ERRORS]

    def _ending(self) -> list[int]:
        """Where the CI system gives a reason of its own, such as a time limit, and not just a command's status."""
        ends = (at for at in range(self._step.start, self._step.end) if self._kinds[at] & kinds.EXIT_FAILED)
        return [at for at in ends if not _MERE_STATUS.search(self._texts[at])][:1]

    def _is_specific(self, at: int) -> bool:
        """Whether it names a place, an address, a quoted thing or an identifier."""
        text = self._texts[at][:_LINE_CHARS]
        return bool(_PLACE_OR_QUOTE.search(text) or _IDENTIFIER.search(text))

    def _likeliest(self, most: int) -> list[int]:
        ranked = heapq.nlargest(30, self._relevant, key=self._causes.values.__getitem__)
        notable = [at for at in ranked if self._kinds[at] & kinds.BAD or not self._kinds[at] & kinds.ROUTINE]
        return distinct(self._causes.lines, notable, most)

    def _among(self, numbers: Container[int]) -> list[int]:
        return [at for at in self._relevant if self._numbers[at] in numbers][:MAX_ERRORS]

    def _each(self, errors: Iterable[int]) -> list[Failure]:
        numbers = self._numbered(errors)
        return [Failure(self._step, (number,), (number,), place=self._places.get(number)) for number in numbers]

    def _numbered(self, places: Iterable[int]) -> tuple[int, ...]:
        return tuple(self._numbers[at] for at in dict.fromkeys(places))
