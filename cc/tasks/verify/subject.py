"""The change that is to be verified, wherever it came from."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from cc.checks.runner import Prepare
from cc.core.errors import Error
from cc.proof.candidate import Candidate
from cc.workspace.disk import lstat


class NoChange(Error):
    """There is nothing to verify."""


class Subject(NamedTuple):
    candidate: Candidate
    unread: tuple[str, ...]  # changed links, submodules and very large files, which have no hunks
    in_project: bool  # The working tree holds the change.
    # Like `put_before`, but also without what may have been built from the change. None if that cannot be told.
    put_bare: Prepare | None

    @property
    def paths(self) -> list[str]:
        return sorted((*(change.path for change in self.candidate.changes), *self.unread))

    def fingerprint(self, root: Path) -> str:
        """The same for the same change in the working tree."""
        digest = hashlib.sha256()
        for change in self.candidate.changes:
            digest.update(ascii(change).encode())
        for path in self.unread:
            status = lstat(root / path)
            digest.update(ascii((path, status and status.st_mtime_ns)).encode())
        return digest.hexdigest()[:32]
