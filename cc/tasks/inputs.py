"""What the user handed over, and how it becomes parts of a request."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from cc.context.logs.condense import condense
from cc.context.redaction import Redactor
from cc.context.spool import Spool
from cc.core.errors import Error
from cc.core.excerpt import Excerpt, Part
from cc.core.messages import Image
from cc.tasks.session import Session

EVIDENCE_CHARS = 6000
MAX_IMAGE_BYTES = 20_000_000
_IMAGE_TYPES = {b"\x89PNG\r\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF87a": "gif", b"GIF89a": "gif"}


class Inputs(NamedTuple):
    texts: tuple[Spool, ...] = ()
    images: tuple[Image, ...] = ()

    def plus(self, other: "Inputs") -> "Inputs":
        return Inputs(self.texts + other.texts, self.images + other.images)


def read_file(session: Session, path: str) -> Inputs:
    try:
        with open(path, "rb") as file:
            return read_stream(session, file, path)
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}.") from None


def read_stream(session: Session, stream: io.BufferedReader, name: str) -> Inputs:
    """Text or an image. It lasts as long as the session."""
    head = stream.peek(12)
    kind = next((kind for magic, kind in _IMAGE_TYPES.items() if head.startswith(magic)), None)
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        kind = "webp"
    if kind is None:
        return Inputs((session.enter_context(Spool.read(stream, name)),))
    data = stream.read(MAX_IMAGE_BYTES + 1)
    if len(data) > MAX_IMAGE_BYTES:
        raise Error(f"{name} is an image of more than {MAX_IMAGE_BYTES // 1_000_000} MB. Scale it down.")
    return Inputs(images=(Image(f"image/{kind}", data),))


def input_part(spool: Spool, redactor: Redactor, question: str, *, chars: int | None = None) -> Part:
    def fit(tokens: int) -> Excerpt:
        return condense(spool, redactor, tokens=tokens, chars=chars, question=question)

    return Part(spool.name, fit)


def evidence(texts: Sequence[Spool], redactor: Redactor, question: str, chars: int = EVIDENCE_CHARS) -> str:
    """The lines that matter most."""
    each = max(200, chars // max(1, len(texts)))
    return "\n".join(condense(spool, redactor, chars=each, question=question).text for spool in texts)
