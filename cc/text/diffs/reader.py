"""Reads a unified diff in one pass.

`unidiff` would not do: it reads neither coloured nor combined diffs, and keeps an object for every line.
"""

import os
import re
from typing import IO

from cc.core.errors import Error
from cc.text.diffs.model import SUBMODULE_MODE, Diff, FileDiff, Hunk
from cc.text.diffs.names import NO_FILE, marker_name, name_of_pair, shared_name, unquote

MAX_BYTES = 250_000_000
_PREAMBLE_LINES = 40

_COLOUR = re.compile(rb"\x1b\[[0-9;]*[mK]")
_RANGE = rb"(\d{1,12})(?:,(\d{1,12}))?"
_HUNK = re.compile(rb"(@@+) -%s(?: -[\d,]+)* \+%s @@" % (_RANGE, _RANGE))
_FACT = re.compile(
    rb"((?:old|new|deleted file|new file) mode|mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)"
)
_BINARY = re.compile(rb"Binary files (.+) and (.+) differ")
_SUBMODULE = re.compile(rb"Submodule (.+) (?:[0-9a-f]+\.{2,3}[0-9a-f]+.*|contains \w+ content)")
_ADDED, _REMOVED, _KEPT, _REMARK = b"+- \\"


def read_diff(stream: IO[bytes], name: str) -> Diff:
    """The stream comes from git or from a spool, so it has no byte order mark and its lines end in LF or CRLF.

    Blank input gives no files. Raises `Error` for anything else that is not a complete diff.
    """
    return _Reader(stream, name).read()


class _Reader:
    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream = stream
        self._name = name
        self._room = MAX_BYTES
        self._position = 0
        self._raw = b""  # the current line; empty at the end
        self._line = b""  # the same, without colour and line end

    def read(self) -> Diff:
        files: list[FileDiff] = []
        preamble: list[bytes] = []
        self._advance()
        while self._raw:
            line = self._line
            self._advance()
            if file := self._file(line):
                files.append(file)
            elif files and _HUNK.match(line):
                raise self._damaged("a hunk belongs to no file", self._position - 1)
            elif not files and line.strip() and len(preamble) < _PREAMBLE_LINES:
                preamble.append(line)
        if preamble and not files:
            raise Error(f"{self._name} is not a unified diff. Pipe in the output of git diff, git show or diff -u.")
        return Diff(files, b"\n".join(preamble).decode(errors="replace"), self._position - 1)

    def _file(self, line: bytes) -> FileDiff | None:
        """The file that begins with this line, if one does. The current line is the next."""
        if line.startswith(b"diff --git "):
            both = line.removeprefix(b"diff --git ")
            file = self._git_file(shared_name(both))
            file.path = file.path or unquote(both.rpartition(b" ")[2]).removeprefix("b/")
            return file
        if line.startswith((b"diff --cc ", b"diff --combined ")):
            return self._git_file(unquote(line.split(b" ", 2)[2]))
        if line.startswith(b"--- ") and self._line.startswith(b"+++ "):
            return self._content(FileDiff(""), line)
        return _file_without_content(line)

    def _git_file(self, path: str) -> FileDiff:
        file = FileDiff(path)
        while fact := _FACT.match(self._line):
            _record(file, fact[1].decode(), fact[2])
            self._advance()
        line = self._line
        if line.startswith((b"Binary files ", b"GIT binary patch")):
            file.binary = True
            self._advance()
        elif line.startswith(b"--- "):
            self._advance()
            self._content(file, line)
        return file

    def _content(self, file: FileDiff, old_marker: bytes) -> FileDiff:
        old, new = marker_name(old_marker[4:]), marker_name(self._line[4:])
        if (old == NO_FILE) != (new == NO_FILE):
            file.status = "added" if old == NO_FILE else "deleted"
        file.path = file.path or name_of_pair(old, new)
        self._advance()
        while header := _HUNK.match(self._line):
            file.hunks.append(self._hunk(file, header))
        if not file.hunks:
            raise self._damaged("expected a hunk header", self._position)
        # A mail's signature and the next file begin with two dashes.
        if self._line.startswith((b"+", b"-")) and not self._line.startswith(b"--"):
            raise self._damaged("a hunk is longer than its header says", self._position)
        return file

    def _hunk(self, file: FileDiff, header: re.Match[bytes]) -> Hunk:
        position, parents = self._position, len(header[1]) - 1
        old_left, new_left = int(header[3] or 1), int(header[5] or 1)
        start = int(header[4]) + (new_left == 0)
        # The header shows what was done to the whole diff. Otherwise escapes and CRs belong to the content.
        coloured, crlf = self._raw.startswith(b"\x1b"), self._raw.endswith(b"\r\n")
        body = bytearray()
        while old_left > 0 or new_left > 0:
            line = self._next()
            if coloured or crlf or parents > 1 or len(line) < 3:
                if (plain := _plain(line, coloured, crlf, parents)) is None:
                    continue
                line = plain
            mark = line[0] if line else 0
            if mark not in (_ADDED, _REMOVED, _KEPT, _REMARK):
                raise self._damaged("a hunk is cut short", self._position)
            old_left -= mark in (_KEPT, _REMOVED)
            new_left -= mark in (_KEPT, _ADDED)
            body += line
        if old_left or new_left:
            raise self._damaged("a hunk does not match its header", position)
        if not body.endswith(b"\n") and body:
            body += b"\n"
        self._advance()
        if self._line.startswith(b"\\"):
            body += self._line + b"\n"
            self._advance()
        file.added += body.count(b"\n+") + body.startswith(b"+")
        file.removed += body.count(b"\n-") + body.startswith(b"-")
        return Hunk(position, header.string.decode(errors="replace"), start, bytes(body), self._position - 1)

    def _next(self) -> bytes:
        line = self._stream.readline(self._room + 1)
        self._position += 1
        self._room -= len(line)
        if self._room < 0:
            raise Error(f"{self._name} is larger than {MAX_BYTES // 1_000_000} MB, the limit. Leave some files out.")
        return line

    def _advance(self) -> None:
        self._raw = self._next()
        self._line = (_COLOUR.sub(b"", self._raw) if b"\x1b" in self._raw else self._raw).rstrip(b"\r\n")

    def _damaged(self, problem: str, position: int) -> Error:
        return Error(
            f"{self._name} is not a complete diff: {problem} at line {position:,}. "
            "Pipe in all of it, unedited and without --word-diff."
        )


def _plain(line: bytes, coloured: bool, crlf: bool, parents: int) -> bytes | None:
    """A hunk's line as plain git writes it. A merge is read against its first parent; None is another parent's line."""
    if coloured:
        line = _COLOUR.sub(b"", line)
    if crlf and line.endswith(b"\r\n"):
        line = line[:-2] + b"\n"
    if line in (b"\n", b"\r\n"):  # Editors and mailers trim the mark of a blank line.
        return b" " + line
    if parents == 1 or line.startswith(b"\\"):
        return line
    return None if line.startswith(b" ") and b"-" in line[:parents] else line[:1] + line[parents:]


def _record(file: FileDiff, fact: str, value: bytes) -> None:
    text = unquote(value)
    match fact:
        case "old mode":
            file.old_mode = text
        case "new mode":
            file.mode = text
        case "new file mode":
            file.status, file.mode = "added", text
        case "deleted file mode":
            file.status, file.mode = "deleted", text
        case "rename from":
            file.status, file.old_path = "renamed", text
        case "copy from":
            file.status, file.old_path = "copied", text
        case "rename to" | "copy to":
            file.path = text
        case "index":
            parents, _, new = text.rpartition("..")
            file.old_blob = parents.partition(",")[0]
            file.blob, _, mode = new.partition(" ")
            file.mode = mode or file.mode


def _file_without_content(line: bytes) -> FileDiff | None:
    if match := _BINARY.fullmatch(line[:10_000]):
        return FileDiff(name_of_pair(unquote(match[1]), unquote(match[2])), binary=True)
    if match := _SUBMODULE.fullmatch(line[:10_000]):
        return FileDiff(unquote(match[1]), mode=SUBMODULE_MODE)
    if line.startswith(b"* Unmerged path "):
        return FileDiff(unquote(line.removeprefix(b"* Unmerged path ")), status="unmerged")
    if line.startswith(b"Only in ") and b": " in line:
        folder, _, name = line.removeprefix(b"Only in ").partition(b": ")
        return FileDiff(os.path.join(unquote(folder), unquote(name)), status="on one side only")
    return None
