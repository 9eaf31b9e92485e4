"""The secret columns of tables whose rows are marked up: in HTML, or as arrays below an array of headings."""

import re
from collections.abc import Iterator

from cc.text.secrets.assignments import is_secret_cell, is_secret_heading
from cc.text.secrets.patterns import Span

_STRING = r"""(?:"[^"\n]{0,2000}+"|'[^'\n]{0,2000}+')"""
_ELEMENT = r""""([^"\n]*+)"|'([^'\n]*+)'|(?<![^\s\[,])([\w.-]++)(?=\s*+[,\]])"""
# The pattern of a row, and of a cell in it. The cell's last group is its value.
_MARKUPS = (
    (r"(?is)<tr\b(?:(?!<tr\b).){0,20000}?</tr>", r"(?i)<t[hd]\b[^<>]*+>(?:\s|<(?!/?t[hd]\b)[^<>]*+>)*+([^<\r\n]*+)"),
    (rf"\[(?:{_STRING}|[^\[\]\"']){{1,2000}}+\]", _ELEMENT),
)
_MAX_GAP = 200  # between two rows of one table


def marked_up_secrets(text: str) -> Iterator[Span]:
    for row_pattern, cell_pattern in _MARKUPS:
        headings: list[str] = []
        end = 0
        for row in re.finditer(row_pattern, text):
            cells = [cell.span(cell.lastindex or 0) for cell in re.compile(cell_pattern).finditer(text, *row.span())]
            values = [text[first:last].rstrip() for first, last in cells]
            gap, end = text[end : row.start()][: _MAX_GAP + 1], row.end()
            # In code, a call or an assignment stands between two lists that have nothing to do with each other.
            if len(values) != len(headings) or len(gap) > _MAX_GAP or ("(" in gap or " = " in gap):
                is_heading = len(values) > 1 and any(map(is_secret_heading, values))
                headings = values if is_heading else []
                continue
            for heading, value, (first, _) in zip(headings, values, cells, strict=True):
                if is_secret_heading(heading) and not is_secret_heading(value) and is_secret_cell(heading, value):
                    yield Span(first, first + len(value), "secret")
