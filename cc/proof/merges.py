"""Judges a patch during an unfinished merge."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cc.core.results import Place
from cc.knowledge.outline import definitions
from cc.proof.tree import PatchedTree
from cc.proof.verdict import Kind, Remark
from cc.workspace.conflicts import Unmerged
from cc.workspace.patch.line_diff import line_edits, with_edits

_IMPORT = re.compile(r"(?:import|from|use|using|#include)\b|.*\brequire\(")


def markers_left(tree: PatchedTree, *, for_user: bool = False) -> Iterator[Remark]:
    """In the files that a model can resolve, or `for_user` in the others."""
    for file in tree.unmerged.values():
        if bool(file.left_alone) == for_user and (line := file.marker_line(tree.whole(file.path))):
            kind = Kind.LEFT_TO_USER if for_user else Kind.CONFLICT
            yield Remark(kind, f"{file.path}:{line} still has conflict markers", place=Place(file.path, line))


def keeps_both_sides(file: Unmerged, before: str, after: str) -> bool:
    """Whether it makes every change of either side, whole, and no other.

    A file with markers cannot be run as it was. Resolved in this way, its tests ask all that either side asked.
    """
    if not file.marker_line(before):
        return False
    base, ours, theirs = map(_statements, file.versions)
    edits = sorted({*line_edits(base, ours), *line_edits(base, theirs)})
    if any(later.start < earlier.end for earlier, later in pairwise(edits)):
        return False  # Both have changed the same line, so one of them must give way.
    resolved = _statements(after.split("\n"))
    if Counter(resolved) != Counter(with_edits(base, edits)):
        return False
    if not all(b"".join(edit.lines) in b"".join(resolved) for edit in edits):
        return False
    # Of two tests with one name, only the later runs.
    ours_named, theirs_named = (_names(file.path, "\n".join(lines)) for lines in file.versions[1:])
    return _names(file.path, after) <= ours_named | theirs_named


def _statements(lines: Sequence[str]) -> list[bytes]:
    """Imports are merged into new lines, and a last item gains a comma."""
    kept = (line.rstrip().rstrip(",") for line in lines if line.strip() and not _IMPORT.match(line.strip()))
    return [f"{line}\n".encode() for line in kept]


def _names(path: str, text: str) -> Counter[tuple[str, ...]]:
    """Of the definitions, each with those around it."""
    names: Counter[tuple[str, ...]] = Counter()
    around: tuple[str, ...] = ()
    for definition in definitions(path, text):
        around = (*around[: definition.depth], definition.name)
        names[around] += 1
    return names
