"""Fits any input into a budget: whole if it can, else the lines that matter most."""

from typing import TYPE_CHECKING

from cc.core.excerpt import Excerpt
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens, measure

if TYPE_CHECKING:
    from cc.text.logs.rank.ranking import Ranking

_MAX_WHOLE_BYTES = 16 << 20
_REDACTION_SLACK = 4000  # placeholders may be shorter than their secrets


def condense(
    spool: Spool,
    redactor: Redactor,
    *,
    chars: int | None = None,
    tokens: int | None = None,
    question: str = "",
    baseline: Spool | None = None,
) -> Excerpt:
    """Never more than `chars` characters nor `tokens` tokens. `baseline` is the log of a run that passed."""
    if excerpt := whole(spool, redactor, chars, tokens):
        return excerpt
    from cc.text.logs.rank.cutting import cut

    return cut(spool, ranking_of(spool, question, baseline), redactor, chars, tokens)


def ranking_of(spool: Spool, question: str, baseline: Spool | None) -> "Ranking":
    """It is kept, since a request is fitted several times, to different budgets."""
    from cc.text.logs.rank.ranking import rank

    return spool.derived((rank, question, baseline), lambda: rank(spool, question, baseline))


def whole(spool: Spool, redactor: Redactor, chars: int | None, tokens: int | None) -> Excerpt | None:
    """All of it, if that fits."""
    if not (total := spool.line_count):
        return Excerpt("")
    if _may_fit(spool, chars, tokens) and fits(text := spool.text(redactor), chars, tokens):
        return Excerpt(text, ((1, total),), (), total)
    return None


def fits(text: str, chars: int | None, tokens: int | None) -> bool:
    return (chars is None or len(text) <= chars) and (tokens is None or measure(text, tokens) <= tokens)


def _may_fit(spool: Spool, chars: int | None, tokens: int | None) -> bool:
    """Cleans only as much as it takes to see that it cannot."""
    if chars is None and tokens is None:
        return True
    if spool.size > _MAX_WHOLE_BYTES:
        return False
    length = estimate = 0
    for block in spool.store.blocks:
        text = spool.store.text(block.start, block.end)
        length += len(text)
        if chars is not None and length > chars + _REDACTION_SLACK:
            return False
        if (
            tokens is not None
            and length > tokens
            and (estimate := estimate + estimate_tokens(text)) > 2 * tokens + 2000
        ):
            return False
    return True
