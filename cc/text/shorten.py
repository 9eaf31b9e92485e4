"""The one way to fit a text into a limit: whole, as a description of its data, in brief, or as its best lines."""

from typing import TYPE_CHECKING, NamedTuple

from cc.core.excerpt import Excerpt
from cc.text.logs.condense import condense, ranking_of, whole
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool

if TYPE_CHECKING:
    from cc.text.data.summary import DataSummary

SCREEN_CHARS = 2400
_SAMPLE = (
    "\x1b[1m$ curl https://a.test/task-1 --key=1\x1b[0m\r\na.c:1:2: warning: unused\n" * 30
    + "a.c:1:2: error: no token: password\n1 failed\n"
)


class Limit(NamedTuple):
    """A text must meet both, where they are given."""

    chars: int | None = None
    tokens: int | None = None


def shorten(
    spool: Spool,
    redactor: Redactor,
    limit: Limit,
    *,
    question: str = "",
    brief: bool = False,
    lines_only: bool = False,
    with_list: bool = True,
    status: int | None = None,
    baseline: Spool | None = None,
) -> Excerpt:
    """A text that fits stays whole. Otherwise data is described, and of anything else the best lines fill the limit.

    With `brief`, a log is cut to its cause or its closing summary, even if more would fit. `status` is then that of its
    command, where it is known. With `lines_only`, data is never described. `baseline` is the log of a run that passed.
    With `with_list`, the failures are listed first, unless the lines show them all.
    """
    chars, tokens = limit
    everything = whole(spool, redactor, chars, tokens)
    if not everything and not lines_only and (data := _data_in(spool, redactor)):
        description = data.fit(question, chars, tokens)
        if description.text:
            return description
    if brief:
        from cc.text.failures.brief import brief_form

        return brief_form(
            spool, redactor, chars, tokens, status=status, question=question, baseline=baseline, with_list=with_list
        )
    if everything:
        return everything
    if data := _data_in(spool, redactor):
        question = " ".join((question, *data.odd_words()))
    excerpt = condense(spool, redactor, chars=chars, tokens=tokens, question=question, baseline=baseline)
    if with_list and (ranking := ranking_of(spool, question, baseline)).leaves_out_failure(excerpt):
        from cc.text.failures.overview import with_overview

        return with_overview(excerpt, spool, ranking, redactor, chars, tokens)
    return excerpt


def shorten_text(text: str, redactor: Redactor, limit: Limit, *, question: str = "", lines_only: bool = False) -> str:
    with Spool.of_text(text, "the text") as spool:
        return shorten(spool, redactor, limit, question=question, lines_only=lines_only).text


def warm_up(*, brief: bool = False) -> None:
    """Import and compile what a long log will need, while it is still being written."""
    with Spool.of_text(_SAMPLE, "sample") as spool:
        shorten(spool, Redactor(), Limit(chars=200), question="curl", brief=brief, lines_only=True, status=1)


def _data_in(spool: Spool, redactor: Redactor) -> "DataSummary | None":
    from cc.text.data.summary import data_in

    return data_in(spool, redactor)
