"""Cuts lines and matches into pages that fit one tool result."""

from collections.abc import Callable, Iterable
from itertools import islice

from cc.core.wording import clip
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens
from cc.workspace.project import Lines

MAX_MATCHES = 100
PAGE_LINES = 400
NOTE_TOKENS = 60  # kept free for the note that closes a result
_MATCH_CHARS = 300


def numbered_page(
    source: Spool,
    first: int,
    last: int,
    redactor: Redactor,
    tokens: int,
    parameter: str,
    show: Callable[[Lines], Lines] = iter,
) -> str:
    first, total = max(first, 1), source.line_count
    if first > min(last, total):
        return f"No such lines: {source.name} has {total:,}."
    lines, _ = fill_page(
        (f"{number}\t{line}" for number, line in show(source.lines(first, min(last, total), redactor))), tokens
    )
    following = first + len(lines)
    if following <= total:
        lines.append(f"[{total:,} lines in all. Go on with {parameter}={following}.]")
    return "\n".join(lines)


def page_of_matches(found: Iterable[str], tokens: int, most: int = MAX_MATCHES) -> str:
    short = (clip(line, _MATCH_CHARS) for line in found)
    lines, cut = fill_page(islice(short, most + 1), tokens)
    if cut or len(lines) > most:
        lines[most:] = ["[There are more matches. Narrow the search.]"]
    return "\n".join(lines) or "No matches."


def fill_page(lines: Iterable[str], tokens: int) -> tuple[list[str], bool]:
    """As many lines as leave room for a closing note, at least one, and whether any were left."""
    page: list[str] = []
    room = tokens - NOTE_TOKENS
    for line in lines:
        room -= estimate_tokens(f"{line}\n")
        if room < 0 and page:
            return page, True
        page.append(line)
    return page, False
