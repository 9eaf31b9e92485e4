"""Renders Markdown on a terminal as it streams. Code is coloured, and otherwise left as it is, so it can be copied."""

import re
from collections.abc import Callable
from typing import Literal

from cc.cli.output.markdown_parts import BOLD, DIM, RESET, CodeColours, render_table, styled, visible_width

_CONTAINER = r" *(?:(?:[-*+]|\d{1,3}[.)]) +|> +)*"  # the list items and quotations that a line opens
_FENCE = re.compile(rf"({_CONTAINER})(`{{3,}}|~{{3,}}(?![~^])) *([\w+#.-]*)([^`]*)")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *")
_OPENING = re.compile(r"( *)(?:(?<! )(#{1,6}) +|((?:[-*+]|\d{1,3}[.)]) +)|(>)(?: |$))?")
# Until more has come, such a beginning could still turn into a marker, a fence, a rule or a table.
_UNDECIDED = re.compile(
    rf"{_CONTAINER}(?:[-*_+#> ]*|\d{{1,3}}[.)]? *|`{{1,2}}|~{{1,2}}|(?:```|~~~).*)| *\|.*|@(?:@.*)?"
)
_SPAN = r"(`+).+?\1|\*\*\S.*?\*\*|\*[^\s*][^*]*\*|\[[^]]*]\([^)]*\)|\[[^]]*](?=[^(])"
_OPEN_SPAN = r"`|(?<![\w*])\*+(?=[^\s*])|(?<!\w)\["
_LONGEST_SPAN = 300
_MAX_TABLE_ROWS = 500


class MarkdownRenderer:
    def __init__(self, width: Callable[[], int]) -> None:
        self._width = width
        self._held = ""  # of the current line
        self._paragraph: _Paragraph | None = None
        self._fence: re.Match[str] | None = None
        self._colours = CodeColours("")
        self._table: list[str] = []
        self._in_diff = False  # one that has no fence
        self._above: Literal["blank", "text", "code"] = "blank"

    def feed(self, text: str) -> str:
        *whole, rest = text.split("\n")
        shown = [self._end_line(piece) for piece in whole]
        self._held += rest
        is_code = self._fence or self._in_diff or self._held.startswith("    ")
        if not (is_code or self._paragraph or _UNDECIDED.fullmatch(self._held)):
            shown.append(self._begin_paragraph())
        if self._paragraph:
            shown.append(self._paragraph.feed(self._held))
            self._held = ""
        return "".join(shown)

    def finish(self) -> str:
        """All that is held back. The cursor is then at the start of a line."""
        rest = self._end_line("") if self._held or self._paragraph else ""
        self._fence, self._in_diff = None, False
        return rest + self._end_table()

    def _end_line(self, piece: str) -> str:
        line, self._held = self._held + piece, ""
        if self._fence:
            return self._code_line(self._fence, line)
        begun = ""
        if not self._paragraph:
            self._in_diff = line.startswith("@@") or (self._in_diff and line.startswith((" ", "+", "-", "\\")))
            if self._in_diff:
                return f"{self._end_table()}{line}\n"
            if line.lstrip().startswith("|"):
                self._table.append(line)
                return self._end_table() if len(self._table) > _MAX_TABLE_ROWS else ""
            if fence := _FENCE.fullmatch(line):
                self._fence, self._colours = fence, CodeColours(fence[3])
                # Only the fence and its language are markup.
                rest = " ".join(filter(None, (fence[1].strip("> "), fence[4].strip() and fence[3] + fence[4])))
                return self._end_table() + self._begin("code") + (rest and f"{rest}\n")
            if _RULE.fullmatch(line):
                return f"{self._end_table()}{DIM}{'─' * min(self._width(), 80)}{RESET}\n"
            if line.startswith("    ") and not re.match(r" +(?:[-*+]|\d+[.)]) ", line):  # indented code
                return f"{self._end_table()}{line}\n"
            self._held = line
            begun = self._begin_paragraph()
            line, self._held = self._held, ""
        paragraph, self._paragraph = self._paragraph, None
        assert paragraph
        return f"{begun}{paragraph.feed(line)}{paragraph.finish()}\n"

    def _code_line(self, fence: re.Match[str], line: str) -> str:
        quotes = re.match(rf"(?: *>(?: |$)){{0,{fence[1].count('>')}}}", line)
        line = line[quotes.end() if quotes else 0 :]
        if line.strip().startswith(fence[2]) and not line.strip().strip(fence[2][0]):
            self._fence = None
            return ""
        return self._colours.line(line.removeprefix(" " * len(fence[1].rpartition("> ")[2]))) + "\n"

    def _begin_paragraph(self) -> str:
        opening = _OPENING.match(self._held)
        assert opening
        indent, heading, item, quote = opening.groups()
        self._held = self._held[opening.end() :]
        # A minus and a plus stay, since they may be the two sides of a change.
        marker = f"{DIM}│{RESET} " if quote else (item or "").replace("*", "•")
        hanging = indent + (marker if quote else " " * len(marker))
        self._paragraph = _Paragraph(self._width(), hanging, BOLD if heading else "")
        return self._end_table() + self._begin("text" if self._held.strip() or marker else "blank") + indent + marker

    def _begin(self, kind: Literal["blank", "text", "code"]) -> str:
        """With its fences gone, code needs a blank line on each side."""
        kinds, self._above = {self._above, kind}, kind
        return "\n" * ("code" in kinds and "blank" not in kinds)

    def _end_table(self) -> str:
        rows, self._table = self._table, []
        return render_table(rows, self._width()) if rows else ""


class _Paragraph:
    """One line of prose, broken between words. A word waits only until its markup is closed."""

    def __init__(self, width: int, hanging: str, style: str) -> None:
        self._width, self._hanging, self._style = width, hanging, style
        self._column = self._start = visible_width(hanging)
        self._held = ""

    def feed(self, text: str) -> str:
        self._held += text
        end = self._held.rfind(" ") + 1
        closed = re.sub(_SPAN, lambda span: "x" * len(span[0]), self._held)
        while end and closed[end - 1] != " ":  # inside a span
            end = closed.rfind(" ", 0, end) + 1
        opened = re.search(_OPEN_SPAN, closed[:end])
        if opened and len(closed) - opened.start() < _LONGEST_SPAN:
            end = closed.rfind(" ", 0, opened.start()) + 1
        ready, self._held = self._held[:end], self._held[end:]
        return self._wrapped(ready)

    def finish(self) -> str:
        return self._wrapped(self._held)

    def _wrapped(self, text: str) -> str:
        shown = []
        for word in filter(None, styled(text, self._style).split(" ")):
            word = word.replace("\0", " ")  # Code in a sentence stays on one line.
            size, is_first = visible_width(word), self._column == self._start
            if not is_first and self._column + 1 + size > self._width:
                shown.append(f"\n{self._hanging}")
                self._column, is_first = self._start, True
            shown.append(" " * (not is_first) + word)
            self._column += size + (not is_first)
        return "".join(shown)
