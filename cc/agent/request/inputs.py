"""What the user handed over, and how it becomes parts of a request."""

import io
import math
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from cc.core.errors import Error
from cc.core.excerpt import Excerpt, Part
from cc.core.messages import Image
from cc.core.user import User
from cc.text.diffs.sniff import looks_like_diff
from cc.text.reading import open_input, read_log
from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool
from cc.workspace.guard import MAX_OPENED_BYTES, Guard
from cc.workspace.project import Project

if TYPE_CHECKING:
    from cc.knowledge.suspects.clues import Observed

EVIDENCE_CHARS = 6000
EXPERIMENTS = "experiments on the check"  # the name of the input that holds the report of `cc debug`
FAILURE_SHARE = 0.5
# Of a check's output, beside suspects. The model can read the rest.
CHECK_TOKENS = 1700
TOKENS_FOR_A_TEST = 450
TOKENS_IF_EXPLAINED = 250
MAX_IMAGE_BYTES = 20_000_000
_IMAGE_TYPES = {b"\x89PNG\r\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF87a": "gif", b"GIF89a": "gif"}


class Inputs(NamedTuple):
    texts: tuple[Spool, ...] = ()
    images: tuple[Image, ...] = ()

    def plus(self, other: "Inputs") -> "Inputs":
        return Inputs(self.texts + other.texts, self.images + other.images)


NO_INPUTS = Inputs()


def read_file(resources: ExitStack, path: str) -> Inputs:
    with open_input(path, path) as file:
        return read_stream(resources, file, path)


def read_stream(resources: ExitStack, stream: io.BufferedReader, name: str) -> Inputs:
    """Text or an image. It lasts until `resources` is closed."""
    head = stream.peek(12)
    kind = next((kind for magic, kind in _IMAGE_TYPES.items() if head.startswith(magic)), None)
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        kind = "webp"
    if kind is None:
        return Inputs((resources.enter_context(read_log(stream, name)),))
    data = stream.read(MAX_IMAGE_BYTES + 1)
    if len(data) > MAX_IMAGE_BYTES:
        raise Error(f"{name} is an image of more than {MAX_IMAGE_BYTES // 1_000_000} MB. Scale it down.")
    return Inputs(images=(Image(f"image/{kind}", data),))


def guarded_diffs(resources: ExitStack, inputs: Inputs, guard: Guard) -> Inputs:
    """A hunk may show a secret and not what gives it away, so a diff is redacted with the files that it is about."""
    texts = []
    for spool in inputs.texts:
        if looks_like_diff(spool.store.text(0, 8192)):
            from cc.workspace.printed import safe_diff

            if spool.size > MAX_OPENED_BYTES:
                raise Error(f"{spool.name} is a diff of more than {MAX_OPENED_BYTES:,} bytes. Leave some files out.")
            printed = spool.store.text(0, spool.size)
            if (safe := safe_diff(guard, printed)) != printed:
                spool = resources.enter_context(Spool.of_text(safe, spool.name))
        texts.append(spool)
    return inputs._replace(texts=tuple(texts))


def input_part(spool: Spool, redactor: Redactor, question: str, *, chars: int | None = None) -> Part:
    def fit(tokens: int) -> Excerpt:
        return shorten(spool, redactor, Limit(chars, tokens), question=question)

    return Part(spool.name, fit)


def shaped_part(spool: Spool, question: str, project: Project, redactor: Redactor, user: User) -> Part:
    """Like `input_part`, but source that does not fit becomes an outline, and a diff still names every file."""
    shaped = cache(lambda: _by_shape(spool, question, project, redactor, user))

    def fit(tokens: int) -> Excerpt:
        excerpt = shorten(spool, redactor, Limit(tokens=tokens), question=question)
        if not excerpt.whole and (fit_by_shape := shaped()):
            return fit_by_shape(tokens)
        return excerpt

    return Part(spool.name, fit)


def check_tokens(observed: "Observed | None") -> int:
    if not (observed and observed.has_failing_tests):
        return CHECK_TOKENS
    from cc.text.failures.identity import function_of

    others = len({(test.file, function_of(test)) for test in observed.failed}) - 1
    first = TOKENS_IF_EXPLAINED if observed.is_explained else 2 * TOKENS_FOR_A_TEST
    return min(CHECK_TOKENS, first + int(TOKENS_FOR_A_TEST * math.sqrt(others)))


def beside_suspects(part: Part, tokens: int | None) -> Part:
    """A failure's text leaves room for the code. A file that the user gave keeps its own."""
    from cc.text.failures.runners import with_few_results

    def fit(room: int) -> Excerpt:
        excerpt = part.fit(min(room, tokens or room))
        return excerpt._replace(text=with_few_results(excerpt.text))

    return part if os.path.isfile(part.title) else part._replace(fit=fit, share=FAILURE_SHARE)


def _by_shape(
    spool: Spool, question: str, project: Project, redactor: Redactor, user: User
) -> Callable[[int], Excerpt] | None:
    from cc.knowledge import outline

    if outline.can_outline(spool.name) and spool.size <= outline.MAX_CHARS:
        from cc.knowledge.source import SourceFile

        return SourceFile(spool.name, spool.text(redactor), question=question).fit
    if looks_like_diff(spool.store.text(0, 8192)):
        from cc.agent.request.diffs import diff_part
        from cc.workspace.diffs import piped_change

        with suppress(Error):  # A damaged diff is still text.
            return diff_part(piped_change(project, spool.raw(), spool.name), Guard(project, redactor), user).fit
    return None


def evidence(texts: Sequence[Spool], redactor: Redactor, question: str, chars: int = EVIDENCE_CHARS) -> str:
    """The lines that matter most. The experiments' report is left out, since it names innocent calls too."""
    texts = [spool for spool in texts if spool.name != EXPERIMENTS]
    each = Limit(chars=max(200, chars // max(1, len(texts))))
    cut = partial(shorten, redactor=redactor, limit=each, question=question, lines_only=True, with_list=False)
    return "\n".join(spool.derived((evidence, redactor, each, question), partial(cut, spool)).text for spool in texts)
