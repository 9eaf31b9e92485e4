"""The one way by which the text of a project's file, today's or an older one, reaches a model.

It refuses a file that is off limits, and redacts all of a version before anybody picks a line from it.
"""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cc.base.text_files import ReadError, decode_text, read_text
from cc.core.errors import ToolError
from cc.text.cleaning import clean
from cc.text.secrets.known import LEAST_CHARS
from cc.text.secrets.redactor import Redactor
from cc.text.spool.blocks import MEMORY_BYTES
from cc.text.spool.spool import Spool
from cc.workspace.project import IGNORED_BY_GIT, IGNORED_BY_USER, Project

if TYPE_CHECKING:
    from cc.text.diffs.model import FileDiff, Line

MAX_BYTES = 1_000_000  # of a file that is redacted at once
MAX_OPENED_BYTES = 50_000_000


class SafeChange(NamedTuple):
    file: "FileDiff"  # with its hunks redacted
    lines: "list[Line]"  # those of the hunks, and between them the rest of the file if it is at hand
    is_whole: bool
    is_on_disk: Callable[[], bool]  # whether the working tree holds the new version


class Guard:
    """A path starts at the project's root. What may not or cannot be read raises `ToolError` or `ReadError`."""

    def __init__(
        self, project: Project, redactor: Redactor, listed: Container[str] = (), searched: dict[str, str] | None = None
    ) -> None:
        """`listed` are files that git has just listed as not ignored, which saves asking it about each.

        `searched` holds the texts for `holds`, where several guards share them.
        """
        self.project = project
        self.redactor = redactor
        self._listed = listed
        self._searched = {} if searched is None else searched

    def among(self, listed: Sequence[str]) -> "Guard":
        return Guard(self.project, self.redactor, frozenset(listed), self._searched)

    def read(self, path: str, max_bytes: int = MAX_BYTES, *, cleaned: bool = False) -> str:
        """Its lines are numbered as git numbers them, unless it is `cleaned` of control characters."""
        text = read_text(self._locate(path), max_bytes=max_bytes, keep_cr=not cleaned)
        return self._redact(clean(text) if cleaned else text)

    def read_version(self, path: str, name: str) -> str:
        """Another version of the file, which git knows by this name."""
        from cc.workspace.versions import read_blobs

        self._locate(path)
        if (data := read_blobs(self.project, [name], MAX_BYTES).get(name)) is None:
            raise ToolError(f"git lacks that version of {path}, or it is larger than {MAX_BYTES:,} bytes.")
        return self._redact(decode_text(data).replace("\r\n", "\n"))

    def read_instructions(self, path: str) -> str:
        location = self.project.location(self.project.resolve_instructions(path))
        return self._redact(read_text(location, max_bytes=MAX_BYTES, keep_cr=True))

    def holds(self, path: str, test: Callable[[str], object]) -> bool:
        """Whether the text passes the test. It spares redacting the files that do not matter."""
        if path not in self._searched:
            try:
                self._searched[path] = read_text(self._locate(path), max_bytes=MAX_BYTES, keep_cr=True)
            except (ToolError, ReadError):
                self._searched[path] = ""
        return bool(test(self._searched[path]))

    def digest(self, path: str, salt: str) -> str:
        import hashlib

        with self._locate(path).open("rb") as file:
            return hashlib.sha256(salt.encode() + file.read(MAX_BYTES + 1)).hexdigest()

    def open(self, path: str) -> Spool:
        """For a file that may be large, or belong to an installed package. A spool gives out only redacted lines."""
        location = self._locate(path, dependencies=True)
        if location.stat().st_size > MAX_OPENED_BYTES:
            raise ToolError(f"{path} is larger than {MAX_OPENED_BYTES:,} bytes, the limit for reading.")
        with location.open("rb") as file:
            spool = Spool.read(file, path)
        if self.redactor.enabled and len(spool.store.blocks) > 1 and spool.size <= MEMORY_BYTES:
            self.redactor.learn(spool.store.text(0, spool.size))
        return spool

    def withheld_lines(self, path: str) -> set[str]:
        """Those of an ignored file, by which to know them where a program quotes them."""
        if not self.project.refusal(path, dependencies=True).endswith((IGNORED_BY_GIT, IGNORED_BY_USER)):
            return set()
        with suppress(ReadError):
            lines = clean(read_text(self.project.root / path, max_bytes=MAX_OPENED_BYTES)).split("\n")
            return {line.strip() for line in lines if any(map(str.isalnum, line))}
        return set()

    def secrets_in(self, path: str) -> dict[str, str]:
        """For `Redactor.redact`, where a program may quote a secret of the file without its name."""
        location = self._locate(path)
        if location.stat().st_size <= MEMORY_BYTES:
            return self._secrets(location.read_bytes())
        with self.open(path) as spool:
            spool.teach(self.redactor)
        return {}

    def changes(self, files: Sequence["FileDiff"], max_bytes: int = MAX_BYTES) -> Callable[["FileDiff"], SafeChange]:
        """What redacts one of these files of a diff, each side with all of its version. Take them in order."""
        from cc.text.diffs.secrets import redact_change
        from cc.workspace.versions import Versions

        versions = Versions(self.project, files, max_bytes)

        def safe_change(file: "FileDiff") -> SafeChange:
            if file.withheld:
                raise ToolError(file.withheld)
            woven = versions.woven(file)
            for text in woven.others:
                self.redactor.learn(text)
            safe, lines = redact_change(file, woven.lines, self.redactor)
            return SafeChange(safe, lines, woven.is_whole, lambda: versions.is_on_disk(file, woven))

        return safe_change

    def added_secrets(self, files: Sequence["FileDiff"]) -> Iterator[tuple[str, int, str]]:
        """The path, line and kind of each. No text comes out, so files that are off limits are searched too."""
        from cc.text.diffs.secrets import added_secrets, lines_of
        from cc.workspace.versions import Versions

        versions = Versions(self.project, files, MAX_OPENED_BYTES)
        for file in files:
            lines = lines_of(file)
            with suppress(ToolError):
                lines = iter(versions.as_text(file) if file.binary else versions.woven(file).lines)
            yield from added_secrets(file.path, lines, self.redactor)

    def secrets_in_git(self, names: Iterable[str]) -> dict[str, str]:
        """Like `secrets_in`, for versions that are named as git names them."""
        from cc.workspace.versions import read_blobs

        blobs = read_blobs(self.project, names, MAX_OPENED_BYTES).values()
        return {secret: kind for data in blobs if data for secret, kind in self._secrets(data).items()}

    def _secrets(self, data: bytes) -> dict[str, str]:
        text = decode_text(data) if self.redactor.enabled and b"\0" not in data[:8000] else ""
        return {text[start:end]: kind for start, end, kind in self.redactor.find(text) if end - start >= LEAST_CHARS}

    def _locate(self, path: str, *, dependencies: bool = False) -> Path:
        location = self.project.location(self.project.resolve(path, dependencies=dependencies, listed=self._listed))
        if not os.path.isfile(location):
            raise ToolError(f"{path or '.'} is not a regular file.")
        return location

    def _redact(self, text: str) -> str:
        from cc.text.diffs.secrets import redact_source

        return redact_source(text, self.redactor)
