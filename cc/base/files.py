"""Writes files that only the user may read, one process at a time."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def make_private_dir(path: Path) -> Path:
    if not os.path.isdir(path.parent):
        make_private_dir(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, data: bytes) -> None:
    """Replace the file in one step, so that a crash leaves the old content or the new. Its mode is 0600."""
    import tempfile

    descriptor, temporary = tempfile.mkstemp(dir=make_private_dir(path.parent), prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise


@contextmanager
def locked(folder: Path, *, lock_file: str = "", on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """For changing the files in a folder, which is made if need be. A process that is killed lets go.

    The folder itself holds the lock, unless a `lock_file` in it is named. Only that one holds across machines on NFS.
    """
    import fcntl

    path = make_private_dir(folder) / lock_file
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT if lock_file else os.O_RDONLY, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_wait:
                on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
