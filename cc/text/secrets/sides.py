"""The two versions that a diff holds. Where a value is known by its position, a changed line must not count twice."""

import re

_NUMBER = r"(?: *+\d{1,9}[\t:])?"  # as cat -n and grep -n put it before a line


def sides(text: str) -> list[str]:
    """The text without its removed lines, and without its added ones. Spaces keep every offset."""
    if not re.search(rf"(?m)^{_NUMBER}(?:\+|-(?!- ))", text):
        return [text]
    return [
        re.sub(rf"(?m)^{_NUMBER}(?:(?:{other}|@@ .*? @@$|\\ No newline).*|{own}|@@ .*? @@)", _blank, text)
        for own, other in ((r"\+", "-"), ("-", r"\+"))
    ]


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
