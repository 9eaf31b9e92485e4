"""A file under review: its real lines, with those of the change among them."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cc.base.git import GitError, git
from cc.base.text_files import ReadError, decode_text, read_text
from cc.core.errors import ToolError
from cc.text.diffs.model import SUBMODULE_MODE, FileDiff, Line, one_line
from cc.text.diffs.secrets import redact_lines
from cc.text.secrets.redactor import Redactor
from cc.workspace.project import Project

MAX_FILE_BYTES = 2_000_000
_BLOBS_AT_ONCE = 200


class ReviewedFile(NamedTuple):
    path: str
    title: str
    lines: list[Line]  # the whole file if it is at hand, otherwise only the hunks
    safe: list[str]  # the text of each, redacted
    text: str = ""  # the whole file if it is at hand
    on_disk: bool = False  # whether the working tree holds this very version
    whole: bool = False  # all of it is under review, not only a change


def whole_source(project: Project, path: str, redactor: Redactor) -> ReviewedFile:
    """`path` has been resolved. Raises `ToolError` with the reason if the file cannot be reviewed."""
    text = _read(project, path)
    lines = [Line(" ", number, line) for number, line in enumerate(_split(text), 1)]
    safe = redact_lines([line.text for line in lines], redactor)
    return ReviewedFile(path, f"{one_line(path)} (the whole file)", lines, safe, text, on_disk=True, whole=True)


def changed_sources(project: Project, files: Sequence[FileDiff], redactor: Redactor) -> Iterator[ReviewedFile]:
    """The version that a diff leads to may be in git, in the working tree, or nowhere."""
    for file, in_git in zip(files, _blobs(project, [file.blob for file in files]), strict=True):
        changed = [line for hunk in file.hunks for line in hunk.lines()]
        on_disk = ""
        if file.status != "deleted" and file.mode != SUBMODULE_MODE:
            with suppress(ToolError):
                on_disk = _read(project, project.resolve(file.path))
        text = next((text for text in (in_git, on_disk) if text and _agrees(_split(text), changed)), "")
        lines = list(_woven(_split(text), changed)) if text else changed
        safe = redact_lines([line.text for line in lines], redactor)
        yield ReviewedFile(file.path, file.describe(), lines, safe, text, on_disk=bool(text) and text == on_disk)


def _read(project: Project, path: str) -> str:
    location = project.location(path)
    if not location.is_file():
        raise ToolError("not a regular file")
    try:
        return read_text(location, max_bytes=MAX_FILE_BYTES, keep_cr=True)
    except ReadError as error:
        raise ToolError(error.reason) from None


def _blobs(project: Project, names: list[str]) -> Iterator[str]:
    """The text of each, or nothing where git lacks it or it is too large."""
    for start in range(0, len(names), _BLOBS_AT_ONCE):
        batch, found = names[start : start + _BLOBS_AT_ONCE], {}
        if project.is_git and (asked := [name for name in batch if name.isalnum()]):
            with suppress(GitError):
                found = _read_blobs(project, asked)
        yield from (decode_text(found.get(name, b"")).replace("\r\n", "\n") for name in batch)


def _read_blobs(project: Project, names: list[str]) -> dict[str, bytes]:
    def ask(option: str, wanted: Iterable[str]) -> bytes:
        return git(project.root, "cat-file", option, stdin="".join(f"{name}\n" for name in wanted).encode())

    facts = zip(names, map(bytes.split, ask("--batch-check", names).splitlines()), strict=True)
    sizes = {name: int(words[2]) for name, words in facts if words[1] == b"blob" and int(words[2]) <= MAX_FILE_BYTES}
    stream = io.BytesIO(ask("--batch", sizes))
    return {name: stream.read(size + 1)[:-1] for name, size in sizes.items() if stream.readline()}


def _split(text: str) -> list[str]:
    """As git counts lines: a form feed or a lone CR ends none."""
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def _agrees(lines: list[str], changed: list[Line]) -> bool:
    """A diff shows a file's byte order mark as part of its first line."""
    return all(
        0 < line.number <= len(lines) and lines[line.number - 1].split() == line.text.removeprefix("\ufeff").split()
        for line in changed
        if line.mark != "-"
    )


def _woven(lines: list[str], changed: list[Line]) -> Iterator[Line]:
    following = 1
    for line in (*changed, None):
        until = min(line.number, len(lines) + 1) if line else len(lines) + 1
        yield from (Line(" ", number, lines[number - 1]) for number in range(following, until))
        if line:
            yield line
            following = line.number + (line.mark != "-")
