"""Divides a log into steps, and says which of them failed."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines

_BOUNDARY = kinds.STEP | kinds.EXIT_FAILED | kinds.EXIT_OK | kinds.CLEAN_UP
_TOOL_GAVE_UP = kinds.VERDICT | kinds.FALLOUT
_END_OF_PIPELINE = "[Pipeline] End of Pipeline"


class Zone(IntEnum):
    FAILED = 0  # the first step that failed, or a log without steps
    FAILED_LATER = 1
    BEFORE = 2
    PASSED = 3
    AFTER = 4


class Step(NamedTuple):
    start: int  # indexes into Lines
    end: int
    zone: Zone

    @property
    def failed(self) -> bool:
        return self.zone <= Zone.FAILED_LATER


def find_steps(lines: Lines) -> list[Step]:
    spans = _spans(lines.kinds)
    failed = [span for span in spans if _is_reported(lines, *span)] or _suspects(lines, spans)
    steps = []
    for start, end in spans:
        if (start, end) in failed:
            zone = Zone.FAILED if start == failed[0][0] else Zone.FAILED_LATER
        elif lines.kinds[end - 1] & kinds.EXIT_OK:
            zone = Zone.PASSED
        else:
            zone = Zone.BEFORE if start < failed[-1][0] else Zone.AFTER
        steps.append(Step(start, end, zone))
    return steps


def _spans(found: Sequence[int]) -> list[tuple[int, int]]:
    marks = ((at, kind) for at, kind in enumerate(found) if kind & _BOUNDARY)
    cuts = sorted({0, len(found), *(at + bool(kind & (kinds.EXIT_FAILED | kinds.EXIT_OK)) for at, kind in marks)})
    return list(pairwise(cuts))


def _is_reported(lines: Lines, start: int, end: int) -> bool:
    """Whether the CI system calls the step failed. An action that fails only ends on an error annotation."""
    if lines.kinds[end - 1] & kinds.EXIT_FAILED:
        return True
    is_action = lines.texts[start].startswith("##[group]")
    return is_action and any(text.startswith("##[error]") for text in lines.texts[max(start, end - 5) : end])


def _suspects(lines: Lines, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Jenkins pipelines and GitLab do not say which step failed. Take those where a tool gave up, or the last alarm."""
    found = lines.kinds

    def showing(sign: int, among: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(start, end) for start, end in among if any(kind & sign for kind in found[start:end])]

    cleaning = next((start for start, _ in spans if start and found[start] & kinds.CLEAN_UP), len(found))
    # An error of the pipeline itself is reported after all its steps.
    epilogue = [span for span in spans if lines.texts[span[0]] == _END_OF_PIPELINE]
    working = [span for span in spans if span[0] < cleaning and span not in epilogue]
    suspects = showing(_TOOL_GAVE_UP, working)[-3:] or sorted({*showing(kinds.ALARM, working)[-1:], *working[-1:]})
    return suspects + showing(kinds.BAD, epilogue) or spans[-1:]
