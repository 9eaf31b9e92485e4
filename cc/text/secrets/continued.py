"""A value that stands on the lines below its name: a YAML block, a string of many lines, or strings that are joined."""

import re
from collections.abc import Iterator

_OPENING = r"""(?x) ["']?\]?
    (?: :\ *+ (?P<block>[|>][+\d-]{0,2})? \ *+(?:\#[^\n]*+)?
      | (?::\ [\w.|\[\]\ ]{1,30}?)? \ *+(?::?=|=>|:) \ *+
        (?: [rbu]?(?P<quotes>"{3}|'{3}|`)\\? | [(\\]?\ *+(?:(?:\#|//)[^\n]*+)? | ["'][^\n]{0,200}?["']\ *+[+\\] ) )
    \r?\n"""
_STRING = (
    r"""[ \t]*+(?:\+ )?[rbu]?(?:"((?:\\.|[^"\\\n])*+)"|'([^'\n]*+)')[ +\\]*+(?P<end>[,;)]*+) *+(?:(?:#|//).*)?\r?$"""
)
_PLAIN = r"[ \t]++([^\s\"'#&*!\[{(-][^\s(]*+)(?<![:,;])\r?$"


def lines_below(text: str, name_start: int, name_end: int) -> list[tuple[int, int]]:
    """Where each line of the value starts and ends. Whether it is a secret is for the caller to judge."""
    opening = re.compile(_OPENING).match(text, name_end)
    if not opening:
        return []
    lines = re.compile(r"[^\r\n]+").finditer(text, opening.end())
    if opening["quotes"]:
        return _until_quotes(lines, opening["quotes"])
    before = text[max(0, name_start - 200) : name_start].rpartition("\n")[2]
    if opening["block"]:
        return list(_deeper(lines, len(before)))
    if strings := list(_strings(lines)):
        return strings
    plain = re.compile(_PLAIN, re.MULTILINE).match(text, opening.end())
    is_key = opening[0].strip("\"' \r\n") == ":" and not before.strip(" -\"'")
    return [plain.span(1)] if plain and is_key and plain.start(1) - plain.start() > len(before) else []


def _until_quotes(lines: Iterator[re.Match[str]], quotes: str) -> list[tuple[int, int]]:
    found = []
    for line in lines:
        content, closing, _ = line[0].partition(quotes)
        if content.strip():
            found.append((line.start() + len(content) - len(content.lstrip()), line.start() + len(content.rstrip())))
        if closing:
            return found
    return found[:1]  # The text was cut, or these quotes closed an earlier string.


def _deeper(lines: Iterator[re.Match[str]], column: int) -> Iterator[tuple[int, int]]:
    for line in lines:
        if content := line[0].lstrip():
            if len(line[0]) - len(content) <= column:
                return
            yield line.end() - len(content), line.end()


def _strings(lines: Iterator[re.Match[str]]) -> Iterator[tuple[int, int]]:
    for line in lines:
        if line[0].lstrip().startswith(("#", "//")):
            continue
        string = re.match(_STRING, line[0])
        if not string:
            return
        start, end = string.span(1 if string[1] is not None else 2)
        if end > start:
            yield line.start() + start, line.start() + end
        if string["end"]:
            return
