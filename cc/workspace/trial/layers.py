"""Two writable stand-ins for the project: an overlay, which is ready at once, and a copy, which works anywhere."""

import errno
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cc.base.scratch import remove_path, remove_tree
from cc.core.changes import Content
from cc.core.errors import Stopped
from cc.core.sandbox import Job, Tree
from cc.workspace.disk import is_direct, lstat, read_content, write_new

Snapshot = dict[str, tuple[int, int, int]]  # enough of each file's status to tell that it was written

_SPARE_BYTES = 64 << 10
_GIT_HEADS = (".git/HEAD", ".git/packed-refs", ".git/reftable/tables.list")
_OPAQUE = "user.overlay.opaque"


class Layer:
    """A copy. A command may have put anything into it, so no link in it is ever followed."""

    def __init__(self, root: Path, tree: Tree) -> None:
        self.root = root
        self.tree = tree
        self.folder = tree.folder
        self._made = tree.folder.stat().st_ctime_ns
        self._masked: set[str] = set()

    def close(self) -> None:
        for folder in filter(None, (self.folder, self.tree.work, self.tree.surroundings, self.tree.caches)):
            remove_tree(folder)
        self.drop_state()

    def drop_state(self) -> None:
        if self.tree.state:
            remove_tree(self.tree.state)

    def place(self, job: Job) -> Job:
        """The job, set to run here. Nothing is mounted where a command may have left a link."""
        shared = tuple(folder for folder in self.tree.shared if is_direct(self.folder, str(Path(folder).parent)))
        in_shared = tuple(f"{folder}/" for folder in shared)
        hidden = tuple(path for path in job.hidden if self.has(path) or path.startswith(in_shared))
        return job._replace(tree=self.tree._replace(shared=shared), hidden=hidden)

    def is_stale(self, relative: str) -> bool:
        """Whether the project's own file has changed since the layer was made."""
        status = lstat(self.root / relative)
        return status is not None and status.st_ctime_ns > self._made

    def source(self, relative: str) -> Path | None:
        """The folder that holds what a command finds at this path, or None if it has been removed."""
        return self.folder

    def read(self, relative: str) -> Content | None:
        source = self.source(relative)
        return read_content(source, relative) if source else None

    def has(self, relative: str) -> bool:
        source = self.source(relative)
        return source is not None and is_direct(source, relative) and os.path.exists(source / relative)

    def write(self, relative: str, content: Content | None) -> None:
        try:
            for parent in reversed(Path(relative).parents[:-1]):
                self._make_folder(parent)
            path = self.folder / relative
            replaced = next(filter(_is_file, (lstat(path), lstat(self.root / relative))), None)
            remove_path(path)
            if content:
                write_new(path, content, replaced)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise self._full(f"{relative} cannot be written to") from None
            raise

    def write_all(self, files: Mapping[str, Content | None], cwd: Path) -> None:
        """The removals come first, since a file may take the place of a folder."""
        self.remove([path for path, content in files.items() if not content and self.has(path)], cwd)
        for path, content in files.items():
            if content:
                self.write(path, content)

    def put(self, relative: str, source: Path | None) -> None:
        """Like `write`, for a file of any size or a link."""
        self.write(relative, None)
        if source:
            remove_path(self.folder / relative)
            shutil.copy2(source, self.folder / relative, follow_symlinks=False)

    def move_in(self, source: Path, relative: Path = Path()) -> None:
        """Lay all that is in a folder over the project's files. It is on the same file system, and is used up."""
        for entry in list(os.scandir(source / relative)):
            path = relative / entry.name
            if entry.is_dir(follow_symlinks=False):
                self._make_folder(path)
                self.move_in(source, path)
            else:
                remove_path(self.folder / path)
                os.rename(entry.path, self.folder / path)

    def remove(self, paths: Iterable[str], cwd: Path) -> None:
        """Like git, it removes the folders that this leaves empty, but for the current one. Bytecode does not count."""
        parents: set[Path] = set()
        for path in paths:
            self.write(path, None)
            parents.update(Path(path).parents[:-1])
        for folder in sorted(parents, reverse=True):
            if self._names(folder) <= {"__pycache__"} and not cwd.is_relative_to(self.root / folder):
                self.write(str(folder), None)

    def mask(self, hidden: Iterable[str], mask: bytes) -> None:
        """Where no mount can cover these files, they are replaced. Any that were so before come back."""
        shared = tuple(f"{folder}/" for folder in self.tree.shared)
        wanted = {path for path in hidden if not path.startswith(shared) and self.has(path)}
        for path in self._masked - wanted:
            self.put(path, self.root / path if os.path.isfile(self.root / path) else None)
        for path in wanted:
            self.write(path, Content(mask))
        self._masked = wanted

    def git_state(self) -> Snapshot:
        """Changes with each commit, branch, tag or stash."""
        if not is_direct(self.folder, ".git/refs"):
            return {}
        found = [*_walk(self.folder, ".git/refs/"), *((name, lstat(self.folder / name)) for name in _GIT_HEADS)]
        return {
            path: (status.st_ino, status.st_mtime_ns, status.st_size)
            for path, status in found
            if status and _is_file(status)
        }

    def check_space(self) -> None:
        """After a command: on a full disk, what it wrote may be cut short, whatever its exit status."""
        inodes = os.statvfs(self.folder)
        if shutil.disk_usage(self.folder).free < _SPARE_BYTES or (inodes.f_files and not inodes.f_favail):
            raise self._full("a command ran out of")

    def snapshot(self) -> Snapshot:
        return {
            path: (status.st_ctime_ns, status.st_mtime_ns, status.st_size)
            for path, status in _walk(self.folder, skip=self.tree.shared)
            if not stat.S_ISDIR(status.st_mode)
        }

    def touched(self, earlier: Snapshot) -> set[str]:
        """The files that have been written, made or removed since."""
        return {path for path, _ in self.snapshot().items() ^ earlier.items()}

    def _full(self, what: str) -> Stopped:
        """It ends the job. A model that went on would leave half a patch."""
        place = (self.tree.surroundings or self.folder).parent.parent
        return Stopped(f"{what} the scratch space in {place}: it is full. Free some, or set TMPDIR.")

    def _names(self, folder: Path) -> set[str]:
        """What a command finds in one of the layer's own folders."""
        shared = (path.name for path in map(Path, self.tree.shared) if path.parent == folder)
        return {*os.listdir(self.folder / folder), *shared}

    def _make_folder(self, relative: Path) -> None:
        status = lstat(self.folder / relative)
        if status is None or not stat.S_ISDIR(status.st_mode):
            remove_path(self.folder / relative)
            (self.folder / relative).mkdir()


class Overlay(Layer):
    """The upper folder of an overlay file system, changed only while it is not mounted.

    A character device there marks a removed file or folder. An opaque folder hides the project's one of that name.
    """

    def source(self, relative: str) -> Path | None:
        hidden = False
        for step in (*reversed(Path(relative).parents[:-1]), Path(relative)):
            status = lstat(self.folder / step)
            if status is None:
                return None if hidden else self.root
            if not stat.S_ISDIR(status.st_mode):
                return None if stat.S_ISCHR(status.st_mode) else self.folder
            hidden = hidden or _is_opaque(self.folder / step)
        return self.folder

    def write(self, relative: str, content: Content | None) -> None:
        super().write(relative, content)
        if content is None and os.path.lexists(self.root / relative):
            os.mknod(self.folder / relative, stat.S_IFCHR, 0)

    def snapshot(self) -> Snapshot:
        snapshot: Snapshot = {}
        for path, status in _walk(self.folder):
            is_folder = stat.S_ISDIR(status.st_mode)
            covers = not is_folder or _is_opaque(self.folder / path)
            if hides_folder := covers and os.path.isdir(self.root / path) and is_direct(self.root, path):
                below = (name for name, found in _walk(self.root, f"{path}/") if not stat.S_ISDIR(found.st_mode))
                snapshot.update(dict.fromkeys(below, (0, 0, 0)))
            if _is_file(status) or not (is_folder or hides_folder):
                snapshot[path] = (status.st_ctime_ns, status.st_mtime_ns, status.st_size)
        return snapshot

    def _names(self, folder: Path) -> set[str]:
        is_covered = any(_is_opaque(self.folder / step) for step in (folder, *folder.parents))
        below = [] if is_covered or not os.path.isdir(self.root / folder) else os.listdir(self.root / folder)
        own = {entry.name: entry.stat(follow_symlinks=False) for entry in os.scandir(self.folder / folder)}
        return {name for name in (*below, *own) if name not in own or not stat.S_ISCHR(own[name].st_mode)}

    def _make_folder(self, relative: Path) -> None:
        status = lstat(self.folder / relative)
        super()._make_folder(relative)
        if status and not stat.S_ISDIR(status.st_mode):
            os.setxattr(self.folder / relative, _OPAQUE, b"y")


def _walk(root: Path, start: str = "", skip: tuple[str, ...] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """Each folder comes before what is in it."""
    folders = [start]
    for folder in folders:
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                if (path := folder + entry.name) not in skip and entry.name != ".git":
                    yield path, entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{path}/")


def _is_opaque(folder: Path) -> bool:
    try:
        return os.getxattr(folder, _OPAQUE) == b"y"
    except OSError:
        return False


def _is_file(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISREG(status.st_mode)
