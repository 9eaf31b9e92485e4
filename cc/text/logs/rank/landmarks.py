"""The lines that a reader needs to place a failure: how the step and the log ended, what ran, and in which job."""

from collections.abc import Sequence
from itertools import takewhile

from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines
from cc.text.logs.scan.steps import Step

_MAX_STEPS = 2
_SCRIPT_LINES = 4
_OPENING_LINES = 300
_CLOSING_LINES = 8


def landmarks(lines: Lines, steps: Sequence[Step]) -> list[int]:
    """The most needed come first."""
    if not steps:
        return []
    failed = [step for step in steps if step.failed][:_MAX_STEPS]
    return [
        *(at for step in failed for at in _last(lines, step, kinds.EXIT_FAILED)),
        *(at for step in failed[:1] for at in _first(lines, step, kinds.DECISIVE)),
        *_closing(lines, steps[-1]),
        *(at for step in failed for at in _last(lines, step, kinds.VERDICT)),
        *(step.start for step in failed),
        *(at for at, text in enumerate(lines.texts[:_OPENING_LINES]) if text.startswith("Complete job name:")),
        *(at for step in failed for at in script_of(lines, step)[:_SCRIPT_LINES] + _last(lines, step, kinds.COMMAND)),
    ]


def _first(lines: Lines, step: Step, wanted: int) -> list[int]:
    return next(([at] for at in range(step.start, step.end) if lines.kinds[at] & wanted), [])


def _last(lines: Lines, step: Step, wanted: int) -> list[int]:
    return next(([at] for at in reversed(range(step.start, step.end)) if lines.kinds[at] & wanted), [])


def _closing(lines: Lines, final: Step) -> list[int]:
    """The log's last line, or after a clean-up the CI system's own result."""
    closing = [at for at in range(len(lines.texts))[-_CLOSING_LINES:] if lines.texts[at]]
    return closing[-1:] if final.failed else [at for at in closing if lines.kinds[at] & kinds.FALLOUT]


def script_of(lines: Lines, step: Step) -> list[int]:
    """GitHub Actions prints a step's script under its title."""
    if not lines.texts[step.start].startswith("##[group]"):
        return []
    following = range(step.start + 1, step.end)
    return list(takewhile(lambda at: not lines.kinds[at] & kinds.CHATTER, following))
