"""Scores lines by how closely running them goes with failing: Ochiai's formula."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cc.core.results import LineScores


class Coverage(NamedTuple):
    """What one test ran, or one process where tests cannot be told apart."""

    outcome: str  # failed, passed, mixed (a whole process that failed), or unknown
    lines: dict[str, set[int]]


def failing_runs(runs: Sequence[Coverage], is_whole: bool) -> list[Coverage]:
    """The most exact evidence that there is. `is_whole` says that the check ran to its end, and failed."""
    outcomes = ["failed", "mixed"]
    if is_whole and not any(run.outcome == "passed" for run in runs):
        outcomes.append("unknown")
    return next(filter(None, ([run for run in runs if run.outcome == outcome] for outcome in outcomes)), [])


def score_lines(failing: Sequence[Coverage], passing: Iterable[Coverage]) -> LineScores:
    failures, passes = _count(failing), _count(passing)
    return {
        path: {line: count / math.sqrt(len(failing) * (count + passes[path][line])) for line, count in lines.items()}
        for path, lines in failures.items()
    }


def _count(runs: Iterable[Coverage]) -> defaultdict[str, Counter[int]]:
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for run in runs:
        for path, lines in run.lines.items():
            counts[path].update(lines)
    return counts
