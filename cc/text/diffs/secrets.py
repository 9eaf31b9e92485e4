"""Secrets in a diff, where a hunk may show the middle of a key and neither of its ends."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cc.text.diffs.model import FileDiff, Line
from cc.text.secrets.redactor import Redactor

# Nothing but base64, perhaps as one string of a longer literal.
_BASE64_LINE = r"""(?m)^[ \t#*>-]{0,80}b?["'`]?([A-Za-z0-9+/]{%s}={0,2})(?:\\r)?(?:\\n)?["'`]?[ \t,;+\\]{0,8}$"""
_FULL_KEY_LINE = re.compile(_BASE64_LINE % "60,76")
_ANY_KEY_LINE = re.compile(_BASE64_LINE % "2,76")
_SCAN_CHARS = 50_000_000
_HEADING_CHARS = 20  # git cuts a long one short


def redact_source(text: str, redactor: Redactor) -> str:
    """Also hides the lines of a key that has no markers."""

    def hide(line: re.Match[str]) -> str:
        is_key = _is_mixed(line[1]) or line[1].endswith("=")
        return line[0].replace(line[1], redactor.placeholder(line[1], "key-data")) if is_key else line[0]

    text = redactor.redact(text)
    if redactor.enabled and any(_is_mixed(match[1]) for match in _FULL_KEY_LINE.finditer(text)):
        text = _ANY_KEY_LINE.sub(hide, text)
    return text


def redact_sides(lines: Sequence[Line], redactor: Redactor) -> list[Line]:
    """The old side and the new are each redacted as one text. A line of both is hidden if either hides it."""

    def side(lacking: str) -> dict[int, str]:
        texts = {at: line.text for at, line in enumerate(lines) if line.mark != lacking}
        safe = redact_source("\n".join((*texts.values(), "")), redactor).split("\n")
        return {at: text for at, text in zip(texts, safe, strict=False) if text != texts[at]}

    hidden = side("-")
    if any(line.mark != " " for line in lines) and (in_old := side("+")):
        hidden = in_old | side("-")  # The old side may have given away a secret that stands bare in the new.
    return [line._replace(text=hidden[at]) if at in hidden else line for at, line in enumerate(lines)]


def redact_change(file: FileDiff, lines: Sequence[Line], redactor: Redactor) -> tuple[FileDiff, list[Line]]:
    """`lines` are those of the file's hunks, with as much of the rest of the file between them as is at hand."""
    safe = redact_sides(lines, redactor)
    hidden = {line.text.strip()[:_HEADING_CHARS] for line, shown in zip(lines, safe, strict=True) if line != shown}
    pairs = zip(lines, safe, strict=True)
    hunks = []
    for hunk in file.hunks:
        texts = [next(shown.text for line, shown in pairs if line == own) for own in hunk.lines()]
        # git repeats an earlier line of the file after the ranges, and that line may be a secret.
        ranges, mark, heading = hunk.header.partition(" @@")
        heading = heading.lstrip("@ ")
        is_secret = heading.strip()[:_HEADING_CHARS] in hidden or redact_source(heading, redactor) != heading
        hunks.append(hunk.with_texts(texts)._replace(header=ranges + mark if is_secret else hunk.header))
    return replace(file, hunks=hunks), safe


def lines_of(file: FileDiff) -> Iterator[Line]:
    return (line for hunk in file.hunks for line in hunk.lines())


def added_secrets(path: str, lines: Iterable[Line], redactor: Redactor) -> Iterator[tuple[str, int, str]]:
    """The path, line and kind of each secret on an added line. A key of many lines counts once."""
    previous = (0, "")
    for numbers, text in _new_text(lines):
        row = offset = 0
        for start, _, kind in redactor.find(text):
            row, offset = row + text.count("\n", offset, start), start
            if number := numbers[row]:
                if previous not in ((number, kind), (number - 1, "private-key")):
                    yield path, number, kind
                previous = (number, kind)


def _new_text(lines: Iterable[Line]) -> Iterator[tuple[list[int], str]]:
    """The new side in slices, with the number of each added line, and 0 for the others."""
    numbers: list[int] = []
    texts: list[str] = []
    size = 0
    for mark, number, text in lines:
        if mark != "-":
            numbers.append(number if mark == "+" else 0)
            texts.append(text)
            size += len(text) + 1
        if size > _SCAN_CHARS:
            yield numbers, "\n".join((*texts, ""))
            numbers, texts, size = [], [], 0
    yield numbers, "\n".join((*texts, ""))


def _is_mixed(run: str) -> bool:
    """Unlike a hash, a path or a name, base64 has many letters of either case."""
    return len(run) >= 16 and min(sum(map(str.isupper, run)), sum(map(str.islower, run))) >= len(run) // 6
