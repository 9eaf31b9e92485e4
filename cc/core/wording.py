"""Ways to set text that several layers share."""

import re
from collections.abc import Sequence


def first_names(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def fenced(text: str) -> str:
    """A Markdown code block. Its fence is longer than any inside it, so the text cannot close it."""
    fence = "`" * (max(map(len, re.findall("```+", text))) + 1) if "```" in text else "```"
    return f"{fence}\n{text}\n{fence}"
