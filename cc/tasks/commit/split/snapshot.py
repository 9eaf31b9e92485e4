"""Stores the uncommitted changes as a tree of git's, and says which new files are not among them."""

import mimetypes
import os
from pathlib import Path
from typing import NamedTuple

from cc.base.git import commit_named, git, git_path, git_paths
from cc.core.errors import Error
from cc.workspace.dependencies import is_dependency
from cc.workspace.diffs import empty_tree, require_repository, untracked_files
from cc.workspace.kinds import PRODUCT_FOLDERS, is_loose_data, is_test, is_test_data, looks_generated
from cc.workspace.project import Project
from cc.workspace.staging import GitIndex, tree_changes

MAX_NEW_BYTES = 1_000_000
NOT_SOURCE = "not source"
TOO_LARGE = f"larger than {MAX_NEW_BYTES // 1_000_000} MB"
_UNFINISHED = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class Uncommitted(NamedTuple):
    head: str | None  # None before the first commit
    base: str  # the tree of that commit
    tree: str  # the same with all the changes
    not_taken: dict[str, str]  # untracked files, each with the reason

    @property
    def loose_files(self) -> list[str]:
        """Those of them that a fresh clone would lack, and could not make or install."""
        return [path for path, reason in self.not_taken.items() if reason in (NOT_SOURCE, TOO_LARGE)]


def take_uncommitted(project: Project, scratch: Path) -> Uncommitted:
    require_repository(project)
    root = project.root
    _require_nothing_unfinished(root)
    head = commit_named(root, "HEAD")
    base = git(root, "rev-parse", f"{head}^{{tree}}").decode().strip() if head else empty_tree(project)
    index = GitIndex(root, scratch / "index")
    fields = os.fsdecode(git(root, "diff-files", "-z", "--name-status", "--no-renames")).split("\0")[:-1]
    edited = dict(zip(fields[1::2], fields[::2], strict=True))
    index.update({path: None for path, status in edited.items() if status == "D"})
    index.add(path for path, status in edited.items() if status != "D")
    gone = {old.path: old.blob for old, new in tree_changes(root, base, index.tree()) if old and not new}
    reasons = _reasons_to_leave(project, gone)
    index.add(path for path, reason in reasons.items() if not reason)
    return Uncommitted(head, base, index.tree(), {path: reason for path, reason in reasons.items() if reason})


def _require_nothing_unfinished(root: Path) -> None:
    if unmerged := git_paths(root, "--unmerged"):
        path = unmerged[0].partition("\t")[2]
        raise Error(f"{path} still has conflicts. Resolve them, then git add it.")
    for name, operation in _UNFINISHED.items():
        if git_path(root, name).exists():
            raise Error(f"a {operation} is one commit, so it cannot be split. Finish it: git {operation} --continue")


def _reasons_to_leave(project: Project, gone: dict[str, str]) -> dict[str, str]:
    """For each untracked file. `gone` has the blob of each file that the changes delete."""
    tracked = git_paths(project.root)
    folders = {folder for name in {os.path.dirname(path) for path in tracked} for folder in Path(name, "-").parents}
    reasons = {}
    for path in untracked_files(project, []):
        if path in gone:
            reasons[path] = "you have told git to stop tracking it"
        elif not _is_our_output(project.root / path):
            reasons[path] = _reason_to_leave(project, path, folders)
    loose = [path for path, reason in reasons.items() if reason in (NOT_SOURCE, TOO_LARGE)]
    return reasons | dict.fromkeys(_moved(project.root, loose, set(gone.values())), "")


def _moved(root: Path, paths: list[str], gone: set[str]) -> list[str]:
    """The files that have the content of a deleted one. Without them, a move would be committed as a deletion."""
    if not (paths and gone):
        return []
    sizes = git(root, "cat-file", "--batch-check=%(objectsize)", stdin="\n".join(gone).encode()).decode().split()
    alike = (path for path in paths if str(os.lstat(root / path).st_size) in sizes)
    return [path for path in alike if git(root, "hash-object", "--", path).decode().strip() in gone]


def _reason_to_leave(project: Project, path: str, tracked_folders: set[Path]) -> str:
    location = project.root / path
    if path.endswith("/"):
        return "a repository of its own"
    if reason := project.withholds(path):
        return reason
    new_folders = [folder for folder in Path(path).parents[:-1] if folder not in tracked_folders]
    if (
        new_folders
        and is_dependency(project.root, path)
        and not is_dependency(project.root, str(new_folders[-1].parent))
    ):
        return "an installed package"
    if looks_generated(project.root, path) or any(folder.name in PRODUCT_FOLDERS for folder in new_folders):
        return "a log or a build product"
    if location.is_symlink():
        return ""
    if location.stat().st_size > MAX_NEW_BYTES:
        return TOO_LARGE
    if is_test(path) or is_test_data(path) or (mimetypes.guess_type(path)[0] or "").startswith(("image/", "font/")):
        return ""
    return NOT_SOURCE if is_loose_data(path) or b"\0" in location.read_bytes() else ""


def _is_our_output(location: Path) -> bool:
    """The shell makes the file of `> plan.json` before we start."""
    return any(os.path.samestat(os.lstat(location), os.fstat(stream)) for stream in (1, 2))
