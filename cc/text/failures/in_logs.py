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
        part, errors = slice(step.start, step.end), StepErrors(causes, step)
        record = in_project(record_of_lines(causes.lines.texts[part], causes.lines.numbers[part]), root)
        diagnostics = {error.line for error in record.errors}.difference(*(test.lines for test in record.failed))
        if tests := distinct_tests(compare(baseline, record).newly_failing):
            own = [Failure(step, test.lines[: 1 + MESSAGE_LINES], test=test) for test in tests]
            found += (*errors.with_evidence(own), *errors.beside_tests(diagnostics))
        else:
            found += errors.alone(diagnostics)
    # A later step that has nothing of its own to say has only suffered from the first.
    return [failure for failure in found if failure.test or failure.identifying] or found[:1]
