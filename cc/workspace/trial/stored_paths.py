"""Environments and build folders record the project's path. In a copy that runs elsewhere, they must name the copy."""

import os
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from cc.sandbox.editable import POINTERS
from cc.sandbox.relocation import with_folder

_MAX_BYTES = 50_000_000
_BINARY_BYTES = 1024
_PYTEST_BYTECODE = "*-pytest-*.pyc"  # Unlike Python, pytest does not correct the path in these. It makes them anew.
# For a folder with the entry on the left: which files below it record a path, by their folder's name and their own.
_RECORDS = {
    "pyvenv.cfg": ("bin/*", "*/.tox-info.json", "*/direct_url.json", *(f"site-packages/{name}" for name in POINTERS)),
    ".modules.yaml": (".bin/*", "node_modules/.modules.yaml", "node_modules/.pnpm-workspace-state*"),
    "CMakeCache.txt": ("*",),
}


def repoint(copy: Path, old: Sequence[Path], new: Path) -> set[str]:
    """Changes links and records that name an `old` folder, and returns their paths.

    A record becomes new by this, so a build tool remakes the programs, which may hold the path too.
    """
    changed = set()
    pending: list[tuple[str, str]] = [("", "")] if old else []
    for folder, kind in pending:
        with suppress(OSError):
            entries = list(os.scandir(copy / folder))
            kind = next((entry.name for entry in entries if entry.name in _RECORDS), kind)
            patterns = _patterns(kind, os.path.basename(folder.rstrip("/")))
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name != ".git":
                        pending.append((f"{folder}{entry.name}/", kind))
                    continue
                if not kind and folder.endswith("__pycache__/") and fnmatchcase(entry.name, _PYTEST_BYTECODE):
                    os.unlink(entry.path)
                    continue
                may_record = entry.is_symlink() or any(fnmatchcase(entry.name, pattern) for pattern in patterns)
                if may_record and _rewrite(entry, old, new):
                    changed.add(folder + entry.name)
    return changed


@cache
def _patterns(kind: str, folder_name: str) -> list[str]:
    pairs = (pattern.rpartition("/") for pattern in _RECORDS.get(kind, ()))
    return [name for folder, _, name in pairs if fnmatchcase(folder_name, folder or "*")]


def _rewrite(entry: os.DirEntry[str], old: Sequence[Path], new: Path) -> bool:
    """The file is replaced, since it may be a hard link to one in the user's cache."""
    before = after = os.readlink(entry.path) if entry.is_symlink() else _text(entry)
    for folder in old:
        for space in (" ", "\\ ", "$ "):  # as it is, for make, and for Ninja
            spelt, wanted = (Path(str(one).replace(" ", space)) for one in (folder, new))
            if str(spelt) in after:
                after = with_folder(after, spelt, wanted)
    if after == before:
        return False
    mode = entry.stat(follow_symlinks=False).st_mode
    os.unlink(entry.path)
    if entry.is_symlink():
        os.symlink(after, entry.path)
    else:
        Path(entry.path).write_bytes(os.fsencode(after))
        os.chmod(entry.path, mode)
    return True


def _text(entry: os.DirEntry[str]) -> str:
    if not entry.is_file() or entry.stat().st_size > _MAX_BYTES:
        return ""
    with open(entry.path, "rb") as file:
        start = file.read(_BINARY_BYTES)
        return "" if b"\0" in start else os.fsdecode(start + file.read())
