"""Numbers the uncommitted changes as hunks, and makes the tree that holds any choice of them."""

import hashlib
import io
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from cc.base.git import git
from cc.core.errors import Error, ToolError
from cc.tasks.commit.split.cuts import Cut, finer, runs_of_changes
from cc.tasks.commit.split.snapshot import Uncommitted
from cc.text.diffs.model import FileDiff, Line
from cc.workspace.diffs import change_between
from cc.workspace.guard import MAX_BYTES, Guard
from cc.workspace.staging import GitFile, GitIndex, TreeChange, store_blob, tree_changes
from cc.workspace.versions import read_blobs

MAX_FILES = 500
MAX_HUNKS = 500  # Beyond this, the files with the most hunks are each taken as one.
_REGULAR = ("100644", "100755")


class ChangedFile(NamedTuple):
    change: TreeChange
    diff: FileDiff
    lines: Sequence[Line] = ()  # redacted; empty where they are not to be shown
    old: Sequence[bytes] = ()  # the lines of both versions, only if the file can be divided
    new: Sequence[bytes] = ()


class FilePiece(NamedTuple):
    file: ChangedFile
    kind: Literal["file", "rename", "mode", "lines"]  # "file" is all that the other pieces leave
    cut: Cut | None = None

    @property
    def path(self) -> str:
        return self.file.change.path

    @property
    def size(self) -> tuple[int, int]:
        """The numbers of added and removed lines."""
        if self.cut:
            return len(self.cut.added), len(self.cut.removed)
        return (self.file.diff.added, self.file.diff.removed) if self.kind == "file" else (0, 0)

    @property
    def fingerprint(self) -> str:
        """It stays the same when other hunks are committed, or lines move."""
        file, new = self.file, self.file.change.new
        content: object = new and new.blob if self.kind == "file" else ""
        if self.cut:
            content = file.old[self.cut.old], file.new[max(0, self.cut.new_start - 1) : self.cut.new.stop]
        return hashlib.sha256(ascii((self.path, self.kind, content)).encode()).hexdigest()[:16]


class Hunks:
    """A hunk is one piece, except where a file and a folder trade places. Those pieces only work together."""

    def __init__(self, guard: Guard, uncommitted: Uncommitted, scratch: Path) -> None:
        self.uncommitted = uncommitted
        self._root = guard.project.root
        self._index = GitIndex(self._root, scratch / "index")
        self._trees: dict[frozenset[int], str] = {}
        self.files = _changed_files(guard, uncommitted)
        self.by_number = _numbered(_pieces(self.files), _trading_places(self.files))

    def tree(self, numbers: Iterable[int]) -> str:
        """The last commit's tree with these hunks."""
        chosen = frozenset(numbers)
        if chosen not in self._trees:
            by_path = defaultdict[str, list[FilePiece]](list)
            for number in sorted(chosen):
                for piece in self.by_number[number]:
                    by_path[piece.path].append(piece)
            updates: dict[str, GitFile | None] = {}
            for pieces in by_path.values():
                if old := pieces[0].file.change.old:
                    updates[old.path] = None
                if new := self._version(pieces):
                    updates[new.path] = new
            self._index.reset(self.uncommitted.base)
            self._index.update(updates)
            self._trees[chosen] = self._index.tree()
        return self._trees[chosen]

    def _version(self, pieces: Sequence[FilePiece]) -> GitFile | None:
        file, kinds = pieces[0].file, {piece.kind for piece in pieces}
        old, new = file.change
        if not (old and new):
            return new
        blob = new.blob if "file" in kinds else old.blob
        if "lines" in kinds:
            lines = list(file.old)
            for cut in reversed([piece.cut for piece in pieces if piece.cut]):
                lines[cut.old] = file.new[cut.new]
            blob = store_blob(self._root, b"".join(lines))
        has_new_mode = "mode" in kinds or ("file" in kinds and not _is_regular(file.change))
        return GitFile(new.path if "rename" in kinds else old.path, new.mode if has_new_mode else old.mode, blob)


def _changed_files(guard: Guard, uncommitted: Uncommitted) -> list[ChangedFile]:
    project = guard.project
    changes = tree_changes(project.root, uncommitted.base, uncommitted.tree, renames=True)
    if len(changes) > MAX_FILES:
        raise Error(f"{len(changes):,} files have changed, and a split takes up to {MAX_FILES}. Commit some first.")
    diffs = {file.path: file for file in change_between(project, uncommitted.base, uncommitted.tree).files}
    shown = [diff for diff in diffs.values() if diff.hunks and not (diff.withheld or diff.noise)]
    safe_change, lines = guard.changes(shown), {}
    for diff in shown:
        with suppress(ToolError):  # It is too large to redact, and so is only named.
            lines[diff.path] = safe_change(diff).lines
    filtered = _filtered(project.root, list(lines))
    divisible = [change for change in changes if change.path in lines.keys() - filtered and _is_regular(change)]
    blobs = read_blobs(project, [file.blob for change in divisible for file in change if file], MAX_BYTES)
    files = []
    for change in changes:
        file = ChangedFile(change, diffs.get(change.path) or FileDiff(change.path), lines.get(change.path, ()))
        if change in divisible and change.old and change.new:
            old, new = blobs.get(change.old.blob), blobs.get(change.new.blob)
            if old and new:
                file = file._replace(old=io.BytesIO(old).readlines(), new=io.BytesIO(new).readlines())
        files.append(file)
    return files


def _filtered(root: Path, paths: Sequence[str]) -> set[str]:
    """What git stores for such a file, like a pointer of git-lfs, makes sense only as a whole."""
    answer = git(root, "check-attr", "--stdin", "-z", "filter", stdin=b"\0".join(map(os.fsencode, paths))).split(b"\0")
    pairs = zip(answer[::3], answer[2::3], strict=False)
    return {os.fsdecode(path) for path, value in pairs if value not in (b"unspecified", b"unset")}


def _is_regular(change: TreeChange) -> bool:
    return all(file and file.mode in _REGULAR for file in change)


def _pieces(files: Sequence[ChangedFile]) -> list[FilePiece]:
    cuts = {file.change.path: _cuts(file) for file in files}
    while sum(map(len, cuts.values())) > MAX_HUNKS:
        cuts[max(cuts, key=lambda path: len(cuts[path]))] = []
    pieces = []
    for file in files:
        old, new = file.change
        if old and new and old.path != new.path:
            pieces.append(FilePiece(file, "rename"))
        if old and new and old.mode != new.mode and _is_regular(file.change):
            pieces.append(FilePiece(file, "mode"))
        if own := cuts[file.change.path]:
            pieces += (FilePiece(file, "lines", cut) for cut in own)
        elif not (old and new) or old.blob != new.blob or (old.mode != new.mode and not _is_regular(file.change)):
            pieces.append(FilePiece(file, "file"))
    return pieces


def _cuts(file: ChangedFile) -> list[Cut]:
    if not file.old:
        return []
    cuts = []
    for run in runs_of_changes(file.lines):
        # Nothing can follow a last line that has no end, or come before it in another order.
        if all(line.endswith(b"\n") for line in file.old[run.old]):
            cuts += finer(run)
        else:
            cuts.append(run)
    return cuts


def _trading_places(files: Sequence[ChangedFile]) -> set[str]:
    """The changes in which a file gives way to a folder of its name, or the other way round."""
    owners = {version.path: file.change.path for file in files for version in file.change if version}
    bound = set()
    for path, owner in owners.items():
        for folder in map(str, Path(path).parents):
            if folder in owners:
                bound |= {owner, owners[folder]}
    return bound


def _numbered(pieces: Sequence[FilePiece], bound: set[str]) -> dict[int, list[FilePiece]]:
    groups: list[list[FilePiece]] = []
    together: list[FilePiece] = []
    for piece in pieces:
        if piece.path not in bound:
            groups.append([piece])
            continue
        if not together:
            groups.append(together)
        together.append(piece)
    return dict(enumerate(groups, 1))
