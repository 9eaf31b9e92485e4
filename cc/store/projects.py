"""Knows a project's folder again after it has moved, and tells it from a copy and from a new folder in its place.

Nothing is written into the project, since a copy would take that along. A folder is known by its inode and the
time of its making, which a rename keeps and a copy does not.
"""

import hashlib
import os
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cc.base.files import locked
from cc.base.folders import data_dir
from cc.base.json_file import JsonFile

VERSION = 1
_MAX_STAMPS = 10
_STATX_BYTES, _STATX_BTIME, _BTIME_OFFSET = 256, 0x800, 80


class _Folder(NamedTuple):
    path: str
    device: int
    inode: int
    born: int | None  # in nanoseconds, if the file system tells
    stamps: list[str]  # some of its entries, each with the time of its last change


def project_key(root: Path) -> str:
    """What the project's saved patches and its undo journal are stored under."""
    file, key = JsonFile(data_dir() / "projects.json", VERSION), path_key(str(root))
    with suppress(OSError), locked(data_dir()):  # Whoever goes on to store something there will report it.
        known = _read(file)
        here = _describe(str(root))
        place = _find(here, known)
        if place is None:
            here = _settled(here)
            key, place = _new_key(here, known), len(known)
        else:
            key = known[place][0]
        if known[place : place + 1] != [(key, here)]:
            known[place : place + 1] = [(key, here)]
            file.write({"folders": [{"key": key, **folder._asdict()} for key, folder in known]})
    return key


def path_key(path: str) -> str:
    """The key of the first project at a path. What was stored by path alone belongs to that one."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:24]


def _read(file: JsonFile) -> list[tuple[str, _Folder]]:
    if not file.path.exists():
        return []
    return file.read(lambda stored: [(fields.pop("key"), _Folder(**fields)) for fields in stored["folders"]])


def _find(here: _Folder, known: list[tuple[str, _Folder]]) -> int | None:
    """The numbers of devices may change at a restart, and on some file systems those of inodes do too."""
    peers = [(place, folder) for place, (_, folder) in enumerate(known) if folder.born == here.born]
    for place, folder in peers:
        if folder.inode == here.inode and (here.born or folder.device == here.device):
            return place
    return next((place for place, folder in peers if folder.path == here.path), None)


def _new_key(here: _Folder, known: list[tuple[str, _Folder]]) -> str:
    """A move to another disk is a copy that keeps the files' times, and whose original is gone."""
    for key, folder in reversed(known):
        is_like = folder.device != here.device and set(folder.stamps) & set(here.stamps)
        if is_like and not any(_is_there(other) for other_key, other in known if other_key == key):
            return key
    is_taken = any(key == path_key(here.path) for key, _ in known)
    return path_key(f"{here.path}\0{here.inode}\0{here.born}" if is_taken else here.path)


def _is_there(folder: _Folder) -> bool:
    return os.path.isdir(folder.path) and _birth_time(folder.path) == folder.born


def _settled(folder: _Folder) -> _Folder:
    """In a container, a folder of the image is made anew at its first change. This one changes nothing."""
    with suppress(OSError):
        os.chown(folder.path, -1, -1)
    return _describe(folder.path)


def _describe(path: str) -> _Folder:
    status, times = os.stat(path), []
    for entry in list(os.scandir(path)):
        with suppress(OSError):
            times.append((entry.stat(follow_symlinks=False).st_mtime_ns, entry.name))
    stamps = [f"{time} {name}" for time, name in sorted(times)[:_MAX_STAMPS]]
    return _Folder(path, status.st_dev, status.st_ino, _birth_time(path), stamps)


def _birth_time(path: str) -> int | None:
    if sys.platform != "linux":
        return int(getattr(os.stat(path), "st_birthtime", 0) * 1e9) or None
    import ctypes  # Python has no call for statx.

    statx, answer = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_BYTES)
    if not statx or statx(0, os.fsencode(path), 0, _STATX_BTIME, answer):
        return None
    if not struct.unpack_from("I", answer)[0] & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 1_000_000_000 + nanoseconds) or None
