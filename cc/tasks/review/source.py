"""A file under review: its redacted lines, with those of the change among them."""

from typing import NamedTuple

from cc.base.text_files import ReadError
from cc.core.errors import ToolError
from cc.text.diffs.model import Line, one_line
from cc.workspace.guard import Guard, SafeChange
from cc.workspace.versions import split_lines

MAX_FILE_BYTES = 2_000_000


class ReviewedFile(NamedTuple):
    path: str
    title: str
    lines: list[Line]  # the whole file if it is at hand, otherwise only the hunks
    text: str = ""  # the whole file if it is at hand
    on_disk: bool = False  # whether the working tree holds this very version
    whole: bool = False  # all of it is under review, not only a change


def whole_source(guard: Guard, path: str) -> ReviewedFile:
    """Raises `ToolError` with the reason if the file cannot be reviewed."""
    try:
        text = guard.read(path, MAX_FILE_BYTES)
    except ReadError as error:
        raise ToolError(error.reason) from None
    path = guard.project.confine(path)
    lines = [Line(" ", number, line) for number, line in enumerate(split_lines(text), 1)]
    return ReviewedFile(path, f"{one_line(path)} (the whole file)", lines, text, on_disk=True, whole=True)


def changed_source(change: SafeChange) -> ReviewedFile:
    text = "".join(f"{line.text}\n" for line in change.lines if line.mark != "-") if change.is_whole else ""
    return ReviewedFile(change.file.path, change.file.describe(), change.lines, text, change.is_on_disk())
