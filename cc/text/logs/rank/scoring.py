"""Says how likely each line of a log is to explain its failure, by a fitted sum of features."""

import json
import math
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

from cc.text.logs.rank.features import features
from cc.text.logs.scan.lines import Lines
from cc.text.logs.scan.steps import Step

Weights = dict[str, list[float]]  # for each feature, a weight for each level; under "kinds", one for each kind

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SPREAD = 0.4
DECAY = 0.75


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_bytes())["weights"]
    return weights


def likelihoods(lines: Lines, steps: Sequence[Step], weights: Weights) -> list[float]:
    """They add up to 1."""
    of_kinds = {
        found: sum(weight for bit, weight in enumerate(weights["kinds"]) if found >> bit & 1)
        for found in set(lines.kinds)
    }
    terms = [map(weights[name].__getitem__, column) for name, column in features(lines, steps).items()]
    scores = map(sum, zip(map(of_kinds.__getitem__, lines.kinds), *terms, strict=True))
    return normalised(list(map(math.exp, scores)))


def spread(values: Sequence[float]) -> list[float]:
    """Lend each line's value to its neighbours, so that blocks are kept whole."""
    down = accumulate(values, lambda carried, value: carried * DECAY + value)
    up = list(accumulate(reversed(values), lambda carried, value: carried * DECAY + value))
    share = SPREAD * (1 - DECAY) / 2
    return [(1 - SPREAD) * value + share * (a + b) for value, a, b in zip(values, down, reversed(up), strict=True)]


def mix(values: Sequence[float], others: Sequence[float], share: float) -> list[float]:
    """`values` add up to 1, and `others` get this share of it."""
    scale = share / (sum(others) or 1)
    return [(1 - share) * value + scale * other for value, other in zip(values, others, strict=True)]


def normalised(values: Sequence[float]) -> list[float]:
    total = sum(values) or 1
    return [value / total for value in values]
