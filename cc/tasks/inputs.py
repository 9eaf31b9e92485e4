"""What the user handed over, and how it becomes parts of a request."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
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


def shaped_part(session: Session, spool: Spool, question: str) -> Part:
    """Like `input_part`, but source that does not fit becomes an outline, and a diff still names every file."""
    plain = input_part(spool, session.redactor, question)
    shaped = cache(lambda: _by_shape(session, spool, question) or plain.fit)

    def fit(tokens: int) -> Excerpt:
        excerpt = plain.fit(tokens)
        return excerpt if excerpt.whole or shaped() is plain.fit else shaped()(tokens)

    return Part(spool.name, fit)


def _by_shape(session: Session, spool: Spool, question: str) -> Callable[[int], Excerpt] | None:
    from cc.context.diffs.sniff import looks_like_diff
    from cc.knowledge import outline

    if outline.can_outline(spool.name) and spool.size <= outline.MAX_CHARS:
        from cc.knowledge.source import Source

        return Source(spool.name, spool.text(session.redactor), question=question).fit
    if looks_like_diff(spool.raw().read(8192).decode(errors="replace")):
        from cc.tasks.changes import diff_part, piped_change

        with suppress(Error):  # A damaged diff is still text.
            return diff_part(session, piped_change(session.project, spool.raw(), spool.name)).fit
    return None


def evidence(texts: Sequence[Spool], redactor: Redactor, question: str, chars: int = EVIDENCE_CHARS) -> str:
    """The lines that matter most."""
    each = max(200, chars // max(1, len(texts)))
    return "\n".join(condense(spool, redactor, chars=each, question=question).text for spool in texts)
