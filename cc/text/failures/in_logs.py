"""The independent failures in a log: the tests that its record names, or else the first error of each failed step."""

import heapq
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cc.core.results import RunRecord, TestResult
from cc.text.failures.causes import Causes, distinct
from cc.text.failures.comparison import compare
from cc.text.failures.identity import statuses
from cc.text.failures.record import in_project, record_of_lists, tests_in_lines
from cc.text.logs.scan import kinds
from cc.text.logs.scan.steps import Step
from cc.text.logs.scan.template import template
from cc.text.secrets.redactor import Redactor, placeholders_in

MAX_STEPS = 3
EVIDENCE_LINES = 5
MESSAGE_LINES = 3
_DOUBTFUL_LINES = 3
_SPECIFIC_WORDS = 6
_PACKAGE_PREFIX = re.compile(r"^\S+ (?:build|test|lint)\S*: ")


class Failure(NamedTuple):
    step: Step
    lines: tuple[int, ...]  # numbers of the lines that show it, the most relevant first
    identifying: tuple[int, ...] = ()  # those of them that tell it from other failures, if it is no test's
    test: TestResult | None = None

    def identity(self, texts: Mapping[int, str]) -> str:
        """Of a failure that is no test's. `texts` has the lines with no secrets in them."""
        own = (texts[number] for number in self.identifying or self.lines)
        return "\n".join(sorted({f"{template(_PACKAGE_PREFIX.sub('', line))} {statuses(line)}" for line in own}))


def find_failures(causes: Causes, baseline: RunRecord, root: Path) -> list[Failure]:
    """A test that fails in `baseline`, a run that passed, is no cause."""
    found: list[Failure] = []
    for step in causes.failed_steps[:MAX_STEPS]:
        lists = tests_in_lines(causes.lines.texts[step.start : step.end], causes.lines.numbers[step.start : step.end])
        if tests := distinct_tests(compare(baseline, in_project(record_of_lists(lists), root)).newly_failing):
            failures = [Failure(step, test.lines[: 1 + MESSAGE_LINES], test=test) for test in tests]
            # A runner may say little of a failure, and the likeliest lines of the step then say more.
            more = (causes.lines.numbers[at] for at in _likeliest(causes, step))
            lines = tuple(dict.fromkeys((*failures[0].lines, *more)))[:EVIDENCE_LINES]
            found += (failures[0]._replace(lines=lines), *failures[1:])
        elif failure := first_error(causes, step):
            found.append(failure)
    # A later step that has nothing of its own to say has only suffered from the first.
    return [failure for failure in found if failure.test or failure.identifying] or found[:1]


def first_error(causes: Causes, step: Step) -> Failure | None:
    lines, main, best = causes.lines, causes.in_steps([step]), _likeliest(causes, step)
    if not main:
        return None

    def shown(*own: int) -> tuple[int, ...]:
        return tuple(lines.numbers[at] for at in dict.fromkeys(own))[:EVIDENCE_LINES]

    told = [at for at in sorted({*main} & {*causes.relevant([step])}) if not lines.kinds[at] & kinds.FRAME]
    if not any(lines.kinds[at] & kinds.ALARM for at in told):  # In doubt, more must agree.
        told = [at for at in best if not lines.kinds[at] & kinds.FRAME][:_DOUBTFUL_LINES] or told
    else:
        told = told[: 1 if len(lines.texts[told[0]].split()) >= _SPECIFIC_WORDS else 2]
    return Failure(step, shown(*told[:1], *main[:2], *told, *best, *main), shown(*told))


def safe_message(message: str, lines: Sequence[str], redactor: Redactor) -> str:
    """`lines` name and explain the failure, and have been redacted with all that stands around them.

    If that has hidden anything, they stand for the message, which by itself might not give the secret away.
    """
    if any(map(placeholders_in, lines)):
        message = "\n".join(lines[1:] or lines)
    return redactor.redact(message)


def distinct_tests(tests: list[TestResult]) -> list[TestResult]:
    """A step may run its tests several times, as tox does for each Python."""
    first: dict[tuple[object, ...], TestResult] = {}
    for test in tests:
        first.setdefault((test.id, test.place and test.place.line), test)
    return list(first.values())


def _likeliest(causes: Causes, step: Step) -> list[int]:
    lines = causes.lines
    ranked = heapq.nlargest(30, causes.relevant([step]), key=causes.values.__getitem__)
    notable = [at for at in ranked if lines.kinds[at] & kinds.BAD or not lines.kinds[at] & kinds.ROUTINE]
    return distinct(lines, notable, EVIDENCE_LINES)
