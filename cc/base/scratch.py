"""Temporary folders. What a killed run has left is removed by the next one."""

import fcntl
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_LOCKED = ".locked"
_ABANDONED_SECONDS = 86_400


class Scratch:
    """Its lock ends with the process, however that ends."""

    def __init__(self, parent: Path, purpose: str) -> None:
        for folder in parent.glob(f"cc-{purpose}-*"):
            with suppress(OSError):
                _remove_if_abandoned(folder)
        self.path = Path(tempfile.mkdtemp(prefix=f"cc-{purpose}-", dir=parent))
        self._lock = os.open(self.path, os.O_RDONLY)
        with suppress(OSError):  # A file system may have no locks.
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            (self.path / _LOCKED).touch()

    def close(self) -> None:
        if self._lock >= 0:
            remove_tree(self.path)
            os.close(self._lock)
            self._lock = -1


def remove_path(path: Path) -> None:
    """Whatever is there, if anything. A link is not followed."""
    if path.is_dir() and not path.is_symlink():
        remove_tree(path)
    else:
        path.unlink(missing_ok=True)


def remove_tree(folder: Path) -> None:
    """Also what was made read-only, as Go does with its modules and an overlay with its work folder."""
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.chmod(0o700)
    for parent, folders, _ in os.walk(folder):
        for path in (Path(parent, name) for name in folders):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _remove_if_abandoned(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        # Without the marker, its owner may be about to lock it.
        was_locked = (folder / _LOCKED).exists() or time.time() - status.st_mtime > _ABANDONED_SECONDS
        if status.st_uid == os.getuid() and was_locked:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            remove_tree(folder)
    finally:
        os.close(descriptor)
