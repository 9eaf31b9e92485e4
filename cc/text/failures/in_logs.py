"""The independent failures in a log, each with an identity that is the same wherever that failure occurs."""

import heapq
import re
from collections.abc import Mapping
from typing import NamedTuple

from cc.text.failures.causes import Causes, distinct
from cc.text.failures.failed_tests import named_test
from cc.text.logs.scan import kinds
from cc.text.logs.scan.steps import Step
from cc.text.logs.scan.template import template

MAX_TESTS = 20  # More than these have one cause, for which the first stands.
MAX_STEPS = 3
EVIDENCE_LINES = 5
_DETAIL_LINES = 150
_DOUBTFUL_LINES = 3
_SPECIFIC_WORDS = 6
_ERROR_TYPE = re.compile(r"\b([A-Z]\w*(?:Error|Exception))\b|^E +(assert) |- (assert) ")
# Numbers that say what went wrong, and not where or when.
_STATUS = re.compile(
    r"(?i)(?:\bHTTP\S*|\bstatus|\bcode|\berror|\bresponse|\breturned|\breceived|\bsignal|\berrno)"
    r"\W{1,4}(?:code\W{1,3})?"
    r"(\d{1,3})\b(?![.:]\d)"
    r"|\b([45]\d\d)\W{1,3}(?:Bad|Unauth|Forbid|Not |Too Many|Internal|Service|Gateway|Client|Server)"
)
_PACKAGE_PREFIX = re.compile(r"^\S+ (?:build|test|lint)\S*: ")


class Failure(NamedTuple):
    lines: tuple[int, ...]  # numbers of the lines that show it, the most telling first
    identifying: tuple[int, ...]  # those of them that tell it from other failures
    test: str = ""

    def identity(self, texts: Mapping[int, str]) -> str:
        """`texts` has the lines with no secrets in them."""
        own = [texts[number] for number in self.identifying or self.lines]
        if self.test:
            return identity_of_test(self.test, own[0] if self.identifying else "")
        return "\n".join(sorted(set(map(_shape, own))))


def find_failures(causes: Causes) -> list[Failure]:
    found = [failure for step in causes.failed_steps[:MAX_STEPS] for failure in _in_step(causes, step)]
    # A later step that has nothing of its own to say has only suffered from the first.
    return [failure for failure in found if failure.test or failure.identifying] or found[:1]


def identity_of_test(name: str, error: str) -> str:
    """`error` is the text that says why it failed."""
    kind = _ERROR_TYPE.search(error)
    return f"test {name} {(kind[1] or 'AssertionError') if kind else ''} {_statuses(error)}"


def _in_step(causes: Causes, step: Step) -> list[Failure]:
    lines, telling = causes.lines, causes.telling([step])
    ranked = heapq.nlargest(30, telling, key=causes.values.__getitem__)
    notable = [at for at in ranked if lines.kinds[at] & kinds.BAD or not lines.kinds[at] & kinds.ROUTINE]
    best = distinct(lines, notable, EVIDENCE_LINES)
    main = causes.of([step])

    def shown(*own: int) -> tuple[int, ...]:
        return tuple(lines.numbers[at] for at in dict.fromkeys(own))[:EVIDENCE_LINES]

    tests: dict[str, list[int]] = {}
    for at in telling:
        if lines.kinds[at] & kinds.FAILED_TEST and (name := named_test(lines.texts[at])):
            tests.setdefault(name, []).append(at)
    if len(tests) > MAX_TESTS:
        name, places = next(iter(tests.items()))
        tests, best = {name: places}, [*main[:2], *best]
    failures: list[Failure] = []
    for name, places in tests.items():
        detail = _detail(causes, places, step)
        own = () if detail is None else (detail,)
        failures.append(Failure(shown(places[-1], *own, *(() if failures else best)), shown(*own), name))
    if failures or not main:
        return failures
    told = [at for at in sorted({*main} & {*telling}) if not lines.kinds[at] & kinds.FRAME]
    if not any(lines.kinds[at] & kinds.ALARM for at in told):  # In doubt, more must agree.
        told = [at for at in best if not lines.kinds[at] & kinds.FRAME][:_DOUBTFUL_LINES] or told
    else:
        told = told[: 1 if len(lines.texts[told[0]].split()) >= _SPECIFIC_WORDS else 2]
    return [Failure(shown(*told[:1], *main[:2], *told, *best, *main), shown(*told))]


def _detail(causes: Causes, places: list[int], step: Step) -> int | None:
    """The line that says why a test failed: the first error under one of its headings, or else one of those itself."""
    _, texts, found, _ = causes.lines
    for start in places:
        for at in range(start + 1, min(start + _DETAIL_LINES, step.end)):
            if found[at] & (kinds.FAILED_TEST | kinds.SUCCESS | kinds.VERDICT) and not found[at] & kinds.INDENTED:
                break
            if found[at] & kinds.DIAGNOSTIC and _ERROR_TYPE.search(texts[at][:300]):
                return at
    return next((at for at in places if _ERROR_TYPE.search(texts[at][:300])), None)


def _shape(line: str) -> str:
    return f"{template(_PACKAGE_PREFIX.sub('', line))} {_statuses(line)}"


def _statuses(text: str) -> str:
    return " ".join(sorted({first or second for first, second in _STATUS.findall(text[:500])}))
