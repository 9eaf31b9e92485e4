"""The independent failures in a log: the tests that its record names, and the other errors of each failed step."""

from pathlib import Path

from cc.core.results import RunRecord
from cc.text.failures.causes import Causes
from cc.text.failures.comparison import compare
from cc.text.failures.messages import MESSAGE_LINES
from cc.text.failures.record import distinct_tests, in_project, record_of_lines
from cc.text.failures.step_errors import Failure, StepErrors

MAX_STEPS = 3


def find_failures(causes: Causes, baseline: RunRecord, root: Path) -> list[Failure]:
    """A test that fails in `baseline`, a run that passed, is no cause."""
    found: list[Failure] = []
    for step in causes.failed_steps[:MAX_STEPS]:
        part = slice(step.start, step.end)
        record = in_project(record_of_lines(causes.lines.texts[part], causes.lines.numbers[part]), root)
        errors = StepErrors(causes, step, record.errors)
        if tests := distinct_tests(compare(baseline, record).newly_failing):
            own = [Failure(step, test.lines[: 1 + MESSAGE_LINES], test=test) for test in tests]
            told = {number for test in record.failed for number in test.lines}
            found += (*errors.with_evidence(own), *errors.beside_tests(told))
        else:
            found += errors.alone()
    # A later step that has nothing of its own to say has only suffered from the first.
    return [failure for failure in found if failure.test or failure.identifying] or found[:1]
