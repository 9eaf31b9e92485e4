"""Fits any input into a budget: whole if it can, else the lines that matter most."""

import re

from cc.context.redaction import Redactor
from cc.context.spool import Spool
from cc.context.tokens import measure
from cc.core.excerpt import Excerpt


def warm_up() -> None:
    """Load what a long log will need, while it is still being written."""


def condense_text(
    text: str,
    redactor: Redactor,
    *,
    chars: int | None = None,
    tokens: int | None = None,
    question: str = "",
    baseline: Spool | None = None,
) -> Excerpt:
    with Spool.of_text(text, "the text") as spool:
        return condense(spool, redactor, chars=chars, tokens=tokens, question=question, baseline=baseline)


def condense(
    spool: Spool,
    redactor: Redactor,
    *,
    chars: int | None = None,
    tokens: int | None = None,
    question: str = "",
    baseline: Spool | None = None,
) -> Excerpt:
    lines = [line for _, line in spool.lines(1, spool.line_count, redactor)]
    errors = [at for at, line in enumerate(lines) if re.search("(?i)error|fail|fatal|exception", line)][:20]
    order = list(dict.fromkeys([*errors, *reversed(range(len(lines)))]))
    while True:
        excerpt = _render(lines, set(order))
        if not order or (len(excerpt.text) <= (chars or 1e12) and (not tokens or measure(excerpt.text, tokens) <= tokens)):
            return excerpt
        order = order[: int(len(order) * 0.8)]


def _render(lines: list[str], chosen: set[int]) -> Excerpt:
    from itertools import groupby

    out, kept, omitted = [], [], []
    for keep, group in groupby(range(len(lines)), chosen.__contains__):
        run = list(group)
        (kept if keep else omitted).append((run[0] + 1, run[-1] + 1))
        out += [lines[at] for at in run] if keep else [f"[... lines {run[0] + 1}-{run[-1] + 1} ...]"]
    return Excerpt("".join(f"{line}\n" for line in out if chosen), tuple(kept), tuple(omitted), len(lines))
