"""A writable stand-in for a cache, where no overlay can be mounted: new folders, with links to the real files."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from cc.base.scratch import remove_path

MAX_ENTRIES = 100_000
_OPENED_TO_WRITE = r"^\.|lock$"  # marks and locks, which a tool makes if they are missing
_FROZEN = "archive-v*"  # uv's unpacked packages, which are many and never change


def mirror_cache(real: Path, target: Path) -> None:
    """`target` may be an earlier mirror. What commands have written there is removed."""
    if target.is_symlink() or not target.is_dir():
        target.unlink(missing_ok=True)
        target.mkdir(parents=True)
    pending, room = [(str(real), str(target))], MAX_ENTRIES
    for source, folder in pending:
        wanted = _entries(source)
        room -= len(wanted)
        own = set()  # Deeper folders are only linked to, and so cannot be written.
        if room > 0 and not fnmatch(os.path.basename(source), _FROZEN):
            own = {name for name, entry in wanted.items() if entry.is_dir(follow_symlinks=False)}
        with suppress(OSError):  # A cache only saves time.
            for name in wanted.keys() - _keep_untouched(folder, set(wanted), own):
                if name in own:
                    os.mkdir(f"{folder}/{name}")
                elif not re.search(_OPENED_TO_WRITE, name):
                    os.symlink(wanted[name].path, f"{folder}/{name}")
            pending += ((f"{source}/{name}", f"{folder}/{name}") for name in own)


def _keep_untouched(folder: str, wanted: set[str], own: set[str]) -> set[str]:
    """Removes all else, and returns the names that stay."""
    kept = set()
    for name, entry in _entries(folder).items():
        is_our_folder = name in own and entry.is_dir(follow_symlinks=False)
        is_our_link = name in wanted and name not in own and entry.is_symlink()
        if is_our_folder or is_our_link:
            kept.add(name)
        else:
            remove_path(Path(entry.path))
    return kept


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return {entry.name: entry for entry in entries}
    return {}
