"""Holds a patch that the user has edited against the one that was offered.

git passes over what it does not understand, so every line is accounted for here first. What an editor does unasked,
to line ends and trailing spaces, is taken back.
"""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from cc.base.text_files import without_mark
from cc.core.errors import Error

_FILE_START = b"diff --git "
_HEADER = re.compile(
    rb"(?:---|\+\+\+|rename from|rename to) .+|(?:old|new|new file|deleted file) mode 100(?:644|755)"
    rb"|index \w+\.\.\w+(?: \d+)?|similarity index \d+%"
)
_HEADING = re.compile(rb"@@ -(\d+)(?:,\d+)? \+\d+(?:,\d+)? @@")
_NO_END = b"\\ No newline at end of file"


class _Line(NamedTuple):
    sign: bytes
    text: bytes
    end: bytes  # empty for the last line of a file that has no final newline
    number: int


class _Hunk(NamedTuple):
    start: int
    lines: list[_Line]
    number: int

    def without(self, sign: bytes) -> list[_Line]:
        return [line for line in self.lines if line.sign != sign]


class _File(NamedTuple):
    header: list[bytes]
    hunks: list[_Hunk]


def exact_patch(edited: bytes, offered: bytes) -> bytes:
    """The edited patch, in a form of which git skips nothing. Raises `Error`, and names the line, if there is none."""
    known = {file.header[0]: file for file in _read(offered)}
    edited = without_mark(edited)
    if b"\n" not in edited:
        edited = edited.replace(b"\r", b"\n")
    is_all_crlf = edited.lstrip().partition(b"\n")[0].endswith(b"\r")
    files, pieces = _read(edited), []
    last = files[-1].hunks[-1] if files and files[-1].hunks else None
    while last and last.lines and last.lines[-1].sign == b" " and not last.lines[-1].text.strip():
        last.lines.pop()  # Editors add and remove blank lines at the end.
    for header, hunks in files:
        if original := known.get(header[0]):
            hunks = [_restored(hunk, original.hunks, is_all_crlf, hunk is last) for hunk in hunks]
        elif is_all_crlf:
            hunks = [hunk._replace(lines=[_with_end(line, b"\n") for line in hunk.lines]) for hunk in hunks]
        hunks = [hunk for hunk in hunks if any(line.sign != b" " for line in hunk.lines)]
        if not hunks:
            header = [line for line in header if not line.startswith((b"--- ", b"+++ "))]
        if hunks or len(header) > 1:
            pieces += [*(line + b"\n" for line in header), *_written(hunks)]
    return b"".join(pieces)


def _read(patch: bytes) -> list[_File]:
    files: list[_File] = []
    for number, raw in enumerate(BytesIO(patch), 1):
        end = b"\r\n" if raw.endswith(b"\r\n") else b"\n"
        line, bare = raw.removesuffix(end), raw.rstrip()
        hunks = files[-1].hunks if files else []
        if line.startswith(_FILE_START):
            files.append(_File([bare], []))
        elif files and (heading := _HEADING.fullmatch(bare)):
            if [line[:4] for line in files[-1].header[-2:]] != [b"--- ", b"+++ "]:
                raise Error(f"above line {number}, the --- line or the +++ line is missing.")
            hunks.append(_Hunk(int(heading[1]), [], number))
        elif hunks and hunks[-1].lines and bare == _NO_END:
            last = hunks[-1].lines.pop()
            hunks[-1].lines.append(last._replace(text=last.text + last.end.removesuffix(b"\n"), end=b""))
        elif hunks and line[:1] in (b"", b" ", b"-", b"+"):
            hunks[-1].lines.append(_Line(line[:1] or b" ", line[1:], end, number))
        elif files and not hunks and _is_header(bare, files[-1].header[0]):
            files[-1].header.append(bare)
        elif bare:
            advice = "To add a line, begin it with +." if hunks else "New lines belong below an @@ line."
            raise Error(f"line {number} is no part of a patch: {bare.decode(errors='replace')[:80]}\n{advice}")
    return files


def _is_header(line: bytes, first: bytes) -> bool:
    """A file is named three times, and git would take one name and ignore the others."""
    sign, name = line[:4], line[4:]
    if sign == b"--- " and name != b"/dev/null":
        return first.startswith(_FILE_START + name + b" ")
    if sign == b"+++ " and name != b"/dev/null":
        return first.endswith(b" " + name)
    return bool(_HEADER.fullmatch(line))


def _restored(hunk: _Hunk, offered: Sequence[_Hunk], is_all_crlf: bool, is_last: bool) -> _Hunk:
    original = _original(hunk, offered, is_last)
    old_lines = iter(original.without(b"+"))
    pairs = list(zip(hunk.without(b"+"), original.without(b"+"), strict=False))
    has_new_ends = is_all_crlf or any(line.end != old.end for line, old in pairs)
    added = {line.text: line.end for line in original.lines if line.sign == b"+" and line.end}
    end = next((line.end for line in original.without(b"-") if line.end), b"\n")
    lines = []
    for line in hunk.lines:
        if line.sign != b"+":
            line = next(old_lines)._replace(sign=line.sign, number=line.number)
        elif line.text not in added or has_new_ends:
            line = _with_end(line, added.get(line.text, end), is_all_crlf)
        if line.sign != b"-":
            end = line.end or end
        lines.append(line)
    return _Hunk(original.start, lines, hunk.number)


def _original(hunk: _Hunk, offered: Sequence[_Hunk], is_last: bool) -> _Hunk:
    """The offered hunk that shows the same lines of the file."""
    nearest = sorted(offered, key=lambda other: abs(other.start - hunk.start))
    differences = [_first_difference(hunk, other, is_last) for other in nearest]
    if None in differences:
        return nearest[differences.index(None)]
    raise Error(
        f"at line {max(filter(None, differences), default=hunk.number)}, the lines that show the file as it is now "
        "were changed.\nTo add a line, begin it with +. To remove one, begin it with -, and to keep it, with a space."
    )


def _first_difference(hunk: _Hunk, original: _Hunk, is_last: bool) -> int | None:
    lines, old_lines = hunk.without(b"+"), original.without(b"+")
    for line, old in zip(lines, old_lines, strict=False):
        is_same = line.text in (old.text, old.text.rstrip()) or (not line.end and line.text == old.text + b"\r")
        if not is_same or bool(line.end) != bool(old.end):
            return line.number
    if len(lines) > len(old_lines):
        return lines[len(old_lines)].number
    if any(old.text.strip() or not is_last for old in old_lines[len(lines) :]):
        return hunk.lines[-1].number + 1 if hunk.lines else hunk.number
    return None


def _with_end(line: _Line, end: bytes, is_all_crlf: bool = True) -> _Line:
    if line.end:
        return line._replace(end=end)
    return line._replace(text=line.text.removesuffix(b"\r")) if is_all_crlf else line


def _written(hunks: Sequence[_Hunk]) -> Iterator[bytes]:
    """With the true numbers, since git would otherwise take the nearest place that looks the same."""
    shift = 0
    for hunk in hunks:
        old, new = hunk.without(b"+"), hunk.without(b"-")
        if unended := [line for line in new[:-1] if not line.end]:
            raise Error(
                f"line {unended[0].number} ends its file with no newline, so no line can follow it. "
                "Put yours above it, or replace it with a + line."
            )
        yield b"@@ -%d,%d +%d,%d @@\n" % (hunk.start, len(old), max(1, hunk.start + shift), len(new))
        yield from (line.sign + line.text + (line.end or b"\n" + _NO_END + b"\n") for line in hunk.lines)
        shift += len(new) - len(old)
