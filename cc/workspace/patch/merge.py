"""Carries changes over to files that have been edited since, by a three-way merge."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from cc.base.text_files import without_mark
from cc.core.changes import Change, ChangeSet, Content
from cc.core.errors import ToolError
from cc.workspace.disk import read_content
from cc.workspace.patch.line_diff import LineEdit, line_edits, lines_of, with_edits


def rebase(root: Path, changes: ChangeSet) -> tuple[ChangeSet, ChangeSet]:
    """The changes as they apply to the files now, less those that are already made, and those that conflict."""
    merged, conflicting = [], []
    for change in changes:
        try:
            result = merge(change, read_content(root, change.path))
        except (ToolError, PermissionError):
            result = None
        if result is None:
            conflicting.append(change)
        elif result.before != result.after:
            merged.append(result)
    return tuple(merged), tuple(conflicting)


def merge(change: Change, current: Content | None) -> Change | None:
    """The same change, made to `current`. None if the two conflict, or if there is any doubt about it."""
    path, base, ours = change
    if current in (base, ours):
        return Change(path, current, ours)
    if base is None or ours is None or current is None:
        return None
    old, versions = lines_of(base), (lines_of(ours), lines_of(current))
    mine, theirs = (set(line_edits(old, version)) for version in versions)
    if _collide(old, mine - theirs, theirs - mine) or _repeat_each_other(old, mine, theirs):
        return None
    edits = sorted(mine | theirs)
    lines = with_edits(old, edits)
    if _mixes_forms(lines, versions) or _changes_blocks(old, edits, (sorted(mine), sorted(theirs))):
        return None
    executable = current.executable if ours.executable == base.executable else ours.executable
    return Change(path, current, Content(b"".join(lines), executable))


def is_partly_made(change: Change, current: Content | None) -> bool:
    """Whether the file has some of the change already, or all of it, so that a merge leaves that out."""
    _, base, ours = change
    if base is None or ours is None or current is None or current in (base, ours):
        return current == ours
    old = lines_of(base)
    has_mode = current.executable == ours.executable != base.executable
    return has_mode or not set(line_edits(old, lines_of(ours))).isdisjoint(line_edits(old, lines_of(current)))


def left_out(changes: ChangeSet, rebased: ChangeSet) -> ChangeSet:
    """Those of the changes that `rebase` has not carried over whole."""
    current = {change.path: change.before for change in rebased}
    return tuple(one for one in changes if one.path not in current or is_partly_made(one, current[one.path]))


def _collide(old: Sequence[bytes], mine: set[LineEdit], theirs: set[LineEdit]) -> bool:
    """Whether two edits overlap or touch. Only those that replace line for line may be neighbours."""
    reaches = sorted((*_reach(old, edit), side, edit) for side, edits in enumerate((mine, theirs)) for edit in edits)
    furthest = [(-1, False), (-1, False)]  # for each side: where its edits end so far, and whether lines shift there
    for start, end, side, edit in reaches:
        shifts = len(edit.lines) != edit.end - edit.start
        other_end, other_shifts = furthest[1 - side]
        if start < other_end or (start == other_end and (shifts or other_shifts)):
            return True
        furthest[side] = max(furthest[side], (end, shifts))
    return False


def _reach(old: Sequence[bytes], edit: LineEdit) -> tuple[int, int]:
    """Among lines that repeat, a diff cannot tell where an insertion or a deletion was made."""
    start, end, lines = edit
    if lines and start < end:
        return start, end
    moved = lines or old[start:end]
    above, below = zip(range(start - 1, -1, -1), cycle(moved[::-1])), zip(range(end, len(old)), cycle(moved))
    return (
        next((at + 1 for at, line in above if old[at] != line), 0),
        next((at for at, line in below if old[at] != line), len(old)),
    )


def _repeat_each_other(old: Sequence[bytes], mine: set[LineEdit], theirs: set[LineEdit]) -> bool:
    """Whether both have added the same lines in different places, or have taken out a line that one has moved."""

    def added(edits: set[LineEdit]) -> set[bytes]:
        return {b"".join(edit.lines).strip() for edit in edits if edit.start == edit.end} - {b""}

    removed = {line for edit in mine & theirs for line in old[edit.start : edit.end] if line.strip()}
    is_moved = any(line in removed for edit in mine ^ theirs for line in edit.lines)
    return is_moved or bool(added(mine - theirs) & added(theirs - mine))


def _mixes_forms(lines: Sequence[bytes], versions: Sequence[Sequence[bytes]]) -> bool:
    """Whether the result has two kinds of line end, or two encodings, though neither side has."""
    if not all(line.endswith(b"\n") for line in lines[:-1]):
        return True
    for form in (_line_end, _encoding):
        merged, *sides = (set(map(form, version)) - {""} for version in (lines, *versions))
        if not any(merged <= side for side in sides):
            return True
    return False


def _line_end(line: bytes) -> str:
    if line.endswith((b"\r\n", b"\r\0\n")):
        return "CRLF"
    return "LF" if line.endswith(b"\n") else ""


def _encoding(line: bytes) -> str:
    if line.isascii():
        return ""
    return "UTF-8" if line.decode(errors="ignore").encode() == line else "other"


def _changes_blocks(old: Sequence[bytes], edits: Sequence[LineEdit], sides: Sequence[Sequence[LineEdit]]) -> bool:
    """Whether a line ends up under other headers than it has on either side."""
    numbers: dict[tuple[int, bytes], int] = {}

    def blocks(edits: Sequence[LineEdit]) -> Iterator[tuple[tuple[int, int, bytes], int]]:
        """Each line with the number of its block. A header is a line above that is indented less."""
        headers = [(-1, 0)]  # their indentation, and the number of the block that each opens
        for place, line in _placed(old, edits):
            text = without_mark(line.replace(b"\0", b"")).rstrip().expandtabs()  # UTF-16 has a NUL beside each space.
            if not text:
                continue
            depth = len(text) - len(text.lstrip())
            while headers[-1][0] >= depth:
                headers.pop()
            block = headers[-1][1]
            yield (*place, line), block
            headers.append((depth, numbers.setdefault((block, text), len(numbers) + 1)))

    known = {entry for side in sides for entry in blocks(side)}
    return not known.issuperset(blocks(edits))


def _placed(old: Sequence[bytes], edits: Sequence[LineEdit]) -> Iterator[tuple[tuple[int, int], bytes]]:
    """The lines after the edits, each with a place that it has in every version which holds it."""
    at = 0
    for start, end, lines in (*edits, (len(old), len(old), ())):
        yield from (((kept, -1), old[kept]) for kept in range(at, start))
        yield from (((start, offset), line) for offset, line in enumerate(lines))
        at = end
