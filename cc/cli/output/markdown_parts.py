"""Styles spans, code and tables. Only the terminal's own colours are used, and none that fades on white or black."""

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

BOLD, DIM, RESET = "\x1b[1m", "\x1b[2m", "\x1b[0m"
_CODE = "\x1b[36m"
_SPANS = {"strong": BOLD, "link": "\x1b[4m"}
# By the beginning of the name of a Pygments token. The first that matches counts.
_COLOURS = {
    "Comment.Preproc": "35",
    "Comment": "2",
    "Keyword.Type": "36",
    "Keyword": "35",
    "Operator.Word": "35",
    "Literal.String": "32",
    "Literal.Number": "31",
    "Name.Function": "1",
    "Name.Class": "1",
    "Name.Builtin": "36",
    "Name.Variable": "36",
    "Name.Tag": "36",
    "Name.Decorator": "36",
    "Generic.Inserted": "32",
    "Generic.Deleted": "31",
    "Generic.Subheading": "36",
    "Generic.Heading": "1",
    "Generic.Prompt": "2",
}
# Emphasis stands apart from the words and paths around it, except in a script that has no spaces.
_BEFORE, _AFTER = r"""(?<![^\s(\x80-\U0010ffff])""", r"""(?=[.,:;!?)"']*(?:[\s\x80-\U0010ffff]|$))"""
_MARKUP = re.compile(
    r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
    rf"|{_BEFORE}(?P<stars>\*{{2,3}})(?![\s/*])(?P<strong>.+?)(?<![\s/*])(?P=stars){_AFTER}"
    r"|(?<![\w\]])\[[^]\[*]+]\(https?://[^\s()\\;]+\)"
)
# No control character reaches this far, so these two can stand in.
_HIDDEN, _SHOWN = str.maketrans("*]", "\x01\x02"), str.maketrans("\x01\x02", "*]")
_CONTEXT_LINES = 20  # for strings and comments of several lines
_LONGEST_LINE = 500


def styled(text: str, base: str = "", space_in_code: str = "\0") -> str:
    """Each word ends its own styles, so that a line may break after any."""
    if not re.search(r"`|\*|]\(", text):
        return _each_word(text, base)
    pieces, styles, link = [], [base], ""
    for token in _parser().parseInline(_with_text_hidden(text))[0].children:
        kind, _, edge = token.type.rpartition("_")
        if edge in ("open", "close") and token.markup in ("_", "__", "*"):  # *cache* may be a pattern.
            pieces.append(token.markup)
        elif edge == "open":
            styles.append(_SPANS.get(kind, ""))
            link = token.attrs.get("href", link)
        elif edge == "close":
            styles.pop()
            pieces.append(f" ({link})" if kind == "link" and link not in pieces[-1] else "")
        elif kind == "code":
            pieces.append(f"{''.join(styles)}{_CODE}{token.content.replace(' ', space_in_code)}{RESET}")
        else:
            pieces.append(_each_word(token.content, "".join(styles)))
    return "".join(pieces).translate(_SHOWN)


def _with_text_hidden(text: str) -> str:
    """Markdown would take the stars of `a*b*c` or `src/*/*.o` for emphasis, and `table[key](value)` for a link."""
    pieces: list[str] = []
    at = 0
    for span in _MARKUP.finditer(text):
        pieces += text[at : span.start()].translate(_HIDDEN), span[0]
        if stars := span["stars"]:
            pieces[-1] = stars + _with_text_hidden(span["strong"]) + stars
        at = span.end()
    return "".join(pieces) + text[at:].translate(_HIDDEN)


def visible_width(text: str) -> int:
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


class CodeColours:
    def __init__(self, language: str) -> None:
        self._lexer: Any = None
        self._above: deque[str] = deque(maxlen=_CONTEXT_LINES)
        if language:
            from pygments.lexers import get_lexer_by_name

            with suppress(ValueError):
                self._lexer = get_lexer_by_name(language, stripnl=False)

    def line(self, text: str) -> str:
        if not self._lexer or len(text) > _LONGEST_LINE:
            return text
        start = sum(map(len, self._above))
        pieces, plain, at = [], [], 0
        for kind, value in self._lexer.get_tokens("".join((*self._above, text, "\n"))):
            if own := value[max(0, start - at) :].replace("\n", ""):
                colour = next((code for name, code in _COLOURS.items() if str(kind).startswith(f"Token.{name}")), "")
                pieces.append(f"\x1b[{colour}m{own}{RESET}" if colour else own)
                plain.append(own)
            at += len(value)
        self._above.append(f"{text}\n")
        return "".join(pieces) if "".join(plain) == text else text


def render_table(lines: Sequence[str], width: int) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = [re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|")) for line in lines]
    is_table = rows[1:] and all(re.fullmatch(r" *:?-+:? *", cell) for cell in rows[1])
    if not is_table or any(len(row) > len(rows[0]) for row in rows) or 8 * len(rows[0]) > width:
        return "".join(f"{line}\n" for line in lines)
    heads, rules, *body = (
        [Text.from_ansi(styled(cell.strip().replace("\\|", "|"), "", " ")) for cell in row] for row in rows
    )
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="dim")
    for at, head in enumerate(heads):
        is_right = at < len(rules) and rules[at].plain.endswith("-:") and not rules[at].plain.startswith(":")
        table.add_column(head, justify="right" if is_right else "left", overflow="fold")
    for row in body:
        table.add_row(*row)
    console = Console(width=width, height=100, force_terminal=True, color_system="standard", legacy_windows=False)
    with console.capture() as captured:
        console.print(table)
    return re.sub(r"(?m) +$", "", captured.get())


def _each_word(text: str, style: str) -> str:
    return re.sub(r"[^ ]+", lambda word: f"{style}{word[0]}{RESET}", text) if style else text


@cache
def _parser() -> Any:
    """With no entities, which could spell a control character, and no escapes, which paths and patterns are full of."""
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def normalizeLink(self, url: str) -> str:  # noqa: N802
            return url

    return Parser("zero").enable(["backticks", "emphasis", "link"])
