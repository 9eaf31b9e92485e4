"""An exception or a wrong value: the locals where it was raised, and the few calls that show where it goes wrong."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from cc.base.languages import language_of
from cc.core.results import LineScores, TestId, TestOutcome
from cc.debug.experiments import Experiments
from cc.debug.findings import FailureKind, FunctionCall, Stack
from cc.debug.recording import RecordedTest, Recording
from cc.debug.victim import Victim
from cc.text.failures.identity import function_of
from cc.workspace.kinds import is_test

MOST_CALLS = 14
FEW_FUNCTIONS = 7  # all fit on the screen, so no trace need choose among them
_ASSERTION = re.compile(r"\bassert|\bexpect\b|\bshould\b|\bs?t\.\w+\(")
_SAYS_WRONG_VALUE = re.compile(r"(?i)assert|expect|Failed\b|^$")


def examine_values(experiments: Experiments, victim: Victim, command: str, trace: Callable[[], LineScores]) -> bool:
    """`command` fails, or is empty where the test fails alone and so can run with just one that passes.

    Returns whether it has passed this time.
    """
    found = experiments.found
    neighbour = _neighbour(victim)
    if not command and victim.selection and victim.test:
        command = victim.selection.command([victim.test, *filter(None, [neighbour])])
    names = [_title(test, victim) for test in (victim.test, neighbour) if test]
    is_python = _family(experiments, victim) == "python"
    scores = {} if is_python or _is_plain_exception(victim) else trace()
    tests: list[RecordedTest] = []
    with experiments.trying("recording its calls and variables"):
        recording = Recording(experiments.frames, names, scores)
        run = experiments.run(command, [recording])
        tests = recording.tests()
        failed = _failed(tests, names)
        if run.passed or not failed:
            if run.passed:
                found.notes.append("It passed while its calls were recorded, so they are not shown.")
            return run.passed
        found.stacks = _stacks(failed, victim)
        if found.kind == FailureKind.OTHER and (found.stacks or failed.calls):
            found.kind = FailureKind.EXCEPTION if _is_exception(found.stacks, failed) else FailureKind.VALUE
        found.calls_are_early = failed.is_cut
        if failed.is_late and any(frame.variables for stack in found.stacks for frame in stack.frames):
            found.notes.append("The variables were read after the failure, so a clean-up may have changed them.")
        since = _previous_assertion(experiments, found.stacks)
        message = found.test.message if found.test else ""
        found.calls = choose_calls(failed.calls, scores, since, message)
    has_many = found.calls and failed and len({call[:3] for call in failed.calls}) > FEW_FUNCTIONS
    if is_python and has_many and not _is_exception(found.stacks, failed):
        found.calls = choose_calls(failed.calls, trace(), since, message)
    passing = next((test for test in tests if test.outcome == "passed" and test.calls), None)
    if passing and found.calls:
        found.passing_test = experiments.frames.values.redact(passing.title)
        found.passing_calls = _counterparts(found.calls, passing.calls)
    return False


def choose_calls(calls: Sequence[FunctionCall], scores: LineScores, since: int, message: str) -> list[FunctionCall]:
    """The most telling first. `since` is the line of the test's last assertion that held."""
    if not calls:
        return []
    last = max(calls, key=lambda call: call.steps[1])
    suspicion = {
        call: max((scores.get(call.path, {}).get(line, 0) for line in call.lines), default=0) for call in calls
    }
    top = max(suspicion.values()) or 1

    def weight(call: FunctionCall) -> float:
        result = call.result.shown().strip('"')
        is_quoted = len(result) > 1 and result not in ("None", "undefined") and result in message
        is_under = call.test_line > since
        return suspicion[call] / top + 0.3 * is_under + 0.15 * is_quoted + 0.02 * call.steps[1] / last.steps[1]

    # Each further call of one function says less, and one that only repeats another says nothing.
    distinct = {(*call[:3], call.arguments, call.result): call for call in sorted(calls, key=weight)}
    counts: Counter[object] = Counter()
    weights = {last: 2.0}
    for call in sorted(distinct.values(), key=weight, reverse=True):
        weights.setdefault(call, weight(call) - 0.5 * counts[call[:3]])
        counts[call[:3]] += 1
    return sorted(weights, key=lambda call: -weights[call])[:MOST_CALLS]


def _counterparts(chosen: Sequence[FunctionCall], calls: Sequence[FunctionCall]) -> list[FunctionCall]:
    """The last call of each chosen function, where it differs."""
    last = {call[:3]: call for call in sorted(calls, key=lambda call: call.steps[1])}
    same = {call[:6] for call in chosen}
    found = (last[key] for key in dict.fromkeys(call[:3] for call in chosen) if key in last)
    return [call for call in found if call[:6] not in same][:3]


def _neighbour(victim: Victim) -> TestId | None:
    """Another case of the test, or else the passing test beside it with the likest name."""
    tests, own = victim.failure.record.tests, victim.test
    if not own:
        return None
    failing = {_title(test.id, victim) for test in tests if test.outcome == TestOutcome.FAILED}
    at = next(number for number, test in enumerate(tests) if test.id == own)
    words = set(re.findall(r"[^\W_]+", str(own)))
    near = [
        (len(words & set(re.findall(r"[^\W_]+", str(test.id)))), -abs(number - at), test.id)
        for number, test in enumerate(tests)
        if test.outcome == TestOutcome.PASSED
        and test.id.file in ("", own.file)
        and (victim.alone or _title(test.id, victim) not in failing)
    ]
    return max(near)[2] if near else None


def _title(test: TestId, victim: Victim) -> str:
    """As the hooks know it. In tape's output, each assertion is a test, and the test is its suite."""
    runners = victim.failure.record.runners
    if "tap" in runners and test.suites and not victim.selection:
        return test.suites[-1]
    return function_of(test) if {"pytest", "unittest"} & set(runners) else test.name


def _family(experiments: Experiments, victim: Victim) -> str:
    failed = victim.failure.record.failed
    paths = [path for test in failed[:1] for path in (test.id.file, test.place and test.place.path) if path]
    if paths:
        return language_of(paths[0]).family
    is_python = "Traceback (most" in victim.failure.text or not experiments.has_code("javascript")
    return "python" if is_python else "javascript"


def _is_plain_exception(victim: Victim) -> bool:
    failed = victim.failure.record.failed
    if failed and failed[0].place and is_test(failed[0].place.path):
        return False
    text = failed[0].message if failed else victim.failure.text
    return bool(re.search(r"(?m)^(?:Type|Range|Reference|Syntax)?Error: (?!expect)", text))


def _failed(tests: Sequence[RecordedTest], names: Sequence[str]) -> RecordedTest | None:
    failed = [test for test in tests if test.outcome == "failed" and (test.calls or test.errors)]
    if names:
        return next((test for test in failed if names[0] in test.title), None)
    return next(iter(failed or [test for test in tests if test.outcome == "unknown"]), None)


def _stacks(test: RecordedTest, victim: Victim) -> list[Stack]:
    """Of Python, the exception and its causes. Of Node, the error that the output tells of."""
    errors = [error for error in test.errors if error.own_frames]
    if not test.are_candidates:
        return [error._replace(title=f"It came of {error.title}") if at else error for at, error in enumerate(errors)]
    text = victim.failure.text + "".join(failed.message for failed in victim.failure.record.failed[:1])
    return [error for error in errors if error.title.partition(": ")[2][:60] in text][:1]


def _is_exception(stacks: Sequence[Stack], test: RecordedTest) -> bool:
    """A test that stumbles over what the code has returned has got a wrong value."""
    if not stacks:
        return False
    innermost = stacks[0].own_frames[0]
    if _SAYS_WRONG_VALUE.search(stacks[0].title):
        return not is_test(innermost.path) and len(stacks[0].own_frames) > 1
    return not (is_test(innermost.path) and test.calls)


def _previous_assertion(experiments: Experiments, stacks: Sequence[Stack]) -> int:
    if not stacks:
        return 0
    frame = stacks[0].own_frames[-1]
    lines = experiments.frames.lines(frame.path)[: frame.line]
    asserting = [number for number, line in enumerate(lines, 1) if _ASSERTION.search(line)]
    return asserting[-2] if len(asserting) > 1 else 0
