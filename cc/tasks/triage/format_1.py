"""How a history of format 1 knew a failed test: by a short name that its namesakes shared.

Such a file holds only hashes, so it cannot be migrated by itself. Each failure is also hashed as it was then, and
takes over the entry that it finds. Nothing here may change.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from cc.core.results import TestResult
from cc.text.failures.causes import Causes
from cc.text.failures.identity import error_type, statuses
from cc.text.failures.reports.tree import Element
from cc.text.failures.step_errors import Failure, StepErrors
from cc.text.logs.scan import kinds
from cc.text.logs.scan.steps import Step

_MAX_TESTS = 20  # Of more than these, only the first was stored.
_DETAIL_LINES = 150
_FAILURES = ("failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")
_NAMED = (
    r"(?:FAILED|ERROR) \S+?::([\w:]+)|\S+?::([\w:]+)(?:\[.*])? (?:FAILED|ERROR)"
    r"|_+ (?:ERROR at \w+ of )?([\w.]*test[\w.]*)"
    r"|(?:FAIL|ERROR): (?:[\w.]+\.)?(test\w*)|(?:[\w.]+\.)?(test\w*)(?: \(\S+\))? \.\.\. (?:FAIL|ERROR)"
    r"|--- FAIL: (\w+)|test (\S+) \.\.\. FAILED|---- (\S+) stdout|\[ +FAILED +] (\w+\.\w+)"
    r"|(?:[\w.$]+\.)?(\w+)(?:\([\w.$]*\))?(?: +--)? +Time elapsed|\S+ > (.+) FAILED$|rspec \S+ # (.+)"
    r"|not ok \d+ (?:- )?(.+?)(?: #.*)?$"
    r"|(?:[✖✕×] |● (?:.* › )?)(?!Console|failing|\d+ |Test suite)(.+?)(?: \([\d.]+ ?m?s\))?$"
)


class OldStep:
    """The failures of one step of a log."""

    def __init__(self, causes: Causes, step: Step) -> None:
        lines = causes.lines
        places: dict[str, list[int]] = {}
        for at in causes.relevant([step]):
            if lines.kinds[at] & kinds.FAILED_TEST and (name := _named_test(lines.texts[at])):
                places.setdefault(name, []).append(at)
        self._names = {lines.numbers[at]: name for name, own in places.items() for at in own}
        kept = list(places)[: 1 if len(places) > _MAX_TESTS else None]
        self._details = {name: _detail(causes, places[name], step) for name in kept}
        self._error = None if places or not step.failed else StepErrors(causes, step).first_error()

    @property
    def lines(self) -> list[int]:
        """Those whose text `identities` needs."""
        return list(
            self._error.lines + self._error.identifying if self._error else filter(None, self._details.values())
        )

    def identities(self, failure: Failure, texts: Mapping[int, str]) -> list[str]:
        """The one that stood for this failure, or where that is unknown, all of the step's."""
        if self._error:
            return [self._error.identity(texts)]
        name = self._names.get(failure.lines[0], "") if failure.test else ""
        names = [name] if name in self._details else self._details
        return [_identity(name, texts.get(self._details[name], "")) for name in names]


class OldReport:
    """The failures of a JUnit file."""

    def __init__(self, root: Element, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._by_line = defaultdict[int, list[tuple[str, str, Element]]](list)
        owner = name = ""
        first: dict[tuple[str, str], Element] = {}  # Only the first failure under a name was stored.
        for element in root.below("testcase", *_FAILURES):
            if element.tag == "testcase":
                owner, name = element.attributes.get("classname", ""), element.attributes.get("name", "")
            else:  # The error of a suite was taken for that of the test before it.
                self._by_line[element.line].append((owner, name, first.setdefault((owner, name), element)))

    def identity(self, test: TestResult) -> tuple[str, str] | None:
        """Its identity, and the title that was stored with it."""
        candidates = self._by_line.get(test.lines[-1], [])
        if len(candidates) > 1:  # The file is on one line.
            whole = ".".join((test.id.file.replace("/", "."), *test.id.suites))
            namesakes = [one for one in candidates if one[1].strip() == test.id.name] or candidates
            candidates = [one for one in namesakes if one[0] in whole] or namesakes
        if not candidates:
            return None
        owner, name, reason = candidates[0]
        kind, message = reason.attributes.get("type", ""), reason.attributes.get("message", "")
        message = message if kind in message else f"{kind}: {message}"
        said = (line.strip() for line in self._redact(f"{message}\n{reason.raw_text}").splitlines())
        first = next((line for line in said if line not in ("", "Failed") and not line.startswith(("===", "---"))), "")
        last_part = owner.rpartition(".")[2]
        short = (f"{last_part}." if last_part.startswith("Test") else "") + re.split(r"[\[/]", name)[0]
        return _identity(short, f"- {first}"), f"{owner}.{name}".strip(".")


def _identity(name: str, error: str) -> str:
    return f"test {name} {error_type(error)} {statuses(error)}"


def _named_test(line: str) -> str:
    match = re.match(_NAMED, line[:300].strip().removeprefix("[ERROR]").strip())
    name = next(filter(None, match.groups()), "") if match else ""
    return name.replace("::", ".").partition("[")[0]


def _detail(causes: Causes, places: list[int], step: Step) -> int:
    """The number of the line that said why a test failed, or 0."""
    numbers, texts, found, _ = causes.lines
    for start in places:
        for at in range(start + 1, min(start + _DETAIL_LINES, step.end)):
            if found[at] & (kinds.FAILED_TEST | kinds.SUCCESS | kinds.VERDICT) and not found[at] & kinds.INDENTED:
                break
            if found[at] & kinds.DIAGNOSTIC and error_type(texts[at][:300]):
                return numbers[at]
    return next((numbers[at] for at in places if error_type(texts[at][:300])), 0)
