"""Describes each line by where it stands and what stands around it. Each feature is a column of small integers."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from cc.context.logs import kinds
from cc.context.logs.steps import Step, Zone
from cc.context.logs.survey import Lines

_EDGES = (1, 2, 3, 5, 8, 13, 21, 34, 55, 100, 200, 500)
LEVELS = len(_EDGES) + 1  # of every feature
_FAR = _EDGES[-1]
_LEVEL = bytes(bisect_right(_EDGES, count) for count in range(_FAR + 1))
_NEAR = {
    "diagnostic": kinds.DIAGNOSTIC,
    "failed_test": kinds.FAILED_TEST,
    "verdict": kinds.VERDICT | kinds.FALLOUT,
    "complaint": kinds.ERROR | kinds.FAILURE | kinds.TROUBLE,
    "comparison": kinds.COMPARISON,
    "red": kinds.RED,
}


def features(lines: Lines, steps: Sequence[Step]) -> dict[str, Sequence[int]]:
    found, total = lines.kinds, len(lines.kinds)
    earlier = _earlier_occurrences(lines.shapes)
    openings = [text.lstrip()[:6] for text in lines.texts]
    zones = b"".join(bytes([step.zone]) * (step.end - step.start) for step in steps)
    columns: dict[str, Sequence[int]] = {
        "zone": zones,
        "length": _levels([len(text) >> 3 for text in lines.texts]),
        "same_shape": _frequencies(lines.shapes),
        "same_shape_earlier": _levels(earlier),
        "same_opening": _frequencies(openings),
        "to_failure": _to_failure(steps, [not kind & kinds.CHATTER for kind in found]),
        "news_to_failure": _to_failure(
            steps, [not (n or k & kinds.ROUTINE) for n, k in zip(earlier, found, strict=True)]
        ),
        "alarms_to_failure": _to_failure(steps, [bool(kind & kinds.ALARM) for kind in found]),
        "alarms_before": _since_step_start(steps, [bool(kind & kinds.ALARM) for kind in found]),
        "since_step": _since_step_start(steps, [1] * total),
    }
    notable = [
        (at, kind)
        for at, kind in enumerate(found)
        if kind & (kinds.BAD | kinds.COMPARISON | kinds.RED) and earlier[at] < 3
    ]
    marks = {name: [at for at, kind in notable if kind & wanted] for name, wanted in _NEAR.items()}
    marks["routine"] = [at for at, kind in enumerate(found) if kind & kinds.ROUTINE and not kind & kinds.BAD]
    for name in ("diagnostic", "failed_test"):
        marks[f"first_{name}"] = [at for at in marks[name] if zones[at] == Zone.FAILED][:1]
    for name, places in marks.items():
        columns[f"after_{name}"] = _distances(places, total)
        columns[f"before_{name}"] = _distances([total - 1 - at for at in reversed(places)], total)[::-1]
    return columns


def _levels(counts: Sequence[int]) -> bytes:
    return bytes([_LEVEL[count if count < _FAR else _FAR] for count in counts])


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


def _distances(places: Sequence[int], total: int) -> bytes:
    """How far each line is from the last of the places."""
    far = _LEVEL[-1:]
    runs = (
        _LEVEL[: end - start].ljust(end - start, far) for start, end in zip(places, [*places[1:], total], strict=False)
    )
    return b"".join(runs).rjust(total, far)


def _to_failure(steps: Sequence[Step], counted: Sequence[int]) -> bytes:
    """How many counted lines lie between a line and the end of the next failed step."""
    ends = [step.end for step in steps if step.failed]
    runs = (
        _levels(list(accumulate(counted[start:end][::-1])))[::-1] for start, end in zip([0, *ends], ends, strict=False)
    )
    return b"".join(runs).ljust(len(counted), _LEVEL[-1:])


def _since_step_start(steps: Sequence[Step], counted: Sequence[int]) -> bytes:
    return b"".join(_levels(list(accumulate(counted[step.start : step.end]))) for step in steps)
