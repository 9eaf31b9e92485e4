"""Puts git's own checkout of a commit into a layer, with its `HEAD`, index and submodules. Untracked files stay."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cc.base.git import GitError, git, git_paths, git_write_files, try_git
from cc.base.git_folders import common_folder, is_repository, linked_repository, own_folder
from cc.base.scratch import remove_tree
from cc.core.errors import Error
from cc.workspace.disk import is_direct
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.repository import copy_repository, move_head
from cc.workspace.trial.trial import Trial

_SUBMODULE = "160000"  # its mode in an index


class Unfaithful(Error):
    """The state cannot be made as it really was, so a run on it would tell nothing."""


class _Entry(NamedTuple):
    path: str
    mode: str
    object_id: str


@dataclass
class _Checkout:
    folder: Path  # It gets the files that the project does not already have as the commit wants them.
    renewed: Set[str] | None
    paths: set[str] = field(default_factory=set)  # all that the commit has
    absent: dict[str, str] = field(default_factory=dict)


class Checkouts:
    """git reads the user's repositories, with their settings and filters, but writes only to a scratch folder."""

    def __init__(self, trial: Trial) -> None:
        # For each commit that was checked out: its submodules that this clone has never had, and their commits.
        self.absent: dict[str, dict[str, str]] = {}
        self._root = trial.root
        self._cwd = trial.cwd
        self._scratch = trial.scratch

    def put(self, commit: str, layer: Layer, renewed: Set[str] | None) -> set[str]:
        """Returns the files that were written: those that differ, and the `renewed` ones, or with None all.

        Raises `Unfaithful`.
        """
        checkout = _Checkout(Path(tempfile.mkdtemp(dir=self._scratch)), renewed)
        try:
            self._check_out(own_folder(self._root), commit, "", checkout)
            self.absent[commit] = checkout.absent
            written = set(_paths_below(checkout.folder))
            self._check_fit(written, checkout.folder, layer)
            layer.remove(self._tracked - checkout.paths - written, self._cwd)
            layer.move_in(checkout.folder)
        except GitError as error:
            layer.check_space()
            raise Unfaithful(str(error)) from None
        finally:
            remove_tree(checkout.folder)
        return written & checkout.paths

    def is_untracked(self, path: str) -> bool:
        """Such a file stays in every commit that has none of its own."""
        return path not in self._tracked and os.path.isfile(self._root / path)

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
            inner = self._submodules(prefix)
            found += (f"{path}/" for path in inner if is_repository(common_folder(own_folder(self._root / path))))
        return found

    def _check_out(self, repository: Path, commit: str, prefix: str, checkout: _Checkout) -> None:
        own = checkout.folder / prefix / ".git"
        if repository != self._root / prefix / ".git":
            copy_repository(repository, own)
        move_head(self._root, repository, own, commit)
        index, where = own / "index", ("--git-dir", str(repository), "--work-tree", str(own.parent))
        index.unlink(missing_ok=True)
        if checkout.renewed is not None and self._can_start_from_today(repository, commit, prefix):
            shutil.copy2(repository / "index", index)
            renewed = (path.removeprefix(prefix) for path in checkout.renewed if path.startswith(prefix))
            names = b"".join(os.fsencode(path) + b"\0" for path in {*self._edited[prefix], *renewed})
            git_write_files(
                self._root, *where, "update-index", "-z", "--force-remove", "--stdin", index=index, stdin=names
            )
        git_write_files(self._root, *where, "read-tree", "-m", "-u", commit, index=index)
        for entry in self._entries(repository, index):
            if entry.mode == _SUBMODULE:
                self._check_out_submodule(prefix + entry.path, entry.object_id, checkout)
            else:
                checkout.paths.add(prefix + entry.path)

    def _check_out_submodule(self, path: str, commit: str, checkout: _Checkout) -> None:
        (checkout.folder / path).mkdir(parents=True, exist_ok=True)
        if path in self._empty_submodules:  # The user has chosen to do without it.
            return
        if source := self._repository_with(commit, path):
            self._check_out(source, commit, f"{path}/", checkout)
        elif f"{path}/" in self.work_trees:
            raise Unfaithful(f"the submodule {path} lacks its commit {commit[:10]}. Fetch all its history.")
        else:
            checkout.absent[path] = commit

    def _can_start_from_today(self, repository: Path, commit: str, prefix: str) -> bool:
        """Under other attributes, a file may come out otherwise though it is stored the same."""
        if prefix not in self.work_trees or repository != own_folder(self._root / prefix):
            return False
        attributes = git(self._root / prefix, "diff-index", commit, "--", ":(glob)**/.gitattributes")
        return not attributes and (repository / "index").exists()

    @cached_property
    def _edited(self) -> dict[str, set[str]]:
        """In each work tree, the files that may not be what its index says."""
        edited = {}
        for prefix in self.work_trees:
            names = os.fsdecode(git(self._root / prefix, "diff-files", "-z", "--name-only")).split("\0")[:-1]
            edited[prefix] = {*names, *overlooked_by_git(self._root / prefix)}
        return edited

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
        named = (path for prefix in self.work_trees for path in self._submodules(prefix))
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

    def _submodules(self, prefix: str) -> list[str]:
        repository = own_folder(self._root / prefix)
        entries = self._entries(repository, repository / "index")
        return [prefix + entry.path for entry in entries if entry.mode == _SUBMODULE]

    def _entries(self, repository: Path, index: Path) -> Iterator[_Entry]:
        """Without those that a sparse checkout leaves out."""
        where = ("--git-dir", str(repository), "--work-tree", str(self._root))
        sparse = ("-c", "sparse.expectFilesOutsideOfPatterns=true")
        listed = git(self._root, *where, *sparse, "ls-files", "-z", "-t", "--stage", env={"GIT_INDEX_FILE": str(index)})
        for line in os.fsdecode(listed).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            tag, mode, object_id, _ = details.split()
            if tag != "S":
                yield _Entry(path, mode, object_id)


def overlooked_by_git(tree: Path) -> set[str]:
    """The files that are marked skip-worktree or assume-unchanged, but for those that a sparse checkout leaves out."""
    marked = (entry for entry in git_paths(tree, "-v") if entry[0] == "S" or entry[0].islower())
    return {entry[2:] for entry in marked if entry[0] == "h" or os.path.lexists(tree / entry[2:])}


def _paths_below(folder: Path) -> Iterator[str]:
    start = len(str(folder)) + 1
    for parent, folders, files in os.walk(folder):
        yield from (f"{parent}/{name}"[start:] for name in (*folders, *files))
