"""Markdown for a CI job's summary or a comment."""

import re
from itertools import cycle
from pathlib import Path

from cc.cli.output import escape

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
# GitHub finds e-mail addresses, mentions and issue numbers after it has removed the escapes, but not in code.
_REFERENCE = re.compile(r"@[\w-]|#\d|\bGH-\d", re.IGNORECASE)


def literal(text: str) -> str:
    """Text from a model or a log must not become a link, a mention, an image or HTML."""
    return "".join(
        f"`{piece}`" if is_word and _REFERENCE.search(piece) else _MARKUP.sub(r"\\\g<0>", piece)
        for piece, is_word in zip(re.split(r"([\w.+/@#-]+(?:://[\w.+/@#-]*)?)", text), cycle((False, True)))
    )


def append_summary(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(f"{escape.plain(text)}\n")
