"""Puts the lines of an input in the order in which they earn a place in an excerpt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cc.core.excerpt import Excerpt
from cc.text.logs.rank.documents import document_values, is_document
from cc.text.logs.rank.heuristics import alarms, rarities, step_endings
from cc.text.logs.rank.landmarks import landmarks
from cc.text.logs.rank.question import mentions, relevant_words
from cc.text.logs.rank.scoring import Weights, fitted_weights, likelihoods, mix, normalised, spread
from cc.text.logs.scan import kinds
from cc.text.logs.scan.lines import Lines, scan_of
from cc.text.logs.scan.steps import Step, find_steps
from cc.text.spool.spool import Spool

# What share of all value each source of evidence hands out. The fitted scorer has the rest.
ALARM_SHARE = 0.25
RARITY_SHARE = 0.04
STEP_ENDINGS_SHARE = 0.05
OPENING_SHARE = 0.3  # only where nothing failed
QUESTION_SHARE = 0.4
NEWS_SHARE = 0.2  # lines that the baseline lacks
FAMILIAR = 0.02  # what is left of a line's value if a passing run printed it too
LINE_COST = 100  # beside its characters: without it, short lines would crowd out long messages
SHORT_LINE = 24
FRAME_STARTS = ("\tat ", "    at ")
_LISTED_TESTS = 6
_TRACE_LINES = 80
_MAX_COPIES = 2
_MAX_ALIKE = 25
_HEADS = kinds.DIAGNOSTIC | kinds.LOGGED_ERROR  # of a trace, which may differ below its first line
_SIGNS = kinds.ALARM | kinds.QUOTE
_EVIDENCE = kinds.BAD | kinds.LOCATION | kinds.DIFF | kinds.QUOTE | kinds.FRAME


class Ranking(NamedTuple):
    lines: Lines
    landmarks: list[int]  # indexes into `lines`, like `order`
    order: list[int]
    words: tuple[str, ...]
    is_log: bool
    worth: Sequence[float] = ()  # of each line of a log
    causes: Sequence[int] = ()  # kept before all others
    least_merit: float = 0  # as a share of the best line's. With one, spare room is left empty.

    def leaves_out_failure(self, excerpt: Excerpt) -> bool:
        """Whether it may. This is far quicker than reading the failures."""
        signs = (number for number, found in zip(self.lines.numbers, self.lines.kinds, strict=True) if found & _SIGNS)
        kept = {number for first, last in excerpt.kept for number in range(first, last + 1)}
        return self.is_log and self.lines.hold(kinds.ALARM | kinds.GAVE_UP) and not kept.issuperset(signs)


def rank(spool: Spool, question: str = "", baseline: Spool | None = None, weights: Weights | None = None) -> Ranking:
    words = relevant_words(question)
    familiar = scan_of(baseline).all_shapes() if baseline else frozenset()
    lines = scan_of(spool).lines(words, familiar)
    is_log = baseline is not None or not is_document(spool.name, lines)
    if familiar:
        lines = without_known_errors(lines, familiar)
    steps = find_steps(lines) if is_log else []
    values = log_values(lines, steps, weights or fitted_weights()) if is_log else document_values(lines)
    if familiar:
        values = _against_baseline(values, lines, familiar)
    if words:
        votes = mentions(lines.texts, words)
        values = mix(values, votes if is_log else spread(votes), QUESTION_SHARE * min(1, 3 * sum(votes)))
    worth = _heads_first(spread(_without_long_lists(values, lines)), lines) if is_log else []
    merits = [value / _cost(text) for value, text in zip(worth, lines.texts, strict=True)] if is_log else values
    order = sorted(range(len(merits)), key=merits.__getitem__, reverse=True)
    if is_log and lines.hold(kinds.ALARM | kinds.GAVE_UP):
        order = list(_without_repeats(order, lines))
    return Ranking(lines, landmarks(lines, steps), order, words, is_log, worth)


def _without_repeats(order: Sequence[int], lines: Lines) -> Iterator[int]:
    """Beside a failure, room that is left is not filled with copies of a line or with a flood of like ones."""
    _, texts, found, shapes = lines
    copies: dict[str, int] = {}
    alike = dict.fromkeys(shapes, 0)
    for at in order:
        text = texts[at]
        if found[at] & _HEADS and at + 1 < len(texts) and texts[at + 1].startswith(FRAME_STARTS):
            yield at
            continue
        alike[shapes[at]] += 1
        if alike[shapes[at]] > _MAX_ALIKE and text and not found[at] & _EVIDENCE:
            continue
        count = copies[text] = copies.get(text, 0) + 1
        if count <= _MAX_COPIES or len(text.strip()) <= SHORT_LINE:
            yield at


def without_known_errors(lines: Lines, familiar: frozenset[int]) -> Lines:
    """An error that a passing run also printed is none."""
    pairs = zip(lines.kinds, lines.shapes, strict=True)
    return lines._replace(kinds=[found & ~kinds.BAD if shape in familiar else found for found, shape in pairs])


def _against_baseline(values: Sequence[float], lines: Lines, familiar: frozenset[int]) -> list[float]:
    news = [shape not in familiar for shape in lines.shapes]
    discounted = normalised([value if new else value * FAMILIAR for value, new in zip(values, news, strict=True)])
    return mix(discounted, news, NEWS_SHARE)


def log_values(lines: Lines, steps: Sequence[Step], weights: Weights) -> list[float]:
    values = mix(likelihoods(lines, steps, weights), alarms(lines, steps), ALARM_SHARE)
    values = mix(values, step_endings(lines, steps), STEP_ENDINGS_SHARE)
    values = mix(values, rarities(lines), RARITY_SHARE)
    return values if lines.hold(kinds.ALARM | kinds.GAVE_UP) else mix(values, document_values(lines), OPENING_SHARE)


def _without_long_lists(values: list[float], lines: Lines) -> list[float]:
    """One more name in a list of failed tests says less than why the first one failed."""
    listed = 0
    for at, found in enumerate(lines.kinds):
        if found & kinds.FAILED_TEST:
            listed += 1
            if listed > _LISTED_TESTS:
                values[at] *= _LISTED_TESTS / listed / 2
        elif listed and not found & kinds.SUCCESS:
            listed = 0
    return values


def _heads_first(worth: list[float], lines: Lines) -> list[float]:
    """Without their exception, frames say nothing. Python prints it below them, and most others above."""
    _, texts, found, _ = lines
    for at in [at for at, kind in enumerate(found) if at and kind & kinds.FRAME]:
        merit = worth[at] / _cost(texts[at])
        if texts[at].startswith(FRAME_STARTS):
            worth[at] = min(merit, worth[at - 1] / _cost(texts[at - 1])) * _cost(texts[at])
        elif 'File "' in texts[at]:
            below = range(at + 1, min(at + _TRACE_LINES, len(found)))
            if (head := next((line for line in below if not found[line] & kinds.INDENTED), 0)) and found[head] & _HEADS:
                worth[head] = max(worth[head], 1.5 * merit * _cost(texts[head]))
    return worth


def _cost(text: str) -> int:
    return min(len(text), 1000) + LINE_COST
