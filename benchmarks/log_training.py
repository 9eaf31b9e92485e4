"""Fits the weights of the log scorer, and writes cc/text/logs/rank/weights.json.

    python -m benchmarks.log_training LOG_FOLDER

It needs numpy, and has no random step. The model is a softmax over the lines of one log.
"""

import io
import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks import ci_logs
from cc.text.logs.rank.features import LEVELS, features
from cc.text.logs.rank.scoring import WEIGHTS_FILE, Weights
from cc.text.logs.scan.kinds import KIND_NAMES
from cc.text.logs.scan.lines import scan_of
from cc.text.logs.scan.steps import find_steps
from cc.text.spool.spool import Spool

CREDIT = (
    "Fitted by benchmarks/log_training.py on LogChunks (Brandt, Panichella, Zaidman, Beller; MSR 2020; CC BY 4.0), "
    "LogDx-CI v1.2 (Bowen Qin, 2026; CC BY 4.0), and test logs of BugSwarm (BSD-3-Clause), pytorch/test-infra (BSD), "
    "logdetective-sample (MIT), Treeherder (MPL-2.0) and node-core-utils (MIT)."
)
ROUNDS = 120
PROJECT_IMPORTANCE = 10  # the most that all logs of one project count
SHRINKAGE = 0.01
SMOOTHNESS = 0.1  # neighbouring levels of a feature get similar weights
SAMPLED_LINES = 150  # of those far from the end and unlabelled; each stands for the ones that it replaces


class Example(NamedTuple):
    names: list[str]
    rows: np.ndarray  # a line's kinds and levels, as zeros and ones
    stands_for: np.ndarray
    target: np.ndarray  # adds up to 1
    importance: float
    project: str


def example(log: ci_logs.Log) -> Example:
    with Spool.read(io.BytesIO(log.data), log.name) as spool:
        lines = scan_of(spool).lines()
    columns = features(lines, find_steps(lines))
    target = _target([ci_logs.collapse(text) for text in lines.texts], log.labels)
    stride = max(1, len(target) // SAMPLED_LINES)
    at = np.arange(len(target))
    levels = {name: np.array(list(column)) for name, column in columns.items()}
    always = (target > 0) | (levels["to_failure"] < 9) | (levels["after_diagnostic"] < 2) & (levels["same_shape"] < 4)
    taken = always | (at % stride == 0)
    bits = np.array(lines.kinds)[taken, None] >> np.arange(len(KIND_NAMES)) & 1
    rows = np.hstack([bits, *(np.eye(LEVELS)[column[taken]] for column in levels.values())]).astype(np.float32)
    # There are few logs of today's CI, and few of any one project among them.
    importance = 1 if log.source == "logchunks" else 3
    return Example(list(columns), rows, np.where(always, 1, stride)[taken], target[taken], importance, log.project)


def fit(examples: Sequence[Example]) -> Weights:
    """Adam on the whole set."""
    rows = np.vstack([each.rows for each in examples])
    stands_for = np.concatenate([each.stands_for for each in examples])
    owner = np.repeat(np.arange(len(examples)), [len(each.rows) for each in examples])
    sizes = Counter(each.project for each in examples)
    targets = [min(each.importance, PROJECT_IMPORTANCE / sizes[each.project]) * each.target for each in examples]
    mass, target = np.array([each.sum() for each in targets]), np.concatenate(targets)
    weights, mean, variance = np.zeros((3, rows.shape[1]))
    for step in range(1, ROUNDS + 1):
        odds = np.exp(rows @ weights.astype(np.float32)) * stands_for
        predicted = odds * (mass / np.bincount(owner, odds))[owner]
        gradient = (predicted - target).astype(np.float32) @ rows / mass.sum() + _penalty(weights)
        mean += (gradient - mean) * 0.2
        variance += (gradient**2 - variance) * 0.02
        weights -= 0.08 * (1 - step / ROUNDS) * mean / (np.sqrt(variance / (1 - 0.98**step)) + 1e-6)
    rounded = weights.round(2)
    tables = rounded[len(KIND_NAMES) :].reshape(-1, LEVELS).tolist()
    return {"kinds": rounded[: len(KIND_NAMES)].tolist(), **dict(zip(examples[0].names, tables, strict=True))}


def _penalty(weights: np.ndarray) -> np.ndarray:
    gradient = SHRINKAGE * weights
    steps = np.diff(weights[len(KIND_NAMES) + LEVELS :].reshape(-1, LEVELS))  # the zone comes first, and has no order
    gradient[len(KIND_NAMES) + LEVELS :] -= SMOOTHNESS * np.diff(np.pad(steps, ((0, 0), (1, 1)))).ravel()
    return gradient


def _target(texts: list[str], labels: list[str]) -> np.ndarray:
    """Where a label's text occurs more than once, it means the place that has most other labels near it."""
    places = [[at for at, text in enumerate(texts) if label in text] for label in labels]
    votes = np.zeros(len(texts))
    for found in places:
        votes[found] += 1 / max(1, len(found))
    reach = len(labels) + 5
    nearby = np.convolve(votes, 1 - np.abs(np.arange(-reach, reach + 1)) / (reach + 1))[reach:-reach]
    target = np.zeros(len(texts))
    for found in filter(None, places):
        target[max(found, key=lambda at: (not target[at], round(nearby[at], 3), at))] += 1 / len(labels)
    return target


def main() -> None:
    folder = ci_logs.folder_argument(__doc__)
    weights = fit([example(log) for log in ci_logs.load(folder)])
    tables = ",\n".join(f"    {json.dumps(name)}: {json.dumps(table)}" for name, table in weights.items())
    WEIGHTS_FILE.write_text(f'{{\n  "credit": {json.dumps(CREDIT)},\n  "weights": {{\n{tables}\n  }}\n}}\n')
    print(f"wrote {sum(map(len, weights.values()))} weights to {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
