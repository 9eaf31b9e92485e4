"""The project's files as text, with and without the patch. None of this text is shown or sent."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import cached_property, lru_cache

from cc.base.text_files import ReadError, decode_text, read_text
from cc.checks.run import CheckRun
from cc.core.changes import Change, ChangeSet, Content
from cc.workspace.conflicts import Unmerged, read_conflicts
from cc.workspace.patch.line_diff import LineEdit, line_edits, lines_of
from cc.workspace.project import Project

MAX_BYTES = 1_000_000


class PatchedTree:
    def __init__(self, project: Project, changes: ChangeSet) -> None:
        self.root = project.root
        self.cwd = os.path.relpath(project.cwd, project.root)
        self.changes = {change.path: change for change in changes}
        self._project = project
        self._texts: dict[str, str] = {}

    @cached_property
    def paths(self) -> list[str]:
        """Of the files on either side."""
        return sorted({*self._project.files().paths, *self.changes})

    @cached_property
    def unmerged(self) -> dict[str, Unmerged]:
        return {file.path: file for file in read_conflicts(self._project).files}

    def whole(self, path: str) -> str:
        """Like `after`, for a file that may be as large as a lock file."""
        if path not in self.changes:
            with suppress(ReadError):
                return read_text(self.root / path, keep_cr=True)
        return self.after(path)

    def has(self, path: str) -> bool:
        return path in self.changes or os.path.isfile(self.root / path)

    def before(self, path: str) -> str:
        return text_in(self.changes[path].before) if path in self.changes else self._unchanged(path)

    def after(self, path: str) -> str:
        return text_in(self.changes[path].after) if path in self.changes else self._unchanged(path)

    def faulty_files(self, run: CheckRun) -> list[str]:
        """The file of each error in a run. A tool may name it from its own folder, as in a workspace."""
        names = Counter(error.place.path for error in run.record.errors)
        return [path for name, count in names.items() if (path := self._located(name)) for _ in range(count)]

    def _located(self, name: str) -> str | None:
        for path in (os.path.normpath(os.path.join(self.cwd, name)), os.path.normpath(name)):
            if not path.startswith(("/", "..")) and self.has(path):
                return path
        tail = re.sub(r"^(?:\.\./)*", "/", name)
        found = [path for path in self.paths if f"/{path}".endswith(tail)]
        return found[0] if len(found) == 1 else None

    def _unchanged(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(ReadError):
                self._texts[path] = read_text(self.root / path, max_bytes=MAX_BYTES, keep_cr=True)
        return self._texts[path]


class ChangedLines:
    """One run of changed lines."""

    def __init__(self, old: list[bytes], edit: LineEdit, line: int) -> None:
        self.removed = [decode_text(text).rstrip("\r\n") for text in old[edit.start : edit.end]]
        self.added = [decode_text(text).rstrip("\r\n") for text in edit.lines]
        self.line = line  # where it begins in the new file, counted from 1


@lru_cache(maxsize=256)
def edits_in(change: Change) -> list[ChangedLines]:
    old, edits, shift = lines_of(change.before), [], 0
    for edit in line_edits(old, lines_of(change.after)):
        edits.append(ChangedLines(old, edit, edit.start + shift + 1))
        shift += len(edit.lines) - (edit.end - edit.start)
    return edits


def text_in(content: Content | None) -> str:
    return decode_text(content.data).replace("\r\n", "\n") if content else ""
