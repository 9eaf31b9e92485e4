"""Judges a patch during an unfinished merge."""

import re
from collections.abc import Iterator, Sequence

from cc.core.results import Place
from cc.proof.tree import PatchedTree
from cc.proof.verdict import Kind, Remark
from cc.workspace.conflicts import MARKER, Unmerged

_IMPORT = re.compile(r"(?:import|from|use|using|#include)\b|.*\brequire\(")


def markers_left(tree: PatchedTree, *, for_user: bool = False) -> Iterator[Remark]:
    """In the files that a model can resolve, or `for_user` in the others."""
    for file in tree.unmerged.values():
        if bool(file.left_alone) == for_user and (line := file.marker_line(tree.whole(file.path))):
            kind = Kind.LEFT_TO_USER if for_user else Kind.CONFLICT
            yield Remark(kind, f"{file.path}:{line} still has conflict markers", place=Place(file.path, line))


def keeps_both_sides(file: Unmerged, before: str, after: str) -> bool:
    """Whether it only chooses among the lines of a conflict, and loses none that both sides have or either has added.

    A file with markers cannot be run as it was. Resolved in this way, its tests ask all that either side asked.
    """
    if not file.marker_line(before):
        return False
    base, ours, theirs = map(_statements, file.versions)
    old, new = _statements(before.split("\n")), _statements(after.split("\n"))
    wanted = ((ours | theirs) - base) | (ours & theirs) | (old - ours - theirs - base)
    return wanted & old <= new <= old


def _statements(lines: Sequence[str]) -> set[str]:
    """Imports are merged into new lines, and a last item gains a comma."""
    kept = (line.strip() for line in lines if not MARKER.fullmatch(line))
    return {line.rstrip(",") for line in kept if line and not _IMPORT.match(line)}
