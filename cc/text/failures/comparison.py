"""Compares two runs: by their records where those tell, and otherwise by the lines that report a failure."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cc.core.results import Diagnostic, RunRecord, TestId, TestOutcome, TestResult
from cc.text.failures.identity import key_of
from cc.text.failures.signs import may_show_failure

_COMPARED_CHARS = 1_000_000
_FAILURE_SIGNS = (
    r"(?i:\b(?:errors?|fail(?:ed|ures?|s)?|fatal|panic(?:ked)?)\b)|\w(?:Error|Exception)\b",
    r"(?i)\b(?:cannot|unable)\b",
)
# Folders, temporary names, numbers and addresses differ from run to run.
_VOLATILE = r"[^\s'\"(]{0,200}/|\btmp\w+|\bcc\w{6}\.|\w{0,80}\d\w*"
# The code did not get as far as its tests.
_UNRUNNABLE = (
    r"SyntaxError|IndentationError|ImportError|ModuleNotFoundError|Cannot find module|command not found|: not found"
    r"|\d: (?:fatal )?error\b|error(?:\[E| TS)\d+|undefined reference|\[(?:build|setup) failed\]|could not compile"
    r"|No rule to make target|no tests ran|file or directory not found|can't open file|cannot open|[Ss]yntax error"
)
_SUMMARY = r"\*\*\*|^=+ |\b\d+ (?:failed|errors?)\b|^FAIL(?:ED)?(?:\s*$|\t| \()|^npm (?:ERR|error)"


class Comparison(NamedTuple):
    """A test that failed before, and is neither still failing nor fixed, was skipped or is not known to have run."""

    still_failing: list[TestResult]  # as in the later run, like the next
    newly_failing: list[TestResult]
    fixed: list[TestResult]  # as they failed in the earlier run; the later one has seen them pass
    same_errors: list[Diagnostic]
    new_errors: list[Diagnostic]


def compare(before: RunRecord, after: RunRecord) -> Comparison:
    comparison = Comparison([], [], [], [], [])
    earlier, later = _Index(before.tests), _Index(after.tests)
    for test in after.failed:
        was_failing = any(one.outcome == TestOutcome.FAILED for one in earlier.counterparts(test, later))
        (comparison.still_failing if was_failing else comparison.newly_failing).append(test)
    for test in before.failed:
        outcomes = {one.outcome for one in later.counterparts(test, earlier) or later.around(test.id)}
        if TestOutcome.PASSED in outcomes and TestOutcome.FAILED not in outcomes:
            comparison.fixed.append(test)
    # Lines move, so errors that read alike are told apart only by their number.
    known = Counter(map(_without_position, before.errors))
    for error in after.errors:
        known[key := _without_position(error)] -= 1
        (comparison.same_errors if known[key] >= 0 else comparison.new_errors).append(error)
    return comparison


def is_same_failure(original: RunRecord, original_text: str, record: RunRecord, text: str) -> bool:
    """Values may differ, and other tests may fail too."""
    if _signs_of_not_running(text) - _signs_of_not_running(original_text):
        return False
    if original.failed:
        return bool(compare(original, record).still_failing)
    if original.errors:
        return bool(compare(original, record).same_errors)
    files, original_files = ({one.place.path for one in run.diagnostics} for run in (record, original))
    if record.failed or (files and original_files and files.isdisjoint(original_files)):
        return False
    ours, theirs = (
        [words for words, line in _failure_lines(one).items() if not re.search(_SUMMARY, line)]
        for one in (text, original_text)
    )
    return ours == theirs or any(len(one & other) >= 0.6 * len(one | other) for one in ours for other in theirs)


def has_same_messages(original: RunRecord, original_text: str, record: RunRecord, text: str) -> bool:
    """For a run that shows the same failure: whether even its values are the same."""
    if original.failed:
        return {_gist(test) for test in compare(original, record).still_failing} <= set(map(_gist, original.failed))
    return bool(original.errors) or text == original_text


def new_failures(original: RunRecord, original_text: str, record: RunRecord, text: str) -> list[str]:
    """In words, the plainest last. A line that merely lacks some words, such as a variable's value, is not new."""
    tests = [f"{test.id} fails" for test in compare(original, record).newly_failing]
    known, found = _failure_lines(original_text), _failure_lines(text)
    return tests + [
        line for words, line in found.items() if words not in known and not any(words < old for old in known)
    ]


class _Index:
    """The tests of one run. Some runners give a test's file only when it fails, so one with no file may be from any."""

    def __init__(self, tests: Sequence[TestResult]) -> None:
        self._tests = tests
        self._by_name = defaultdict[str, dict[str, list[TestResult]]](dict)
        for test in tests:
            self._by_name[_name(test.id)].setdefault(test.id.file, []).append(test)

    def counterparts(self, failed: TestResult, its_run: "_Index") -> list[TestResult]:
        """What this run has for a test that has failed in another.

        Tests that share even their file and suite are told apart by their order. Where that cannot be trusted, a
        failure is known again only by its message.
        """
        ours, theirs = self._named(failed.id), its_run._named(failed.id)
        if len(ours) <= 1 and len(theirs) <= 1 and failed.id.name:
            return ours
        if len(ours) == len(theirs) > 1 and all(one.id == failed.id for one in (*ours, *theirs)):
            return [one for one, other in zip(ours, theirs, strict=True) if other is failed]
        failures = [one for one in ours if one.outcome == TestOutcome.FAILED]
        return [one for one in failures if _gist(one) == _gist(failed)] if failures else ours

    def around(self, test: TestId) -> list[TestResult]:
        """The tests in a file or suite, or the test to which a subtest belongs."""
        if test.name:
            return self._named(test._replace(name=re.sub(r"^(\w+) [(\[].*", r"\1", test.name)))
        start = "".join(f"{suite}." for suite in test.suites)
        inside = (one for one in self._tests if ".".join((*one.id.suites, "")).startswith(start))
        return [one for one in inside if test.file in ("", one.id.file)]

    def _named(self, test: TestId) -> list[TestResult]:
        by_file = self._by_name.get(_name(test), {})
        if not test.file:
            return [one for tests in by_file.values() for one in tests]
        return by_file.get(test.file, []) + by_file.get("", [])


def _gist(test: TestResult) -> str:
    """Its message without what differs from run to run. Its values stay."""
    return re.sub(r"0x[0-9a-f]+|\S*/\S*|:\d+", "", test.message)


def _name(test: TestId) -> str:
    return key_of(test._replace(file=""))


def _without_position(diagnostic: Diagnostic) -> tuple[str, str, str]:
    return diagnostic.place.path, diagnostic.code, re.sub(r"\b\d+\b", "0", diagnostic.message)


def _signs_of_not_running(text: str) -> set[str]:
    return set(re.findall(_UNRUNNABLE, re.sub(r"\d+", "0", text[-_COMPARED_CHARS:])))


def _failure_lines(text: str) -> dict[frozenset[str], str]:
    """By their words, the lines that report a failure most plainly, or else the last one."""
    lines = [line.strip()[:1000] for line in text[-_COMPARED_CHARS:].splitlines() if line.strip()]
    alarming = [line for line in lines if "warning" not in line.lower() and may_show_failure(line)]
    for sign in _FAILURE_SIGNS:
        if failures := [line for line in alarming if re.search(sign, line)]:
            return {_words(line): line for line in failures}
    return {_words(line): line for line in lines[-1:]}


def _words(line: str) -> frozenset[str]:
    """In no order, since sets print in any."""
    return frozenset(re.findall(r"[^\W\d]+", re.sub(_VOLATILE, " ", line)))
