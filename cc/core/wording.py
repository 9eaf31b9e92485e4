"""Ways to set text that several layers share."""

import re
from collections.abc import Sequence

CUT_MARK = " [...]"


def first_names(names: Sequence[str], most: int = 8) -> str:
    """`a, b and 3 more`, on one line."""
    shown = ", ".join(name if name.isprintable() else ascii(name) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    """`1 file`, `2 files`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def clip(text: str, chars: int, mark: str = CUT_MARK) -> str:
    """The first `chars` characters, and the mark if there were more."""
    return text if len(text) <= chars else text[:chars] + mark


def fenced(text: str) -> str:
    """A Markdown code block. Its fence is longer than any inside it, so the text cannot close it."""
    fence = "`" * (max(map(len, re.findall("```+", text))) + 1) if "```" in text else "```"
    return f"{fence}\n{text}\n{fence}"
