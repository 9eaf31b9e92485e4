"""Where a work tree's repository keeps its parts, when they are not in its own `.git` folder."""

import os
from pathlib import Path

from cc.base.text_files import read_text


def linked_repository(root: Path) -> tuple[Path, Path] | None:
    """In a linked work tree or a submodule, `.git` is a file. Returns its own folder, and the one that all share."""
    if not os.path.isfile(root / ".git"):
        return None
    own = (root / read_text(root / ".git").removeprefix("gitdir:").strip()).resolve()
    common = common_folder(own)
    return (own, common) if is_repository(common) else None


def own_folder(root: Path) -> Path:
    """The one that holds a work tree's `HEAD` and index."""
    linked = linked_repository(root)
    return linked[0] if linked else root / ".git"


def common_folder(own: Path) -> Path:
    return own.parent.parent if own.parent.name == "worktrees" else own


def is_repository(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")


def outside_folders(root: Path) -> list[Path]:
    """The linked repository, and the object stores that a `--shared` clone borrows from."""
    linked = linked_repository(root)
    stores = [(linked[1] if linked else root / ".git") / "objects"]
    for store in stores:
        if os.path.isfile(alternates := store / "info/alternates"):
            named = ((store / line).resolve() for line in read_text(alternates).splitlines())
            stores += (path for path in named if path not in stores and path.name == "objects" and path.is_dir())
    return [linked[1], *stores[1:]] if linked else stores[1:]
