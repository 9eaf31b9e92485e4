"""A diff, once it has been read."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Literal, NamedTuple

Status = Literal["modified", "added", "deleted", "renamed", "copied", "unmerged", "on one side only"]

SUBMODULE_MODE = "160000"


class Line(NamedTuple):
    mark: str  # "+", "-" or " "
    number: int  # in the new file; for a removed line, that of the line which now follows
    text: str


class Hunk(NamedTuple):
    position: int  # of its header in the input, counted from 1
    header: str
    start: int  # the number of its first line in the new file
    body: bytes  # One object for each hunk, not for each line, keeps a huge diff small.
    end: int = 0  # the position of its last line in the input

    @property
    def last_position(self) -> int:
        return self.position + self.body.count(b"\n")

    def lines(self) -> Iterator[Line]:
        number = self.start
        for raw in io.BytesIO(self.body):
            if (mark := chr(raw[0])) != "\\":
                yield Line(mark, number, raw[1:].decode(errors="replace").rstrip("\r\n"))
                number += mark != "-"

    def numbers(self, mark: str) -> tuple[int, ...]:
        return tuple(line.number for line in self.lines() if line.mark == mark)

    def with_texts(self, texts: Iterable[str]) -> "Hunk":
        """With one of these in place of each line's text."""
        following = iter(texts)
        rows = (
            raw if raw[:1] == b"\\" else b"%b%b\n" % (raw[:1], next(following).encode())
            for raw in io.BytesIO(self.body)
        )
        return self._replace(body=b"".join(rows))

    def blanked(self, note: str) -> "Hunk":
        return self.with_texts(repeat(""))._replace(header=f"{self.header.partition(' @@')[0]} @@ {note}")

    def write_over(self, original: "Hunk", rows: list[str]) -> None:
        """Change the lines of the input in which this differs from the hunk that was read from them."""
        if self.header == original.header and list(self.lines()) == list(original.lines()):
            return
        own = [self.header, *self.body.decode(errors="replace").split("\n")[:-1]]
        # A merge's hunk has lines of other parents too, which were not read.
        rows[self.position - 1 : self.end] = own + [" "] * (self.end - self.last_position)


@dataclass(slots=True)
class FileDiff:
    path: str
    old_path: str = ""  # only after a rename or a copy
    status: Status = "modified"
    old_mode: str = ""  # only if it changed
    mode: str = ""
    blob: str = ""  # git's name for the new content, or its beginning
    old_blob: str = ""
    binary: bool = False
    added: int = 0
    removed: int = 0
    hunks: list[Hunk] = field(default_factory=list)
    withheld: str = ""  # why its content is never sent
    noise: str = ""  # why its content is not worth sending, such as "lock file"

    @property
    def size(self) -> int:
        return sum(len(hunk.body) for hunk in self.hunks)

    def describe(self) -> str:
        """Everything but the content, in one line."""
        facts = (
            f"{self.status} from {one_line(self.old_path)}" if self.old_path else self.status,
            "binary" if self.binary else "",
            "submodule" if self.mode == SUBMODULE_MODE else "",
            f"mode {self.old_mode} -> {self.mode}" if self.old_mode else "",
            f"+{self.added} -{self.removed}" if self.hunks else "",
            "content withheld" if self.withheld else self.noise,
        )
        return f"{one_line(self.path)} ({', '.join(filter(None, facts))})"


class Diff(NamedTuple):
    files: list[FileDiff]
    preamble: str = ""  # the beginning of what stands before the first file, such as a commit's message
    total_lines: int = 0


def one_line(path: str) -> str:
    """A file's name may hold line breaks, and bytes that are not text."""
    return path if path.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in path)
