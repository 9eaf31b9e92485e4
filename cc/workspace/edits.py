"""Turns a model's text into a file's bytes, and keeps every byte that the edit does not touch."""

import codecs
import difflib
import re
from typing import NamedTuple

from cc.core.errors import ToolError

# The mark of UTF-32 begins like that of UTF-16.
_MARKS = {"\ufeff".encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")}
_NEAREST_CANDIDATES = 5


class TextFile(NamedTuple):
    """Bytes that are not UTF-8 are carried as lone surrogates, so any encoding survives."""

    text: str
    mark: bytes = b""

    @classmethod
    def decode(cls, data: bytes) -> "TextFile | None":
        """None for a binary file."""
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        try:
            text = codecs.decode(data[len(mark) :], _MARKS.get(mark, "utf-8"), "surrogateescape")
        except UnicodeError:
            return None
        return None if "\0" in text else cls(text, mark)

    def encode(self) -> bytes:
        return self.mark + self.text.encode(_MARKS.get(self.mark, "utf-8"), "surrogateescape")


def replace_once(text: str, old: str, new: str) -> str | None:
    """None if `old` is not there. A line break in it matches either kind, since the model is shown only LF."""
    old, new = _with_lf(old), _with_lf(new)
    pattern = "".join(
        {"\n": r"(?:\r\n|(?<!\r)\n)", "\ufffd": "[\ufffd\udc80-\udcff]+"}.get(c, re.escape(c)) for c in old
    )
    search = re.compile(pattern).search
    if not (match := search(text)):
        return None
    if other := search(text, match.start() + 1 + match[0].startswith("\r\n")):
        first, second = (text.count("\n", 0, found.start()) + 1 for found in (match, other))
        raise ToolError(f"the old text is there more than once (lines {first} and {second}). Include more around it.")
    return text[: match.start()] + rewrite(match[0], new, _line_end(text, match.start())) + text[match.end() :]


def rewrite(text: str, new: str, line_end: str = "") -> str:
    """`new`, but with the very characters of `text` in each line that reads the same."""
    line_end = line_end or _line_end(text, 0)
    have, want = split_lines(text), split_lines(new)
    result = [_with_lf(line).replace("\n", line_end) for line in want]
    matcher = difflib.SequenceMatcher(None, list(map(as_shown, have)), list(map(as_shown, want)))
    for source, target, size in matcher.get_matching_blocks():
        result[target : target + size] = have[source : source + size]
    joined = "".join(result)
    if has_foreign_bytes(text):
        joined = _with_foreign_bytes(joined, text)
    return joined


def nearest(text: str, wanted: str) -> str:
    """The numbered lines of `text` that are most like `wanted`."""
    lines, sought = split_lines(as_shown(text)), split_lines(wanted)[:40]
    stripped = [line.strip() for line in lines]
    offset, anchor = max(enumerate(line.strip() for line in sought), key=lambda pair: len(pair[1]))
    alike = set(difflib.get_close_matches(anchor[:400], set(stripped), _NEAREST_CANDIDATES, cutoff=0.3))
    starts = [max(0, number - offset) for number, line in enumerate(stripped) if line in alike][:50]

    def likeness(start: int) -> float:
        return difflib.SequenceMatcher(None, "".join(lines[start : start + len(sought)])[:2000], wanted[:2000]).ratio()

    if not starts:
        return ""
    best = max(starts, key=likeness)
    return "".join(f"{number}\t{line}" for number, line in enumerate(lines[best : best + len(sought)], best + 1))


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, and like git, only at LF."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def has_foreign_bytes(text: str) -> bool:
    return bool(re.search("[\udc80-\udcff]", text))


def _with_foreign_bytes(edited: str, original: str) -> str:
    """The model saw U+FFFD for bytes that are not UTF-8. Put them back wherever the word around them survives."""

    def restore(word: re.Match[str]) -> str:
        meant = {found for found in words if as_shown(found) == as_shown(word[0])}
        if len(meant) != 1:
            raise ToolError("the file is not UTF-8, and this edit would lose characters. Edit only around them.")
        return meant.pop()

    words: set[str] = set(re.findall("[\\w\ufffd\udc80-\udcff]+", original))
    return re.sub("\\w*\ufffd[\\w\ufffd]*", restore, edited)


def as_shown(text: str) -> str:
    return _with_lf(text).encode(errors="surrogateescape").decode(errors="replace")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _line_end(text: str, position: int) -> str:
    """That of the line at `position`, or else of the one before it."""
    end = text.find("\n", position)
    return "\r\n" if text.endswith("\r\n", 0, (end if end >= 0 else text.rfind("\n")) + 1) else "\n"
