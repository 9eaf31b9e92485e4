"""Scores lines by how closely running them goes with failing: Ochiai's formula."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from types import MappingProxyType
from typing import NamedTuple

from cc.core.results import LineScores

_AROUND = 0.2  # what a line counts for that a failing test ran, but not on its way to the assertion that failed


class Coverage(NamedTuple):
    """What one assertion or test ran, or one process where tests cannot be told apart."""

    # failed, passed, batch (tests of which the last failed), mixed (a process that failed), or unknown
    outcome: str
    lines: dict[str, set[int]]
    around: Mapping[str, Set[int]] = MappingProxyType({})  # for an assertion that failed, all that its test ran


def failing_runs(runs: Sequence[Coverage], is_whole: bool) -> list[Coverage]:
    """The most exact evidence that there is. `is_whole` says that the check ran to its end, and failed."""
    outcomes = [("failed", "batch"), ("mixed",)]
    if is_whole and not any(run.outcome == "passed" for run in runs):
        outcomes.append(("unknown",))
    return next(filter(None, ([run for run in runs if run.outcome in kinds] for kinds in outcomes)), [])


def score_lines(failing: Sequence[Coverage], passing: Iterable[Coverage]) -> LineScores:
    failures: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for run in failing:
        for path in dict.fromkeys((*run.lines, *run.around)):
            own = run.lines.get(path, set())
            for line in own.union(run.around.get(path, ())):
                failures[path][line] += 1 if line in own else _AROUND
    passes: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for run in passing:
        for path in run.lines.keys() & failures.keys():
            passes[path].update(run.lines[path])
    return {
        path: {line: count / math.sqrt(len(failing) * (count + passes[path][line])) for line, count in lines.items()}
        for path, lines in failures.items()
        if lines
    }
