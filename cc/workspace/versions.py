"""The whole file around the hunks of a diff, from git or from the disk. Nothing here is redacted: see `guard`."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cc.base.git import GitError, git
from cc.base.text_files import ReadError, decode_text, read_text
from cc.core.errors import ToolError
from cc.text.diffs.model import FileDiff, Line
from cc.workspace.project import Project

_FILES_AT_ONCE = 100


class Woven(NamedTuple):
    lines: list[Line]  # those of the hunks, and between them the rest of the file if it is at hand
    is_whole: bool
    others: Sequence[str] = ()  # versions that the hunks do not fit


class Versions:
    """git is asked for many files at once, so it is quickest to take them in the order of `files`."""

    def __init__(self, project: Project, files: Sequence[FileDiff], max_bytes: int) -> None:
        self._project = project
        self._files = files
        self._max_bytes = max_bytes
        self._places = {id(file): at for at, file in enumerate(files)}
        self._blobs: dict[str, bytes | None] = {}  # None if it is too large
        self._batch = range(0)

    def woven(self, file: FileDiff) -> Woven:
        """Raises `ToolError` if the file is too large."""
        if file.size > self._max_bytes:
            raise self._too_large()
        changed = [line for hunk in file.hunks for line in hunk.lines()]
        if file.status in ("added", "deleted"):
            return Woven(changed, True)
        others = []
        for text, lacking in self._candidates(file):
            if text and (lines := _weave(split_lines(text), changed, lacking)):
                return Woven(lines, True)
            others.append(text)
        return Woven(changed, False, list(dict.fromkeys(filter(None, others))))

    def as_text(self, file: FileDiff) -> list[Line]:
        """The new version of a file that git takes for binary, as it does UTF-16 and what is marked `-diff`."""
        new, old = self._in_git(file)
        known = set(split_lines(old))
        lines = [] if "\0" in new else split_lines(new)
        return [Line(" " if text in known else "+", number, text) for number, text in enumerate(lines, 1)]

    def is_on_disk(self, file: FileDiff, woven: Woven) -> bool:
        """Whether the working tree holds the new version."""
        new = [line.text.removeprefix("\ufeff") for line in woven.lines if line.mark != "-"]
        return woven.is_whole and bool(new) and split_lines(self._on_disk(file)) == new

    def _candidates(self, file: FileDiff) -> Iterator[tuple[str, str]]:
        """Each text that may be a version of the file, with the mark of the lines that it would lack."""
        yield from zip(self._in_git(file), "-+", strict=True)
        yield from zip([self._on_disk(file)] * 2, "-+", strict=True)

    def _on_disk(self, file: FileDiff) -> str:
        if not os.path.isfile(self._project.location(file.path)):
            return ""
        try:
            location = self._project.location(self._project.resolve(file.path))
        except ToolError:
            return ""
        if location.stat().st_size > self._max_bytes:
            raise self._too_large()
        with suppress(ReadError):
            return read_text(location, keep_cr=True)
        return ""

    def _in_git(self, file: FileDiff) -> list[str]:
        """The new version and the old, each empty if git lacks it."""
        at = self._places[id(file)]
        if at not in self._batch:
            self._batch, self._blobs = range(at, at + _FILES_AT_ONCE), {}
            names = [name for one in self._files[at : self._batch.stop] for name in (one.blob, one.old_blob)]
            self._blobs = read_blobs(self._project, filter(str.isalnum, names), self._max_bytes)
        texts = []
        for name in (file.blob, file.old_blob):
            if (data := self._blobs.get(name, b"")) is None:
                raise self._too_large()
            texts.append(decode_text(data))
        return texts

    def _too_large(self) -> ToolError:
        return ToolError(f"it is larger than {self._max_bytes:,} bytes, the limit for the search for secrets")


def read_blobs(project: Project, names: Iterable[str], max_bytes: int) -> dict[str, bytes | None]:
    """Those that git has. One that is too large is None."""

    def ask(option: str, wanted: Iterable[str]) -> bytes:
        asked = os.fsencode("".join(f"{name}\n" for name in wanted))
        return git(project.root, "cat-file", option, stdin=asked) if asked and project.is_git else b""

    names = list(dict.fromkeys(names))
    try:
        facts = zip(names, map(bytes.split, ask("--batch-check", names).splitlines()), strict=False)
        sizes = {name: int(words[2]) for name, words in facts if words[1] == b"blob"}
        small = {name: size for name, size in sizes.items() if size <= max_bytes}
        stream = io.BytesIO(ask("--batch", small))
    except GitError:
        return {}
    found = {name: stream.read(size + 1)[:-1] for name, size in small.items() if stream.readline()}
    return {name: found.get(name) for name in sizes}


def split_lines(text: str) -> list[str]:
    """As git counts lines: a form feed or a lone CR ends none."""
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def _weave(version: list[str], changed: list[Line], lacking: str) -> list[Line] | None:
    """None if the hunks do not fit this version, which lacks the lines of one mark."""
    woven: list[Line] = []
    at, number = 0, 1
    for line in changed:
        gap = line.number - number
        if gap < 0 or at + gap > len(version):
            return None
        woven += (Line(" ", number + step, version[at + step]) for step in range(gap))
        at += gap
        if line.mark != lacking:
            # A diff shows a file's byte order mark as part of its first line.
            if at == len(version) or version[at].split() != line.text.removeprefix("\ufeff").split():
                return None
            at += 1
        woven.append(line)
        number = line.number + (line.mark != "-")
    return woven + [Line(" ", number + step, text) for step, text in enumerate(version[at:])]
