"""Lays files out as numbered lines with their enclosing code, on pages that each fit one request."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cc.tasks.review.source import ReviewedFile
from cc.text.tokens import estimate_tokens

NEARBY_LINES = 8
LONGEST_ENCLOSING = 150
_OVERLAP_ROWS = 5
_ROW_CHARS = 300
_GAP = "  ..."


class Row(NamedTuple):
    number: int
    text: str
    tokens: int
    after_gap: bool


class PageSection(NamedTuple):
    source: ReviewedFile
    rows: Sequence[Row]

    def render(self) -> str:
        rows = (f"{_GAP}\n{row.text}" if row.after_gap and row is not self.rows[0] else row.text for row in self.rows)
        return "\n".join((_heading(self.source), *rows))


Page = list[PageSection]


def paginate(sources: Sequence[ReviewedFile], tokens: int) -> list[Page]:
    """Every row is on some page. A file is split only if it would not fit a page of its own."""
    pages: list[Page] = []
    room = 0
    for source in sources:
        heading = estimate_tokens(_heading(source)) + 2
        for rows in _split(list(_rows(source)), tokens - heading):
            cost = heading + sum(row.tokens for row in rows)
            if cost > room:
                pages.append([])
                room = tokens
            pages[-1].append(PageSection(source, rows))
            room -= cost
    return pages


def _heading(source: ReviewedFile) -> str:
    return f"=== {source.title}"


def _split(rows: list[Row], tokens: int) -> Iterator[list[Row]]:
    """Breaks at a gap if one is near. Otherwise the next piece repeats a few rows."""
    start = 0
    while start < len(rows):
        end, room = start + 1, tokens - rows[start].tokens
        while end < len(rows) and (room := room - rows[end].tokens) >= 0:
            end += 1
        if end < len(rows):
            end = next((at for at in range(end, (start + end) // 2, -1) if rows[at].after_gap), end)
        yield rows[start:end]
        runs_on = end < len(rows) and not rows[end].after_gap and end - start > 4 * _OVERLAP_ROWS
        start = end - _OVERLAP_ROWS if runs_on else end


def _rows(source: ReviewedFile) -> Iterator[Row]:
    wanted = None if source.whole or not source.text else _wanted(source)
    following = None
    for line in source.lines:
        if wanted is not None and line.mark == " " and line.number not in wanted:
            continue
        after_gap = following not in (None, line.number)
        following = line.number + (line.mark != "-")
        gutter = f"{'' if line.mark == '-' else line.number} {line.mark}"
        # A long line is folded, so that all of it is reviewed.
        for start in range(0, len(line.text) or 1, _ROW_CHARS):
            row = f"{'' if start else gutter:>5} {line.text[start : start + _ROW_CHARS]}".rstrip()
            gap = after_gap and not start
            yield Row(line.number, row, estimate_tokens(f"{_GAP * gap}\n{row}"), gap)


def _wanted(source: ReviewedFile) -> set[int]:
    """The lines near each change, the definition that it is in, and the first line of those around that one."""
    from cc.knowledge.outline import definitions

    changed = {line.number for line in source.lines if line.mark != " "}
    wanted = {near for number in changed for near in range(number - NEARBY_LINES, number + NEARBY_LINES + 1)}
    innermost: dict[int, range] = {}
    for definition in sorted(definitions(source.path, source.text), key=lambda definition: definition.depth):
        span = range(definition.first_line, definition.last_line + 1)
        if inside := changed.intersection(span):
            wanted.add(definition.first_line)
            innermost |= dict.fromkeys(inside, span)
    return wanted.union(*(span for span in set(innermost.values()) if len(span) <= LONGEST_ENCLOSING))
