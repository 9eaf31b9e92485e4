"""Copies a project where no overlay can be mounted. Times are kept, so builds stay incremental."""

import os
import shutil
import stat
from collections.abc import Callable, Set
from contextlib import suppress
from pathlib import Path

from cc.base.scratch import remove_tree
from cc.core.errors import Error
from cc.workspace.kinds import BUILD_MARKERS
from cc.workspace.project import MAX_FILES, Project

LARGE_FILES = 100_000
LARGE_BYTES = 1_000_000_000
_LARGE_IN_GIT = (2_000, 200_000_000)  # No check needs to change what git has stored.


def copy_project(
    project: Project, target: Path, spoiled: Set[str], is_shared: Callable[[str], bool]
) -> tuple[str, ...]:
    """Make `target` a copy. It may be an earlier one, in which the `spoiled` files have been written since.

    Returns the folders that hold no source, and were left out to be shared.
    """
    sources, complete = project.source_files()
    if not complete:
        raise Error(f"the project has over {MAX_FILES:,} files, too many to copy. Ignore what is not source.")
    entries = {path.rstrip("/") for path in sources}  # A repository inside the project is one entry.
    with_source = {".git", ".git/refs", ".git/refs/heads", ".git/refs/tags", *_parents(entries)}
    shared = []
    folders = [("", False)]
    for folder, whole in folders:
        files, below = _list(project.root / folder)
        for name in [] if whole else sorted(below):
            path = folder + name
            if path not in with_source and path not in entries and is_shared(path):
                shared.append(path)
                below.remove(name)
        _prepare(target / folder, {name for name in files if folder + name not in spoiled}, below)
        _copy_files(f"{project.root}/{folder}", f"{target}/{folder}", files)
        folders += ((f"{folder}{name}/", whole or folder + name not in with_source) for name in below)
    return tuple(shared)


def _parents(paths: set[str]) -> set[str]:
    folders: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - folders:
        folders |= paths
    return folders


def can_share(root: Path, path: str) -> bool:
    """For a folder with no source: whether it is large, and no build writes to it."""
    folder = root / path
    if path in (".git/objects", ".git/modules", ".git/lfs"):
        return _is_larger(folder, *_LARGE_IN_GIT)
    is_built_in = any(os.path.exists(folder / marker) for marker in BUILD_MARKERS)
    return (not is_built_in or os.path.exists(folder / "pyvenv.cfg")) and _is_larger(folder, LARGE_FILES, LARGE_BYTES)


def _is_larger(folder: Path, files: int, size: int) -> bool:
    pending = [str(folder)]
    for below in pending:
        with suppress(OSError), os.scandir(below) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    files, size = files - 1, size - entry.stat(follow_symlinks=False).st_size
        if files < 0 or size < 0:
            return True
    return False


def _list(folder: Path) -> tuple[set[str], set[str]]:
    """The names of the files and of the folders."""
    names: tuple[set[str], set[str]] = set(), set()
    with suppress(FileNotFoundError, PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            names[entry.is_dir(follow_symlinks=False)].add(entry.name)
    return names


def _prepare(folder: Path, files: set[str], folders: set[str]) -> None:
    """Make sure that the folder exists, and holds nothing but these."""
    folder.mkdir(exist_ok=True)
    folder.chmod(0o755)
    old_files, old_folders = _list(folder)
    for name in old_files - files:
        (folder / name).unlink()
    for name in old_folders - folders:
        remove_tree(folder / name)


def _copy_files(source: str, target: str, names: set[str]) -> None:
    present = set(os.listdir(target))
    for name in names:
        # What has vanished or cannot be read is of no use to a check in the project itself either.
        with suppress(FileNotFoundError, PermissionError):
            status = os.lstat(source + name)
            if name in present:
                if _looks(os.lstat(target + name)) == _looks(status):
                    continue
                os.unlink(target + name)
            if stat.S_ISLNK(status.st_mode):
                os.symlink(os.readlink(source + name), target + name)
            elif stat.S_ISREG(status.st_mode):
                _copy_file(source + name, target + name, status)


def _copy_file(source: str, target: str, status: os.stat_result) -> None:
    """Linux makes this a reflink where the file system has them."""
    reading = os.open(source, os.O_RDONLY)
    try:
        writing = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            try:
                is_whole = os.copy_file_range(reading, writing, status.st_size + 1) == status.st_size
            except (OSError, AttributeError):  # between two file systems, or on macOS
                is_whole = False
            if not is_whole:
                shutil.copyfile(source, target)
            os.chmod(writing, stat.S_IMODE(status.st_mode))
            os.utime(writing, ns=(status.st_atime_ns, status.st_mtime_ns))
        finally:
            os.close(writing)
    finally:
        os.close(reading)


def _looks(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_mode, status.st_size, status.st_mtime_ns
