"""Takes one layer of escapes off a text, so that each form of secret is known in JSON, HTML, a URL, CSV or a shell."""

import re
from bisect import bisect_right
from collections.abc import Iterable

# Only lines that hold one of these are worth a second look.
HINTS = (
    *('\\"', "\\'", "\\n", "\\u00", "\\x22", "&quot;", "&#", "&lt;", "&apos;", "%22", "%3d", "%3a", '"":', '""='),
    *("'\"'\"", "\"'\"'"),
)
_ESCAPE = (
    # A shell closes its quotes to write a quote, and opens them again if anything follows.
    r"""'(?:\\|")(?P<single>')(?:"'|"(?!\S)|(?<=\\')'?)|"'(?P<double>")'"|"""
    r"""\\(?!'\\''|'"'"')(?P<letter>["'\\/nrt])|(?:\\u00|\\x|%)(?P<hex>[2-7][0-9A-Fa-f])|&#x(?P<entity>[2-7][0-9A-Fa-f]);"""
    r"""|&#0?(?P<decimal>[3-9][0-9]);|&(?P<name>quot|apos|lt|gt|amp);|"(?P<doubled>")"""
)
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t", "quot": '"', "apos": "'", "lt": "<", "gt": ">", "amp": "&"}


class Unescaped:
    """Some lines of a text without their escapes, and the way back to the text's own offsets."""

    def __init__(self, text: str, lines: Iterable[tuple[int, int]]) -> None:
        pieces: list[str] = []
        self._starts: list[int] = []
        self._origins: list[int] = []
        self.is_changed = False
        size = 0

        def add(piece: str, origin: int) -> None:
            nonlocal size
            pieces.append(piece)
            self._starts.append(size)
            self._origins.append(origin)
            size += len(piece)

        for start, end in lines:
            position = start
            for escape in re.compile(_ESCAPE).finditer(text, start, end):
                add(text[position : escape.start()] + _meaning(escape), position)
                position, self.is_changed = escape.end(), True
            add(text[position:end] + "\n\0\n", position)  # The lines were not neighbours, so no form may join them.
        self.text = "".join(pieces)

    def origin(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return self._origins[index] + offset - self._starts[index]


def _meaning(escape: re.Match[str]) -> str:
    if digits := escape["hex"] or escape["entity"]:
        return chr(int(digits, 16))
    if escape["decimal"]:
        return chr(int(escape["decimal"]))
    written = escape[escape.lastindex or 0]
    return _MEANINGS.get(written, written)
