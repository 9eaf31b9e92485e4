"""Chooses unbroken runs of lines. A marker costs room, and a message in pieces is hard to read."""

from collections.abc import Sequence
from typing import NamedTuple

GAP_COST = 80  # in characters, like a line's cost


class RankedLine(NamedTuple):
    at: int
    worth: float
    cost: int
    follows: bool  # it is the line after the candidate before it
    may_open: bool  # a run may begin with it


def best_runs(candidates: Sequence[RankedLine], price: float) -> list[RankedLine]:
    """Those whose worth most exceeds their cost and that of their gaps, at this price per character (Viterbi)."""
    taken, left = float("-inf"), 0.0  # the best gain so far, with the last line and without it
    choices = []
    for _, worth, cost, follows, may_open in candidates:
        best = max(taken, left)
        opened = best - price * GAP_COST if may_open else float("-inf")
        goes_on = follows and taken > opened
        choices.append((goes_on, taken > left))
        taken, left = (taken if goes_on else opened) + worth - price * cost, best
    chosen, is_taken = [], taken > left
    for candidate, (goes_on, was_taken) in zip(reversed(candidates), reversed(choices), strict=True):
        if is_taken:
            chosen.append(candidate)
        is_taken = (is_taken and goes_on) or was_taken
    return chosen[::-1]
