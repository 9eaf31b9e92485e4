"""The conflicts of an unfinished merge, rebase or the like. No text is redacted here, so none is given out."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cc.base.git import GitError, commit_named, git, git_path, git_paths
from cc.base.text_files import ReadError, decode_text, read_text
from cc.text.diffs.noise import is_lock_file
from cc.workspace.disk import MAX_BYTES
from cc.workspace.project import Project
from cc.workspace.versions import read_blobs, split_lines

MARKER = re.compile(r"(?:<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
LOCK_FILE = "a lock file"
BINARY = "binary"
ONE_SIDED = "deleted or moved on one side"
# What shows that each is under way, and the name of the commit that it brings in. A rebase may hold any of the others.
_OPERATIONS = (
    ("rebase-apply/applying", "am", ""),
    ("rebase-apply", "rebase", "REBASE_HEAD"),
    ("rebase-merge", "rebase", "REBASE_HEAD"),
    ("MERGE_HEAD", "merge", "MERGE_HEAD"),
    ("CHERRY_PICK_HEAD", "cherry-pick", "CHERRY_PICK_HEAD"),
    ("REVERT_HEAD", "revert", "REVERT_HEAD"),
    ("SQUASH_MSG", "merge --squash", ""),
)


class Unmerged(NamedTuple):
    path: str
    base: str  # git's name for each version, or nothing where there is none
    ours: str
    theirs: str
    versions: Sequence[Sequence[str]] = ((), (), ())  # their lines, in the same order
    left_alone: str = ""  # why no model is to resolve it

    def marker_line(self, text: str) -> int:
        """The first one that git has put into this text, or 0. A side may have such lines of its own, as underlines."""
        base, ours, theirs = (Counter(filter(MARKER.fullmatch, lines)) for lines in self.versions)
        lines = split_lines(text)
        extra = Counter(filter(MARKER.fullmatch, lines)) - (ours + theirs - base | ours | theirs)
        numbers = [number for number, line in enumerate(lines, 1) if line in extra]
        return next((number for number in numbers if lines[number - 1].startswith("<")), min(numbers, default=0))


class Conflicts(NamedTuple):
    files: Sequence[Unmerged] = ()
    operation: str = ""  # git's command; nothing after a stash or a patch
    incoming: str = ""  # the name of the commit that it brings in


def read_conflicts(project: Project) -> Conflicts:
    if not project.is_git:
        return Conflicts()
    stages = defaultdict[str, dict[str, str]](dict)
    modes: dict[str, str] = {}
    try:
        for entry in git_paths(project.root, "--unmerged"):
            facts, _, path = entry.partition("\t")
            modes[path], blob, stage = facts.split()
            stages[path][stage] = blob
        operation, incoming = _operation(project)
        files = [Unmerged(path, *(blobs.get(stage, "") for stage in "123")) for path, blobs in stages.items()]
        added = [path for path in _added_with_markers(project, incoming) if path not in stages]
    except GitError:
        return Conflicts()
    files += (Unmerged(path, "", f"HEAD:{path}", f"{incoming}:{path}") for path in added)
    blobs = read_blobs(project, filter(None, (name for file in files for name in file[1:4])), MAX_BYTES)
    read = []
    for file in files:
        texts = [decode_text(blobs.get(name) or b"") for name in (file.base, file.ours, file.theirs)]
        is_binary = any("\0" in text for text in texts) or not modes.get(file.path, "100").startswith("100")
        file = file._replace(versions=[split_lines(text) for text in texts])
        if file.path in stages or has_markers(project, file):
            read.append(file._replace(left_alone=BINARY if is_binary else _reason_to_leave(project, file)))
    return Conflicts(read, operation, incoming)


def has_markers(project: Project, file: Unmerged) -> bool:
    """In a trial, as its edits have left the file."""
    with suppress(ReadError):
        return bool(file.marker_line(read_text(project.location(file.path), max_bytes=MAX_BYTES, keep_cr=True)))
    return False


def _reason_to_leave(project: Project, file: Unmerged) -> str:
    if not (file.ours and file.theirs):
        return ONE_SIDED
    if is_lock_file(file.path):
        return LOCK_FILE
    # git writes no markers into a file that its attributes call binary, and leaves our version there.
    attribute = git(project.root, "check-attr", "-z", "merge", "--", file.path).split(b"\0")[2]
    return BINARY if attribute in (b"unset", b"binary") else project.withholds(file.path)


def _operation(project: Project) -> tuple[str, str]:
    folder = git_path(project.root, "MERGE_HEAD").parent
    found = [(operation, head) for sign, operation, head in _OPERATIONS if (folder / sign).exists()]
    heads = (head for _, head in reversed(found) if head and commit_named(project.root, head))
    return (found[0][0], next(heads, "")) if found else ("", "")


def _added_with_markers(project: Project, incoming: str) -> list[str]:
    """After a hasty `git add`, git no longer knows of the conflict."""
    if not incoming:
        return []
    names = git(project.root, "diff-index", "--cached", "--name-only", "-z", "-G^<{7} HEAD", "HEAD", "--")
    return os.fsdecode(names).split("\0")[:-1]
