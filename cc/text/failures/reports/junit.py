"""JUnit XML, which has no standard. Writers differ most in how they name a test, and in how they show a rerun."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cc.core.results import TestId, TestOutcome, TestResult
from cc.text.failures.readers.common import EXPECTED_FAILURE, FAILED, PASSED, SKIPPED, message_in, place_in
from cc.text.failures.reports.tree import Element

_SUITES = ("testsuites", "testsuite", "testrun")
_FAILURES = ("failure", "error")
_EARLIER_FAILURES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")
_STATUSES = {
    **dict.fromkeys(("fail", "failed", "failure", "error"), FAILED),
    **dict.fromkeys(("skip", "skipped", "notrun", "disabled", "ignored", "pending"), SKIPPED),
}
# Names that a writer gives to any suite or class.
_NO_NAME = ("", "pytest", "test", "undefined", "(empty)", "Root Suite", "Mocha Tests", "Surefire suite", "TestSuite")
# Their writers list a test once, however often it ran, so a repeat is a namesake.
_WITHOUT_RERUNS = ("jest tests", "vitest tests", "Mocha Tests")
_QUALIFIED = re.compile(r"\S+[./\\:]\S+")
_TIME_STAMP = re.compile(r"-\d{14}$")


class _Case(NamedTuple):
    element: Element  # a test case, or a suite that has failed as a whole
    parent: Element
    suites: tuple[str, ...]
    may_be_rerun: bool
    has_tries: bool = False  # Its suite lists each try that has failed as if it had passed.


def read_junit(root: Element, redact: Callable[[str], str]) -> list[TestResult]:
    cases = list(_cases(root, (), may_rerun=True))
    homes = defaultdict(set)
    for case in cases:
        homes[case.element.get("classname"), case.element.get("name")].add(case.suites)
    attempts = defaultdict(list)
    for number, case in enumerate(cases):
        has_namesake = len(homes[case.element.get("classname"), case.element.get("name")]) > 1
        test = _result(case.element, _id(case, has_namesake), redact)
        attempts[id(case.parent), test.id, case.element.get("line"), None if case.may_be_rerun else number].append(test)
    with_tries = {id(case.parent) for case in cases if case.has_tries}
    return [
        test for key, own in attempts.items() for test in (_after_tries if key[0] in with_tries else _after_reruns)(own)
    ]


def is_interrupted(case: Element) -> bool:
    """pytest writes such a case for the test that it was stopped in."""
    return not (case.get("name") or case.get("classname") or case.children)


def _cases(parent: Element, suites: tuple[str, ...], may_rerun: bool) -> Iterator[_Case]:
    may_rerun = may_rerun and parent.get("name") not in _WITHOUT_RERUNS
    counted = parent.get("tests")
    has_tries = (
        parent.get("name") == "pytest" and counted.isdecimal() and len(parent.named("testcase")) > float(counted)
    )
    may_be_rerun = may_rerun and (has_tries or not _has_namesakes(parent))
    for child in parent.children:
        if child.tag == "testcase" and not is_interrupted(child):
            is_nodes = child.get("classname") == "test" or "failure" in child.attributes
            yield _Case(child, parent, suites, may_be_rerun and not is_nodes, has_tries)
        elif child.tag in _SUITES:
            name = _TIME_STAMP.sub("", child.get("name"))
            is_empty = not child.named("testcase", *_SUITES)
            counts_failures = any(child.get(count).strip("0").isdigit() for count in ("failures", "errors"))
            if child.named(*_FAILURES) or (is_empty and counts_failures):
                yield _Case(child, parent, (*suites, name or "the suite"), False)
            is_named = child.tag == "testsuite" and name not in _NO_NAME
            yield from _cases(child, (*suites, name) if is_named else suites, may_rerun)
        else:
            yield from _cases(child, suites, may_rerun)


def _has_namesakes(suite: Element) -> bool:
    """Nothing is run again after it has passed. Where a name passes twice all the same, others may be namesakes too."""
    passed = set()
    for case in suite.named("testcase"):
        name = (case.get("classname"), case.get("name"))
        if not case.named(*_FAILURES, *_EARLIER_FAILURES, "skipped"):
            if name in passed:
                return True
            passed.add(name)
    return False


def _id(case: _Case, has_namesake: bool) -> TestId:
    """A qualified class is enough, and steadier than a suite, which may be named after a browser's version."""
    element = case.element
    file = (element.get("file") or case.parent.get("file")).removeprefix("./")
    if element.tag != "testcase":
        return TestId(file, case.suites, "")
    name, owner = element.get("name"), element.get("classname") or element.get("class")
    suites = [suite for suite in case.suites if suite not in (owner, file)]
    if not has_namesake and _QUALIFIED.fullmatch(owner):
        suites = []
    module = file.removesuffix(".py").replace("/", ".")
    if file and f"{owner}.".startswith(f"{module}."):
        owner = owner[len(module) + 1 :]
    if owner not in (*_NO_NAME, name, file):
        suites.append(owner)
    return TestId(file, tuple(suites), name or owner or "unnamed")


def _result(element: Element, test: TestId, redact: Callable[[str], str]) -> TestResult:
    failures, earlier, skips = element.named(*_FAILURES), element.named(*_EARLIER_FAILURES), element.named("skipped")
    outcome = _outcome(element, bool(failures), skips[0].get("type") if skips else None)
    reason = next(iter((*failures, *earlier, *skips)), element)
    if outcome != FAILED and not earlier:
        return TestResult(test, outcome, reason.get("message") and redact(reason.get("message")), lines=(element.line,))
    printed = (child.text for child in (*reason.named("stackTrace"), *element.named("system-err", "system-out")))
    trace = redact(next((text for text in (reason.text, *printed) if text.strip()), ""))
    message = _message(redact(reason.get("message")), redact(reason.get("type")), trace)
    place = place_in(trace or message, test)
    result = TestResult(test, outcome, message, place, (element.line, reason.line))
    return result._replace(flaky=outcome == PASSED, retried=outcome == FAILED and bool(earlier))


def _outcome(element: Element, has_failure: bool, kind_of_skip: str | None) -> TestOutcome:
    if kind_of_skip == "pytest.xfail" or (kind_of_skip == "todo" and has_failure):
        return EXPECTED_FAILURE
    if has_failure or element.tag != "testcase":
        return FAILED
    if kind_of_skip is not None:
        return SKIPPED
    if element.named("rerunFailure", "rerunError"):
        return FAILED
    return _STATUSES.get(element.get("result").lower()) or _STATUSES.get(element.get("status").lower(), PASSED)


def _message(said: str, kind: str, trace: str) -> str:
    """The attribute, and what the text adds to it. In pytest's text, the source comes before the message."""
    if said.lower() in ("failed", "failure", "error"):
        said = ""
    first_line = said.partition("\n")[0]
    lines = [] if said and "\nE  " in f"\n{trace}" else trace.split("\n")
    lines = [line for line in lines if not line.lstrip().startswith(("=== ", "--- "))]
    more = [line for line in message_in("\n".join(lines)).split("\n") if line not in said]
    if first_line:
        more = [line for line in more if first_line not in line]
    text = message_in("\n".join((said, *more)))
    if kind and kind.rpartition(".")[2] not in text.partition("\n")[0]:
        return f"{kind}: {text}".removesuffix(": ")
    return text


def _after_tries(attempts: list[TestResult]) -> list[TestResult]:
    """pytest-rerunfailures gives a result only for the last try."""
    last = [test for test in attempts[:-1] if test.outcome != PASSED] + attempts[-1:]
    if len(last) < len(attempts):
        last = [test._replace(flaky=test.outcome == PASSED, retried=test.outcome == FAILED) for test in last]
    return _after_reruns(last)


def _after_reruns(attempts: list[TestResult]) -> list[TestResult]:
    """Failures and then a pass are one flaky test. Failures that read alike are one test that failed every time."""
    *earlier, last = attempts
    if earlier and last.outcome == PASSED and all(test.outcome == FAILED for test in earlier):
        return [earlier[0]._replace(outcome=PASSED, flaky=True)]
    distinct: dict[str, TestResult] = {}
    for test in attempts:
        # pytest lists a test again if its tear-down fails too.
        if test.outcome == FAILED and not (distinct and test.message.startswith("failed on teardown")):
            first = distinct.setdefault(test.message, test)
            distinct[test.message] = first._replace(retried=first.retried or first is not test)
    return [*distinct.values(), *(test for test in attempts if test.outcome != FAILED)]
