"""Puts git's own checkout of a commit into a layer, with its `HEAD`, index and submodules. Untracked files stay."""

import os
import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from cc.base.git import GitError, git, git_paths, git_write_files, try_git
from cc.base.git_folders import common_folder, is_repository, linked_repository, own_folder
from cc.base.scratch import remove_tree
from cc.core.errors import Error
from cc.workspace.disk import is_direct
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.repository import copy_repository, move_head
from cc.workspace.trial.trial import Trial

_SUBMODULE = "160000"  # its mode in a tree or an index


class Unfaithful(Error):
    """The state cannot be made as it really was, so a run on it would tell nothing."""


class Checkouts:
    """git reads the user's repositories, with their settings and filters, but writes only to a scratch folder."""

    def __init__(self, trial: Trial) -> None:
        # For each commit that was checked out: its submodules that this clone has never had, and their commits.
        self.absent: dict[str, dict[str, str]] = {}
        self._root = trial.root
        self._cwd = trial.cwd
        self._scratch = trial.scratch

    def put(self, commit: str, layer: Layer) -> None:
        """Every file is written anew, so it is newer than whatever the user has built. Raises `Unfaithful`."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        try:
            absent: dict[str, str] = {}
            self._check_out(own_folder(self._root), commit, folder, "", absent)
            self.absent[commit] = absent
            written = set(_paths_below(folder))
            self._check_fit(written, folder, layer)
            layer.remove(self._tracked - written, self._cwd)
            layer.move_in(folder)
        except GitError as error:
            layer.check_space()
            raise Unfaithful(str(error)) from None
        finally:
            remove_tree(folder)

    def detach_submodules(self, layer: Layer) -> None:
        """In a copy of the working tree, the link to a submodule's repository leads nowhere, or to the real one."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for prefix in self.work_trees[1:]:
            if linked := linked_repository(self._root / prefix):
                copy_repository(linked[0], folder / prefix / ".git")
        layer.move_in(folder)
        remove_tree(folder)

    @cached_property
    def work_trees(self) -> list[str]:
        """The project and its submodules that are checked out today, each as the start of a path."""
        found = [""]
        for prefix in found:
            inner = (prefix + path for path in self._submodules(own_folder(self._root / prefix)))
            found += (f"{path}/" for path in inner if is_repository(common_folder(own_folder(self._root / path))))
        return found

    def _check_out(self, repository: Path, commit: str, folder: Path, prefix: str, absent: dict[str, str]) -> None:
        tree, own = folder / prefix, folder / prefix / ".git"
        if repository != self._root / prefix / ".git":
            copy_repository(repository, own)
        move_head(self._root, repository, own, commit)
        (own / "index").unlink(missing_ok=True)
        where = ("--git-dir", str(repository), "--work-tree", str(tree))
        git_write_files(self._root, *where, "read-tree", "--reset", "-u", commit, index=own / "index")
        for name, wanted in self._submodules(repository, own / "index").items():
            path = prefix + name
            # A sparse checkout leaves it out, or the user has chosen to do without it.
            if not (folder / path).is_dir() or path in self._empty_submodules:
                continue
            if source := self._repository_with(wanted, path):
                self._check_out(source, wanted, folder, f"{path}/", absent)
            elif f"{path}/" in self.work_trees:
                raise Unfaithful(f"the submodule {path} lacks its commit {wanted[:10]}. Fetch all its history.")
            else:
                absent[path] = wanted

    def _check_fit(self, written: set[str], folder: Path, layer: Layer) -> None:
        for shared in written.intersection(layer.tree.shared):
            if ".git" not in Path(shared).parts:
                raise Unfaithful(f"it has its own {shared}, and today's is too large to copy.")
        cwd = self._cwd.relative_to(self._root)
        if not is_direct(folder, str(cwd)) or any((folder / step).is_file() for step in (cwd, *cwd.parents)):
            raise Unfaithful("the current folder is not a folder there.")

    def _repository_with(self, commit: str, path: str) -> Path | None:
        """A submodule may have been moved or removed since. git keeps its repository all the same."""
        here = [own_folder(self._root / path)] if f"{path}/" in self.work_trees else []
        for repository in dict.fromkeys((*here, *self._kept_repositories)):
            # Without a work tree of our choice, git would insist on the one that was removed.
            where = ("--git-dir", str(repository), "--work-tree", str(self._root))
            if try_git(self._root, *where, "cat-file", "-e", f"{commit}^{{commit}}") is not None:
                return repository
        return None

    @cached_property
    def _kept_repositories(self) -> list[Path]:
        found = [own_folder(self._root / prefix) for prefix in self.work_trees]
        folders = [repository / "modules" for repository in found]
        for folder in folders:
            if is_repository(folder):
                found.append(folder)
                folders.append(folder / "modules")
            elif folder.is_dir():
                folders += folder.iterdir()
        return found

    @cached_property
    def _empty_submodules(self) -> set[str]:
        named = (
            prefix + path for prefix in self.work_trees for path in self._submodules(own_folder(self._root / prefix))
        )
        return {path for path in named if f"{path}/" not in self.work_trees}

    @cached_property
    def _tracked(self) -> set[str]:
        """What belongs to today's commit. A file that is only staged stays, as with git, unless it is a renamed one."""
        paths: set[str] = set()
        for prefix in self.work_trees:
            tree = self._root / prefix
            added = git(tree, "diff-index", "--cached", "-z", "--name-only", "-M", "--diff-filter=A", "HEAD", "--")
            own = set(git_paths(tree, "--with-tree=HEAD")).difference(os.fsdecode(added).split("\0"))
            paths.update(prefix + path for path in (*own, ".git"))
        present = (path for path in paths if os.path.lexists(self._root / path))
        # A submodule's folder goes only once it is empty.
        return {
            path
            for path in present
            if f"{path}/" not in self.work_trees and is_direct(self._root, os.path.dirname(path))
        }

    def _submodules(self, repository: Path, index: Path | None = None) -> dict[str, str]:
        """Their paths and commits."""
        where = ("--git-dir", str(repository), "--work-tree", str(self._root))
        listed = git(
            self._root, *where, "ls-files", "-z", "--stage", env={"GIT_INDEX_FILE": str(index or repository / "index")}
        )
        entries = (entry.partition("\t") for entry in os.fsdecode(listed).split("\0") if entry.startswith(_SUBMODULE))
        return {path: details.split()[1] for details, _, path in entries}


def _paths_below(folder: Path) -> Iterator[str]:
    start = len(str(folder)) + 1
    for parent, folders, files in os.walk(folder):
        yield from (f"{parent}/{name}"[start:] for name in (*folders, *files))
