"""The secret files among what a command may read besides the project."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from cc.base.secret_files import is_secret_file
from cc.base.text_files import ReadError, read_text
from cc.sandbox.visible import FOLDER_VARIABLES, SYSTEM, SYSTEM_PROGRAMS, listed_paths

# Only root could read these.
_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private")
MAX_SEARCHED = 2000  # entries below one folder of programs, besides its own
_PACKAGES = (".git", "node_modules", "site-packages")


def secrets_outside(root: Path, environment: Mapping[str, str], visible: list[Path], wanted: list[Path]) -> list[Path]:
    """What the user has `wanted` is not hidden. A folder on `PATH` is often a part of some other project."""
    folders = [path for name in ("PATH", *FOLDER_VARIABLES) for path in listed_paths(environment.get(name, ""))]
    folders += (path for path in visible if path.name in ("bin", "src", "conf"))
    shown = (*visible, *map(Path, SYSTEM))
    found = list(map(Path, _SYSTEM_SECRETS))
    for folder in dict.fromkeys(folders):
        if any(map(folder.is_relative_to, shown)) and not folder.resolve().is_relative_to(root):
            found += (file for file in _secret_files(folder) if not any(map(file.is_relative_to, wanted)))
    return list(filter(os.path.exists, dict.fromkeys(found)))


@cache
def _secret_files(top: Path) -> list[Path]:
    found, room = [], MAX_SEARCHED
    folders = [] if top in SYSTEM_PROGRAMS else [str(top)]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                room -= folder != folders[0]
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _PACKAGES:
                        folders.append(entry.path)
                elif is_secret_file(entry.path) and not entry.is_symlink() and not _is_certificate(Path(entry.path)):
                    found.append(Path(entry.path))
        if room < 0:
            break
    return found


def _is_certificate(file: Path) -> bool:
    with suppress(ReadError):
        return file.suffix == ".pem" and "CERTIFICATE" in (text := read_text(file)) and "PRIVATE KEY" not in text
    return False
