"""Puts the lines of an input in the order in which they earn a place in an excerpt."""

from collections.abc import Sequence
from typing import NamedTuple

from cc.context.logs import kinds
from cc.context.logs.documents import document_values, is_document
from cc.context.logs.question import mentions, telling_words
from cc.context.logs.scoring import Weights, fitted_weights, log_values, mix, normalised, spread
from cc.context.logs.steps import Step, find_steps
from cc.context.logs.survey import Lines
from cc.context.spool import Spool

QUESTION_SHARE = 0.4
FAMILIAR = 0.02  # what is left of a line's value if a passing run printed it too
LINE_COST = 60  # beside its characters: without it, short lines would crowd out long messages


class Ranking(NamedTuple):
    lines: Lines
    landmarks: list[int]  # indexes into `lines`, like `order`
    order: list[int]
    words: tuple[str, ...]
    is_log: bool


def rank(spool: Spool, question: str = "", baseline: Spool | None = None, weights: Weights | None = None) -> Ranking:
    words = telling_words(question)
    familiar = baseline.survey.all_shapes() if baseline else frozenset()
    lines = spool.survey.lines(words, familiar)
    is_log = baseline is not None or not is_document(spool.name, lines)
    steps = find_steps(lines) if is_log else []
    values = log_values(lines, steps, weights or fitted_weights()) if is_log else document_values(lines)
    if familiar:
        values = normalised([v * FAMILIAR if s in familiar else v for v, s in zip(values, lines.shapes, strict=True)])
    if words:
        votes = mentions(lines.texts, words)
        values = mix(values, votes if is_log else spread(votes), QUESTION_SHARE * min(1, 3 * sum(votes)))
    if is_log:
        values = spread(values)
    density = [value / (min(len(text), 1000) + LINE_COST) for value, text in zip(values, lines.texts, strict=True)]
    order = sorted(range(len(density)), key=density.__getitem__, reverse=True)
    return Ranking(lines, _landmarks(lines, steps), order, words, is_log)


def _landmarks(lines: Lines, steps: Sequence[Step]) -> list[int]:
    """What a reader needs to place the failure: how the step ended, what it ran, and in which job."""
    marks = []
    for step in [step for step in steps if step.failed][:2]:
        marks += [step.end - 1] if lines.kinds[step.end - 1] & kinds.EXIT_FAILED else []
        if lines.kinds[step.start] & kinds.STEP:
            marks += [at for at in (step.start, step.start + 1) if at < step.end]
    marks += [at for at, text in enumerate(lines.texts[:300]) if text.startswith("Complete job name:")]
    last = next((at for at in reversed(range(len(lines.texts))) if lines.texts[at]), 0)
    return [*marks, last] if steps and (steps[-1].failed or lines.kinds[last] & kinds.BAD) else marks
