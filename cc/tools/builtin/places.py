"""Reads several places in one call: definitions by their names, and ranges of lines."""

import re
from functools import cache
from itertools import islice
from typing import NamedTuple

from cc.core.errors import Error, ToolError
from cc.knowledge.symbols.index import SymbolIndex
from cc.text.tokens import estimate_tokens
from cc.tools.access import existing_path
from cc.tools.builtin.paging import NOTE_TOKENS, PAGE_LINES, fill_page
from cc.workspace.guard import Guard

MAX_PLACES = 20
MAX_NAMESAKES = 3  # More than these are listed, for the model to choose from.
_MAX_LISTED = 30
_AROUND = 15  # lines before and after one that is asked for by itself
_PLACE = re.compile(r"(?P<path>.+?):+(?:(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?(?: .*)?|(?P<name>.+))")


class Span(NamedTuple):
    path: str
    first: int
    last: int


def read_places(guard: Guard, places: list[str], tokens: int) -> str:
    """A place that cannot be read does not spoil the others."""
    if len(places) > MAX_PLACES:
        raise ToolError(f"give at most {MAX_PLACES} places.")
    index = cache(lambda: SymbolIndex(guard))
    blocks: list[str] = []
    failures = 0
    for done, place in enumerate(dict.fromkeys(places), 1):
        try:
            spans = _in_file(guard, place.strip()) or _named(index(), place.strip())
            for span in spans:
                notes = NOTE_TOKENS * (len(places) - done + len(spans) - 1)  # on what may have to be left out
                room = tokens - estimate_tokens("\n\n".join(blocks)) - notes
                blocks.append(_page(guard, span, room))
        except Error as error:
            failures += 1
            blocks.append(f"{place}: {error}")
    if failures == len(blocks):
        raise ToolError("\n".join(blocks))
    return "\n\n".join(blocks)


def _in_file(guard: Guard, place: str) -> list[Span]:
    """Nothing if the place is a name."""
    found = _PLACE.fullmatch(place)
    if found and found["first"]:
        path, first = existing_path(guard.project, found["path"]), int(found["first"])
        if found["last"]:
            return [Span(path, first, int(found["last"]))]
        return [Span(path, first - _AROUND, first + _AROUND)]
    if not found and ("/" in place or guard.project.location(place).is_file()):
        return [Span(existing_path(guard.project, place), 1, PAGE_LINES)]
    return []


def _named(index: SymbolIndex, place: str) -> list[Span]:
    found, project = _PLACE.fullmatch(place), index.guard.project
    if found and re.search(r"[/.]", found["path"]):
        symbols = index.named(found["name"], [existing_path(project, found["path"])])
    else:
        symbols = index.named(place)
    if not symbols:
        raise ToolError("no definition has this name. Try grep.")
    spans = [Span(one.path, *index.module(one.path).span(one)) for one in symbols]
    if len(spans) > MAX_NAMESAKES:
        rows = (f"{s.path}:{s.first}-{s.last} {one.full_name}" for s, one in zip(spans, symbols, strict=True))
        raise ToolError("\n".join((f"{len(spans)} definitions have this name. Choose:", *islice(rows, _MAX_LISTED))))
    return spans


def _page(guard: Guard, span: Span, tokens: int) -> str:
    show = guard.project.reader(span.path)
    with guard.among([span.path]).open(span.path) as file:
        first, last = max(1, span.first), min(span.last, file.line_count)
        if first > last:
            raise ToolError(f"no such lines: the file has {file.line_count:,}.")
        lines = show(file.lines(first, last, guard.redactor)) if tokens > NOTE_TOKENS else iter(())
        rows, _ = fill_page((f"{number}\t{line}" for number, line in lines), tokens)
    if first + len(rows) <= last:
        rows.append(f"[{file.line_count:,} lines in all. Go on with offset={first + len(rows)}.]")
    return "\n".join((f"{span.path}:", *rows))
