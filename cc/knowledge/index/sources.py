"""Reads the project's files for the index: only what a model may see, and only redacted."""

import hashlib
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from cc.base.settings.schema import Settings
from cc.base.text_files import ReadError
from cc.core.errors import ToolError
from cc.knowledge.index.chunks import cut
from cc.knowledge.index.store import Hit, IndexedFile
from cc.text.secrets.redactor import PLACEHOLDER, redactor_for
from cc.workspace.guard import MAX_BYTES, Guard
from cc.workspace.project import FileListing, Project

_GENERATED = (
    *(".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map", ".snap", ".ambr"),
    *(".csv", ".tsv", ".jsonl", ".log", ".svg", ".po", ".pdf", ".ipynb"),
)
# Numbers belong to one run. No run gives out 0, so this is never taken for one of its secrets.
_HIDDEN = "[REDACTED:secret#0]"


class Sources:
    def __init__(self, project: Project, settings: Settings) -> None:
        self._project = project
        self._listed: set[str] = set()
        # The index holds the files as they are saved, and not the edits of a trial.
        self._saved = Guard(Project(project.cwd, project.ignore), redactor_for(settings, project.cwd), self._listed)
        # With other patterns to redact, every file counts as changed.
        self._salt = hashlib.sha256(repr(settings.redact_patterns).encode()).hexdigest()[:8]
        self._texts: dict[str, str] = {}
        self.skipped: dict[str, list[str]] = defaultdict(list)  # by reason

    def stamps(self, paths: Iterable[str]) -> dict[str, str]:
        """For those of the paths that are worth reading."""
        stamps = {}
        for path in paths:
            try:
                status = os.lstat(self._project.root / path)
            except OSError:
                continue  # git still lists a file that was deleted.
            if reason := _unfit(path, status):
                self.skipped[reason].append(path)
            else:
                stamps[path] = f"{self._salt} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return stamps

    def listing(self, under: str = ".") -> FileListing:
        listing = self._project.files(under)
        self._listed.update(listing.paths)
        return listing

    def still_allowed(self, paths: Iterable[str]) -> set[str]:
        """Those of the indexed files that have not been ignored since."""
        if not self._project.is_broad and (listing := self.listing()).complete:
            return set(listing.paths).intersection(paths)
        return {path for path in paths if not self._project.withholds(path)}

    def entry(self, path: str, stamp: str) -> IndexedFile:
        """A file that cannot be used has no chunks."""
        try:
            digest, text = self._saved.digest(path, self._salt), self._read(path)
        except (OSError, ToolError, ReadError) as error:
            self.skipped["not UTF-8 text" if isinstance(error, ReadError) else "unreadable"].append(path)
            return IndexedFile(path, stamp, "", ())
        return IndexedFile(path, stamp, digest, cut(path, text))

    def hides_more_than(self, hit: Hit) -> bool:
        """Whether redaction now finds a secret that it missed when the passage was stored."""
        if hit.path not in self._texts:
            self._texts[hit.path] = ""
            with suppress(OSError, ToolError, ReadError):
                self._texts[hit.path] = self._read(hit.path)
        return any(piece not in self._texts[hit.path] for piece in hit.text.replace(_HIDDEN, "\n").split("\n"))

    def current_digest(self, path: str) -> str | None:
        """None if the file is gone or off limits. In a trial copy, this is the file as it was edited."""
        try:
            return Guard(self._project, self._saved.redactor).digest(path, self._salt)
        except (OSError, ToolError):
            return None

    def _read(self, path: str) -> str:
        return re.sub(PLACEHOLDER, _HIDDEN, self._saved.read(path, cleaned=True))


def _unfit(path: str, status: os.stat_result) -> str:
    if not stat.S_ISREG(status.st_mode):
        return "links or special files"
    if path.lower().endswith(_GENERATED):
        return "generated or data"
    if status.st_size > MAX_BYTES:
        return f"over {MAX_BYTES:,} bytes"
    return "" if path.encode(errors="replace").decode() == path else "not named in UTF-8"
