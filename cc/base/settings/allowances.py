"""What the user has allowed the sandbox in one project, when asked. It is kept apart, so no project can change it."""

import os
from pathlib import Path
from typing import Any

from cc.base.files import locked
from cc.base.folders import data_dir
from cc.base.json_file import JsonFile
from cc.core.errors import Error

FORMAT_VERSION = 1
_KINDS = {"sandbox_env": str, "sandbox_paths": str, "sandbox_ports": int}
Allowed = dict[str, tuple[Any, ...]]  # by the setting that each adds to


def allowances_file() -> Path:
    return data_dir() / "allowances.json"


def allowed_in(root: Path) -> Allowed:
    """Allowing nothing is the safe reading of a file that cannot be used."""
    allowed = (_file().try_read(_projects) or {}).get(str(root), {})
    allowed["sandbox_paths"] = tuple(filter(os.path.exists, allowed.get("sandbox_paths", ())))
    return {key: values for key, values in allowed.items() if values}


def allow_in(root: Path, more: Allowed | None) -> None:
    """None takes back all that was allowed there."""
    if not (more or allowances_file().exists()):
        return
    try:
        with locked(data_dir()):
            projects = _file().read(_projects) if allowances_file().exists() else {}
            earlier = projects.pop(str(root), {})
            if more:
                projects[str(root)] = {key: (*earlier.get(key, ()), *more.get(key, ())) for key in _KINDS}
            _file().write({"projects": projects}, indent=1)
    except OSError as error:
        raise Error(f"cannot write {allowances_file()}: {error.strerror}.") from None


def _file() -> JsonFile:
    return JsonFile(allowances_file(), FORMAT_VERSION)


def _projects(stored: dict[str, Any]) -> dict[str, Allowed]:
    return {
        root: {key: tuple(map(kind, allowed[key])) for key, kind in _KINDS.items()}
        for root, allowed in stored["projects"].items()
    }
