"""Cuts a file into passages: prose at its headings, and code at its definitions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from cc.base.languages import language_of
from cc.knowledge.outline import definitions

MAX_CHARS = 1200  # about what the embedding model reads
_MAX_TITLE_CHARS = 120
_PROSE_NAMES = ("readme", "contributing", "conventions", "hacking", "style", "styleguide", "install", ".cursorrules")
_BUILD_FILES = ("cmakelists", "requirements", "constraints")

Trail = tuple[str, ...]  # the headings or definitions that a line stands under


class Chunk(NamedTuple):
    first_line: int
    last_line: int
    heading: str
    text: str


def is_prose(path: str) -> bool:
    name = PurePosixPath(path.lower()).name
    has_prose_suffix = language_of(name).kind == "prose" or name.endswith(".txt")
    return name in _PROSE_NAMES or (has_prose_suffix and not name.startswith(_BUILD_FILES))


def cut(path: str, text: str) -> list[Chunk]:
    """Every line that is not blank is in a chunk."""
    lines = text.split("\n")
    trails = _under_headings(path, lines) if is_prose(path) else _under_definitions(path, text, lines)
    chunks: list[Chunk] = []
    for trail, members in groupby(range(len(lines)), trails.__getitem__):
        chunks += _pieces(lines, list(members), " > ".join(trail))
    return chunks


def _under_headings(path: str, lines: Sequence[str]) -> list[Trail]:
    headings = {index: (level, title) for index, level, title in _headings(path.lower(), lines)}
    above: dict[int, str] = {}
    trails: list[Trail] = []
    bare = None  # where a run of headings with no text of their own began
    for index, line in enumerate(lines):
        if index in headings:
            level, title = headings[index]
            above = {**{outer: name for outer, name in above.items() if outer < level}, level: title[:_MAX_TITLE_CHARS]}
            bare = index if bare is None else bare
        elif bare is not None and _has_words(line):
            trails[bare:] = [trails[-1]] * (index - bare)
            bare = None
        trails.append(tuple(above.values()))
    return trails


def _headings(path: str, lines: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The index, level and title of each."""
    language = language_of(path).name
    marker = "=" if language == "asciidoc" else "#"
    is_rst = language == "restructuredtext"
    # Where headings are underlined, each new kind of rule is one level deeper.
    rules = ["=", "-"] if language == "markdown" else []
    padded = ["", *lines, ""]
    for index in range(len(lines)) if is_rst else _outside_code(lines):
        above, line, below = padded[index : index + 3]
        if not is_rst and (marked := re.match(rf" {{0,3}}({marker}{{1,6}})[ \t]+(\S.{{0,500}})", line)):
            yield index, len(marked[1]), re.sub(rf"\s{marker}+$", "", marked[2].rstrip()).rstrip()
        elif _has_words(line) and not _has_words(above) and _is_rule(below) and (is_rst or below[0] in "=-"):
            if below[0] not in rules:
                rules.append(below[0])
            yield index, rules.index(below[0]) + 1, line.strip()


def _outside_code(lines: Sequence[str]) -> Iterator[int]:
    """The lines that are neither in a fence nor in front matter."""
    closing = ""
    for index, line in enumerate(map(str.strip, lines)):
        if closing:
            closing = "" if line.startswith(closing) and not line.strip(closing[0]) else closing
        elif index == 0 and line == "---" and "---" in map(str.strip, lines[1:]):
            closing = line
        elif fence := re.fullmatch(r"(```++|~~~++)[^`]*", line):
            closing = fence[1]
        else:
            yield index


def _has_words(line: str) -> bool:
    return bool(line.strip()) and not _is_rule(line)


def _is_rule(line: str) -> bool:
    line = line.rstrip()
    return len(line) >= 3 and line[0] in '=-^~*+"#`' and not line.strip(line[0])


def _under_definitions(path: str, text: str, lines: Sequence[str]) -> list[Trail]:
    trails: list[Trail] = [()] * len(lines)
    names: list[str] = []
    whole_until = 0  # A definition that fits in a chunk keeps what is nested in it.
    for found in definitions(path, text):
        names[found.depth :] = [found.name]
        if found.last_line > whole_until:
            span = slice(found.first_line - 1, found.last_line)
            trails[span] = [tuple(names)] * len(lines[span])
            if sum(len(line) + 1 for line in lines[span]) <= MAX_CHARS:
                whole_until = found.last_line
    return trails


def _pieces(lines: Sequence[str], members: Sequence[int], heading: str) -> Iterator[Chunk]:
    """A section that is too long is cut between paragraphs, else between lines, else within one."""
    start, end = members[0], members[-1] + 1
    while start < end:
        if not lines[start].strip():
            start += 1
            continue
        stop, size = start + 1, len(lines[start])
        while stop < end and (size := size + 1 + len(lines[stop])) <= MAX_CHARS:
            stop += 1
        if stop < end:
            stop = next((at for at in range(stop, start + 2, -1) if not lines[at].strip()), stop)
        text = "\n".join(lines[start:stop]).rstrip()
        for offset in range(0, len(text), MAX_CHARS):
            yield Chunk(start + 1, start + 1 + text.count("\n"), heading, text[offset : offset + MAX_CHARS])
        start = stop
