"""Recognises a shell's prompts among the rows of a screen."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

MAX_HEIGHT = 3

_PROMPT = re.compile(
    r"""(
        ➜\ +\S+(?:\ git:\(\S+\))?(?:\ ✗)?  # oh-my-zsh has its sign first
      | .{0,200}\ue0b0                     # powerline has one after each segment
      | .{0,200}?[$\#%>❯❮»›λ→▶➜]
    )(?:[ \xa0]|$)""",
    re.VERBOSE,
)
_CONTINUATION = re.compile(r"^[a-z ]*>(?: |$)")
_RIGHT_PROMPT = re.compile(r"(?<=\S) {2,}\S+(?: \S+)*$")
# A shell lays a long line out in its own way, and its history joins lines with semicolons.
_LAYOUT = re.compile(r"[\s;\\]+")


class Entry(NamedTuple):
    """The rows on which a line was typed."""

    first: int
    last: int
    prompt: str
    typed: str


def entry_at(rows: Sequence[str], index: int) -> Entry | None:
    """The row as a prompt and what follows it, if it could be that."""
    match = _PROMPT.match(rows[index])
    return match and Entry(index, index, match[1], _RIGHT_PROMPT.sub("", rows[index][match.end() :]))


def entry_of(line: str, rows: Sequence[str], index: int) -> Entry | None:
    """The entry that begins at this row, if it spells out the line."""
    if entry := entry_at(rows, index):
        wanted = _bare(line)
        if _bare(rows[index][len(entry.prompt) :]) == wanted:
            return entry
        # After `!!`, the shell prints the line that it stood for.
        if "!" in entry.typed and index + 1 < len(rows) and _bare(rows[index + 1]) == wanted:
            return entry._replace(last=index + 1)
        seen, last = _bare(entry.typed), index
        while seen and seen != wanted and wanted.startswith(seen) and last + 1 < len(rows):
            last += 1
            seen += _bare(_CONTINUATION.sub("", rows[last]))
        if seen == wanted:
            return entry._replace(last=last)
    if rows[index].endswith(f" {line}"):
        return Entry(index, index, rows[index].removesuffix(line).rstrip(), line)
    return None


def is_usual(prompt: str) -> bool:
    return bool(_PROMPT.fullmatch(prompt))


def is_bare(prompt: str) -> bool:
    """A sign alone, as programs also print before the commands that they run."""
    return len(prompt) == 1 and prompt.isascii()


def alike(one: str, other: str) -> bool:
    """Whether they could be one prompt at two times: the clock, the folder and a virtual environment may change."""
    if one == other:
        return True
    if not one or not other or one[-1] != other[-1]:
        return False
    return _opening(one) == _opening(other) or (min(len(one), len(other)) > 4 and _resemble(one, other))


def guess_height(rows: Sequence[str], entries: Sequence[Entry]) -> int:
    """How many rows a prompt takes. A row counts only if one like it stands above every entry."""
    for height in range(1, MAX_HEIGHT):
        if len(entries) < 2 or entries[0].first < height:
            return height
        above = [rows[entry.first - height] for entry in entries]
        # Equal commands end in equal output, which is no prompt. The top of the screen has no output above it.
        only_repeats = entries[0].first >= MAX_HEIGHT and len({entry.typed for entry in entries[:-1]}) == 1
        if only_repeats or any(_PROMPT.match(row) and alike(entry_prompt(row), entries[0].prompt) for row in above):
            return height
        if not all(_opening(row) == _opening(above[0]) or _resemble(row, above[0]) for row in above):
            return height
    return MAX_HEIGHT


def entry_prompt(row: str) -> str:
    match = _PROMPT.match(row)
    return match[1] if match else ""


def _opening(text: str) -> str:
    return re.sub(r"\d+", "0", text)[:4]


def _resemble(one: str, other: str) -> bool:
    """Whether most of the shorter one is in the longer one."""
    one, other = (re.sub(r"\d+", "0", text[:200]) for text in (one, other))
    shared = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks() if block.size > 2)
    return shared > 0.7 * min(len(one), len(other))


def _bare(text: str) -> str:
    return _LAYOUT.sub("", text)
