"""Describes each line by where it stands and what stands around it. Each feature is a column of small integers."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines
from cc.text.logs.scan.steps import Step

_EDGES = (1, 2, 3, 5, 8, 13, 21, 34, 55, 100, 200, 500)
LEVELS = len(_EDGES) + 1  # of every feature
_LEVEL = bytes(bisect_right(_EDGES, count) for count in range(_EDGES[-1] + 1))
_FAR = _LEVEL[-1:]
_FRESH_REPEATS = 3
_DETAIL_LINES = 5
_CLOSING = kinds.FAILED_TEST | kinds.VERDICT | kinds.FALLOUT | kinds.FAILURE
_CLOSING_LINES = 30
_NAME = re.compile(r"\b(?=\w*(?:[a-z][A-Z]|_))\w{8,}")
_MAX_NAMES = 6
_MAX_MENTIONS = 20
_NEAR = {
    "diagnostic": kinds.DIAGNOSTIC,
    "failed_test": kinds.FAILED_TEST,
    "verdict": kinds.VERDICT | kinds.FALLOUT,
    "complaint": kinds.ERROR | kinds.FAILURE | kinds.TROUBLE,
    "comparison": kinds.COMPARISON,
    "red": kinds.RED,
}


def features(lines: Lines, steps: Sequence[Step]) -> dict[str, bytes]:
    found = lines.kinds
    earlier = _earlier_occurrences(lines.shapes)
    zones = b"".join(bytes([step.zone]) * (step.end - step.start) for step in steps)
    alarms = _marks(found, kinds.ALARM)
    news = [not (repeats or kind & kinds.ROUTINE) for repeats, kind in zip(earlier, found, strict=True)]
    columns = {
        "zone": zones,
        "length": _levels([len(text) >> 3 for text in lines.texts]),
        "same_shape": _frequencies(lines.shapes),
        "same_shape_earlier": _levels(earlier),
        "same_opening": _frequencies([text.lstrip()[:6] for text in lines.texts]),
        "to_failure": _to_failure(steps, [not kind & kinds.CHATTER for kind in found]),
        "news_to_failure": _to_failure(steps, news),
        "alarms_to_failure": _to_failure(steps, alarms),
        "alarms_before": _since_step_start(steps, alarms),
    }
    fresh = [kind if repeats < _FRESH_REPEATS else 0 for kind, repeats in zip(found, earlier, strict=True)]
    marks = {name: _marks(fresh, wanted) for name, wanted in _NEAR.items()}
    marks["routine"] = _marks(found, kinds.ROUTINE, unless=kinds.BAD)
    marks["decisive"] = _marks(fresh, kinds.DECISIVE)
    # A heading over details, as against one more line in a list of results.
    listed = kinds.FAILED_TEST | kinds.SUCCESS | kinds.VERDICT
    marks["explained"] = bytes(
        failed and not any(kind & listed for kind in found[at + 1 : at + _DETAIL_LINES])
        for at, failed in enumerate(marks["failed_test"])
    )
    failure = next(step for step in steps if step.failed)
    for name in ("diagnostic", "failed_test", "decisive", "explained"):
        first = marks[name].find(1, failure.start, failure.end)
        marks[f"first_{name}"] = (bytes(first) + b"\1" if first >= 0 else b"").ljust(len(found), b"\0")
    del marks["explained"], marks["decisive"]
    marks["named"] = _named_at_the_end(lines, failure)
    for name, marked in marks.items():
        columns[f"after_{name}"] = _distances(marked)
        columns[f"before_{name}"] = _distances(marked[::-1])[::-1]
    return columns


def _named_at_the_end(lines: Lines, step: Step) -> bytes:
    """1 for a line that holds a name from the closing complaints. A wrapper names what failed, often long after."""
    ending = range(max(step.start, step.end - _CLOSING_LINES), step.end)
    complaints = [lines.texts[at][:300] for at in ending if lines.kinds[at] & _CLOSING]
    marks, text = bytearray(len(lines.texts)), "\n".join(lines.texts[: ending.start])
    for name in list(dict.fromkeys(_NAME.findall(" ".join(complaints))))[:_MAX_NAMES]:
        before = text.split(name, _MAX_MENTIONS + 1)[:-1]
        for at in accumulate(part.count("\n") for part in before) if len(before) <= _MAX_MENTIONS else ():
            marks[at] = 1
    return bytes(marks)


def _marks(found: Sequence[int], wanted: int, unless: int = 0) -> bytes:
    """1 for each line of a wanted kind, else 0."""
    table = {kind: bool(kind & wanted) and not kind & unless for kind in set(found)}
    return bytes(map(table.__getitem__, found))


def _levels(counts: Sequence[int]) -> bytes:
    table = _LEVEL.ljust(max(counts, default=0) + 1, _FAR)
    return bytes(map(table.__getitem__, counts))


def _frequencies(values: Sequence[object]) -> bytes:
    counts = Counter(values)
    return _levels(list(map(counts.__getitem__, values)))


def _earlier_occurrences(values: Sequence[int]) -> list[int]:
    counts = dict.fromkeys(values, -1)
    earlier = []
    for value in values:
        counts[value] += 1
        earlier.append(counts[value])
    return earlier


def _distances(marks: bytes) -> bytes:
    """How far each line is from the last marked one."""
    lead, *gaps = map(len, marks.split(b"\1"))
    runs = {gap: _LEVEL[: gap + 1].ljust(gap + 1, _FAR) for gap in set(gaps)}
    return _FAR * lead + b"".join(map(runs.__getitem__, gaps))


def _to_failure(steps: Sequence[Step], counted: Sequence[int]) -> bytes:
    """How many counted lines lie between a line and the end of the next failed step."""
    ends = [step.end for step in steps if step.failed]
    runs = (
        _levels(list(accumulate(counted[start:end][::-1])))[::-1] for start, end in zip([0, *ends], ends, strict=False)
    )
    return b"".join(runs).ljust(len(counted), _FAR)


def _since_step_start(steps: Sequence[Step], counted: Sequence[int]) -> bytes:
    return b"".join(_levels(list(accumulate(counted[step.start : step.end]))) for step in steps)
