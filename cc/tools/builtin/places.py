"""Reads several places in one call: definitions by their names, and ranges of lines."""

import re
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
_IN_FILE = re.compile(r"(?P<path>[^:]*[/.][^:]*|\w+(?=:\d)):+(?P<rest>.+)")
_LINES = re.compile(r"(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?(?: .*)?")


class FileRange(NamedTuple):
    path: str
    first: int
    last: int
    name: str = ""


def read_places(guard: Guard, path: str, places: list[str], tokens: int) -> str:
    """A place that names no file is sought in the one at `path` first. One that cannot be read spoils no other."""
    if len(places) > MAX_PLACES:
        raise ToolError(f"give at most {MAX_PLACES} places.")
    index = SymbolIndex(guard)
    spans: list[FileRange] = []
    problems: list[str] = []
    for place in dict.fromkeys(places):
        try:
            spans += _spans(index, path, place.strip())
        except Error as error:
            problems.append(f"{place}: {error}")
    pages: dict[FileRange, str] = {}
    # The shortest come first, so that the long ones share what they leave.
    waiting = sorted(set(spans), key=lambda span: (span.last - span.first, span))
    for done, span in enumerate(waiting):
        room = tokens - estimate_tokens("\n\n".join((*problems, *pages.values())))
        try:
            pages[span] = _page(guard, span, room // (len(waiting) - done))
        except Error as error:
            problems.append(f"{span.path}: {error}")
    if not pages:
        raise ToolError("\n".join(problems))
    return "\n\n".join((*(pages[span] for span in dict.fromkeys(spans) if span in pages), *problems))


def _spans(index: SymbolIndex, scope: str, place: str) -> list[FileRange]:
    found = _IN_FILE.fullmatch(place)
    path, rest = (found["path"], found["rest"]) if found else (scope, place)
    if (lines := _LINES.fullmatch(rest)) and path:
        first = int(lines["first"])
        first, last = (first, int(lines["last"])) if lines["last"] else (first - _AROUND, first + _AROUND)
        return [FileRange(_file(index, path), first, last)]
    if not found and ("/" in place or place in index.files):
        return [FileRange(_file(index, place), 1, PAGE_LINES)]
    symbols = index.named(rest, [_file(index, path)]) if path else []
    if not (symbols or found):
        symbols = index.named(rest)
    if 0 < len(symbols) <= MAX_NAMESAKES:
        return [FileRange(one.path, *index.module(one.path).span(one), one.full_name) for one in symbols]
    # The model may have named a class that only inherits the member.
    others = symbols or index.named(re.split(r"[.:]", rest)[-1])
    rows = [f"{one.path}:{one.lines[0]}-{one.lines[-1]} {one.full_name}" for one in others[:_MAX_LISTED]]
    problem = f"{len(symbols)} definitions have this name." if symbols else "no definition has this name."
    raise ToolError("\n".join((f"{problem} {'Choose:' if rows else 'Try grep.'}", *rows)))


def _file(index: SymbolIndex, path: str) -> str:
    """The end of a path is enough, if only one file has it."""
    matches = [] if path in index.files else [name for name in index.files if name.endswith(f"/{path}")]
    return existing_path(index.guard.project, matches[0] if len(matches) == 1 else path)


def _page(guard: Guard, span: FileRange, tokens: int) -> str:
    path = span.path
    show = guard.project.reader(path)
    with guard.among([path]).open(path) as file:
        first, last = max(1, span.first), min(span.last, file.line_count)
        if first > last:
            raise ToolError(f"no such lines: the file has {file.line_count:,}.")
        lines = show(file.lines(first, last, guard.redactor)) if tokens > NOTE_TOKENS else iter(())
        rows, _ = fill_page((f"{number}\t{line}" for number, line in lines), tokens)
    if first + len(rows) <= last:
        rows.append(f"[{file.line_count:,} lines in all. No room for more. Use offset={first + len(rows)}.]")
    return "\n".join((f"{span.path}: {span.name}".rstrip(), *rows))
