"""States of the project other than its working tree. git only reads the repository, through an index of our own."""

import os
import re
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from cc.base.git import git, git_paths
from cc.core.changes import Change, Content
from cc.core.errors import ToolError
from cc.workspace.dependencies import is_dependency
from cc.workspace.disk import is_direct, read_content
from cc.workspace.kinds import looks_generated
from cc.workspace.text_edits import TextFile
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

# How it differs from the working tree: each file's content, or a file to copy, or None where there is no file.
State = Mapping[str, Content | Path | None]

_RAW_DIFF = ("diff", "--raw", "-z", "--no-renames", "--no-relative", "--ignore-submodules=all")
_NOT_BUILT = r"(?:^|/)(?:__pycache__|\.[^/]+)(?:/|$)|\.(?:log|egg-info/)$"


class States:
    def __init__(self, trial: Trial, check: str) -> None:
        self._trial = trial
        self._root = trial.root
        self._check = check

    def of_commit(self, commit: str) -> State:
        """Untracked files stay, as with git bisect."""
        return self._exported(commit, self._differing(commit))

    def uncommitted(self) -> list[Change]:
        """From the last commit to the working tree. A new script that the check names is part of the check."""
        old = self.of_commit("HEAD")
        named = {os.path.normpath(self._trial.cwd / word) for word in re.findall(r"[\w./+-]+", self._check)}
        new = [path for path in self._untracked if path not in self._products and str(self._root / path) not in named]
        return _changes(dict.fromkeys(new) | dict(old), {path: self._root / path for path in (*old, *new)})

    def made_by(self, commit: str) -> list[Change]:
        paths = self._differing(f"{commit}^", commit)
        return _changes(self._exported(f"{commit}^", paths), self._exported(commit, paths))

    def put(self, state: State, layer: Layer) -> None:
        """Every source is newer than what the user has built, so that no such product decides the result."""
        everything = {**dict.fromkeys(self._products), **{path: self._root / path for path in self._rebuilt}, **state}
        for path, source in sorted(everything.items(), key=lambda entry: entry[1] is not None):
            if isinstance(source, Path):
                layer.put(path, source)
                os.utime(layer.folder / path, follow_symlinks=False)
            elif source or os.path.lexists(self._root / path):
                layer.write(path, source)

    @cached_property
    def _untracked(self) -> list[str]:
        paths = git_paths(self._root, "--others", "--exclude-standard")
        return [path for path in paths if not path.endswith("/") and not is_dependency(self._root, path)]

    @cached_property
    def _products(self) -> set[str]:
        """Those that git does not ignore."""
        return {path for path in self._untracked if looks_generated(self._root, path) or _is_program(self._root / path)}

    @cached_property
    def _rebuilt(self) -> list[str]:
        ignored = git_paths(self._root, "--others", "--ignored", "--exclude-standard", "--directory")
        if all(re.search(_NOT_BUILT, path) or is_dependency(self._root, path) for path in ignored):
            return []
        return [
            path for path in git_paths(self._root) if is_direct(self._root, path) and os.path.isfile(self._root / path)
        ]

    def _differing(self, *commits: str) -> list[str]:
        return os.fsdecode(git(self._root, *_RAW_DIFF, *commits, "--")).split("\0")[1::2]

    def _exported(self, commit: str, paths: list[str]) -> dict[str, Path | None]:
        """As a checkout would write them: with their line ends, modes and links."""
        folder = Path(tempfile.mkdtemp(dir=self._trial.scratch))
        own = {"GIT_INDEX_FILE": f"{folder}.index"}
        git(self._root, "-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, env=own)
        present = set(git_paths(self._root, env=own)).intersection(paths)
        names = b"".join(os.fsencode(path) + b"\0" for path in present)
        git(self._root, "checkout-index", "-z", "--stdin", f"--prefix={folder}/", stdin=names, env=own)
        return {path: folder / path if path in present else None for path in paths}


def _changes(before: State, after: State) -> list[Change]:
    """Links and very large files have no hunks, so they are left out."""
    changes = []
    for path in sorted(before):
        try:
            change = Change(path, *(_content(side[path]) for side in (before, after)))
        except ToolError:
            continue
        if change.before != change.after:
            changes.append(change)
    return changes


def _content(source: Content | Path | None) -> Content | None:
    return read_content(source.parent, source.name) if isinstance(source, Path) else source


def _is_program(path: Path) -> bool:
    if path.is_symlink() or not os.access(path, os.X_OK):
        return False
    with path.open("rb") as file:
        return TextFile.decode(file.read(1024)) is None
