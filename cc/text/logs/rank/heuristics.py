"""Rules that value lines without the training data. They hold up the fitted scorer on logs unlike any that it saw."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines
from cc.text.logs.scan.steps import Step

# The first that applies is a line's class, with what the whole class is worth.
_CLASSES = (
    (kinds.DECISIVE, 4.0),
    (kinds.FAILED_TEST, 3.0),
    (kinds.VERDICT, 1.5),
    (kinds.DIAGNOSTIC | kinds.LOGGED_ERROR, 2.0),
    (kinds.DIAGNOSTIC, 2.0),
    (kinds.FALLOUT, 0.7),
    (kinds.LOGGED_ERROR, 1.0),
    (kinds.ADVICE, 0.1),
)
_OTHER_COMPLAINT = (0, 0.3)
_DETAIL = kinds.FRAME | kinds.INDENTED | kinds.QUOTE | kinds.DIFF | kinds.COMPARISON | kinds.LOCATION | kinds.BAD
_DETAIL_DECAY = 0.8
_LAST_LINES = 40
_ELSEWHERE = 0.03  # outside the step that failed


def alarms(lines: Lines, steps: Sequence[Step]) -> list[float]:
    """Each distinct complaint, and the details under it. In a class the first counts most, and a crowd little."""
    values = [0.0] * len(lines.kinds)
    repeats: Counter[int] = Counter()
    classes = {found: _class_of(found) for found in set(lines.kinds)}
    for failed in (True, False):
        members: dict[tuple[int, float], list[int]] = {}
        for step in steps:
            for at in range(step.start, step.end) if step.failed == failed else ():
                if own := classes[lines.kinds[at]]:
                    members.setdefault(own, []).append(at)
        for (_, worth), places in members.items():
            for rank, at in enumerate(places):
                repeats[lines.shapes[at]] += 1
                standing = 1 / (rank + 1) + 0.5 / (len(places) - rank) + len(places) ** -0.5
                values[at] = worth * standing / repeats[lines.shapes[at]] ** 1.5 * (1 if failed else _ELSEWHERE)
    _lend_to_details(values, lines.kinds)
    return values


def step_endings(lines: Lines, steps: Sequence[Step]) -> list[float]:
    """The end of each failed step, whatever it says."""
    values = [0.0] * len(lines.kinds)
    for step in steps:
        backwards = (at for at in reversed(range(step.start, step.end)) if not lines.kinds[at] & kinds.CHATTER)
        for distance, at in enumerate(islice(backwards, _LAST_LINES if step.failed else 0)):
            values[at] = 1 / (distance + _LAST_LINES)
    return values


def rarities(lines: Lines) -> list[float]:
    """A line that is like no other. Amid repetition it may be a cause that never says "error"."""
    counts = Counter(lines.shapes)
    return [
        0 if found & kinds.ROUTINE else 1 / counts[shape] ** 2
        for shape, found in zip(lines.shapes, lines.kinds, strict=True)
    ]


def _class_of(found: int) -> tuple[int, float] | None:
    if not found & (kinds.BAD | kinds.ADVICE) or (found & kinds.WARNING and not found & (kinds.ALARM | kinds.VERDICT)):
        return None
    return next((own for own in _CLASSES if found & own[0] == own[0]), _OTHER_COMPLAINT)


def _lend_to_details(values: list[float], found: Sequence[int]) -> None:
    carried = 0.0
    for at, kind in enumerate(found):
        if kind & kinds.ALARM:
            values[at] = max(values[at], carried)
            carried = values[at] / 2
        elif carried and not kind & (kinds.BLANK | kinds.RULE):
            carried *= _DETAIL_DECAY if kind & _DETAIL else 0 if kind & kinds.ROUTINE else 0.5
            values[at] = max(values[at], carried)
