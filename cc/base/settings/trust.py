"""Which projects the user has trusted, and for which content."""

import hashlib
from pathlib import Path
from typing import Any

from cc.base.files import locked
from cc.base.folders import data_dir
from cc.base.json_file import DamagedFile, JsonFile

FORMAT_VERSION = 1


def is_trusted(root: Path, content: bytes) -> bool:
    """Whether the user trusted this project while its settings file held exactly `content`."""
    projects = _file().try_read(_projects) or {}  # Trusting nothing is the safe reading of a file that cannot be used.
    return projects.get(str(root)) == _digest(content)


def trust(root: Path, content: bytes) -> None:
    _record(root, _digest(content))


def distrust(root: Path) -> None:
    _record(root, None)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _file() -> JsonFile:
    return JsonFile(data_dir() / "trust.json", FORMAT_VERSION)


def _projects(stored: dict[str, Any]) -> dict[str, str]:
    return dict(stored["projects"])


def _record(root: Path, digest: str | None) -> None:
    """A damaged file is replaced, but not one that a newer cc wrote."""
    with locked(data_dir()):
        try:
            projects = _file().read(_projects)
        except (OSError, DamagedFile):
            projects = {}
        if digest:
            projects[str(root)] = digest
        else:
            projects.pop(str(root), None)
        _file().write({"projects": projects}, indent=1)
