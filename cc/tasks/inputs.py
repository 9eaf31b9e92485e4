"""What the user handed over, and how it becomes parts of a request."""

from collections.abc import Sequence
from typing import NamedTuple

from cc.context.logs.condense import condense
from cc.context.redaction import Redactor
from cc.context.spool import Spool
from cc.core.excerpt import Excerpt, Part
from cc.core.messages import Image

EVIDENCE_CHARS = 6000


class Inputs(NamedTuple):
    texts: tuple[Spool, ...] = ()
    images: tuple[Image, ...] = ()

    def plus(self, other: "Inputs") -> "Inputs":
        return Inputs(self.texts + other.texts, self.images + other.images)


def input_part(spool: Spool, redactor: Redactor, question: str, *, chars: int | None = None) -> Part:
    def fit(tokens: int) -> Excerpt:
        return condense(spool, redactor, tokens=tokens, chars=chars, question=question)

    return Part(spool.name, fit)


def evidence(texts: Sequence[Spool], redactor: Redactor, question: str, chars: int = EVIDENCE_CHARS) -> str:
    """The lines that matter most."""
    each = max(200, chars // max(1, len(texts)))
    return "\n".join(condense(spool, redactor, chars=each, question=question).text for spool in texts)
