"""Gives a layer a `.git` folder of its own, so that nothing done there changes the user's repository."""

import shutil
from pathlib import Path

from cc.base.git import git
from cc.base.git_folders import common_folder, linked_repository
from cc.base.scratch import remove_tree

_NOT_COPIED = {"objects", "worktrees", "modules", "lfs", "logs", "commondir", "gitdir", "locked"}
_COMMON = {"config", "refs", "packed-refs", "reftable", "hooks", "info", "shallow"}
_OWN_WORK_TREE = "\n[core]\n\tbare = false\n\tworktree = ..\n"


def detach_repository(root: Path, layer: Path) -> None:
    """A `.git` folder is in the layer like any other. One that is only linked to must be copied."""
    if linked := linked_repository(root):
        target = layer / ".git"
        if target.is_dir() and not target.is_symlink():
            remove_tree(target)
        target.unlink(missing_ok=True)
        copy_repository(linked[0], target)


def copy_repository(own: Path, target: Path) -> None:
    """All but the objects, which are borrowed."""
    common = common_folder(own)
    (target / "objects/info").mkdir(parents=True)
    (target / "objects/info/alternates").write_bytes(bytes(common / "objects") + b"\n")
    parts = [path for path in common.iterdir() if path.name in _COMMON and own != common]
    _copy_parts([*parts, *(path for path in own.iterdir() if path.name not in _NOT_COPIED)], target)
    for name in ("config", "config.worktree"):
        with (target / name).open("a") as config:
            config.write(_OWN_WORK_TREE)


def move_head(root: Path, own: Path, target: Path, commit: str) -> None:
    """Detach `HEAD` in `target`, which is a copy of the repository `own`, or is to be laid over it."""
    if not target.exists():
        (target / "refs").mkdir(parents=True)
        _copy_parts([own / name for name in ("HEAD", "config", "reftable")], target)
    objects = {"GIT_OBJECT_DIRECTORY": str(common_folder(own) / "objects")}
    options = ("--git-dir", str(target), "--work-tree", str(target.parent), "-c", "core.logAllRefUpdates=false")
    git(root, *options, "update-ref", "--no-deref", "HEAD", commit, env=objects)


def _copy_parts(parts: list[Path], target: Path) -> None:
    for path in parts:
        if path.is_dir():
            shutil.copytree(path, target / path.name, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        elif path.is_file() and path.suffix != ".lock":
            shutil.copy2(path, target / path.name)
