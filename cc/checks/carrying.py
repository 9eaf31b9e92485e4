"""Takes a change, such as a new test, back to an older version of its file. A run then shows whether it fits."""

from cc.core.changes import Change, Content
from cc.workspace.patch.line_diff import LineEdit, line_edits, lines_of, with_edits
from cc.workspace.trial.checkout import Unfaithful


def carried_back(change: Change, old: Content | None, *, may_replace: bool) -> Content | None:
    """If its lines have no place in the old file, all of the new one is taken, or `Unfaithful` is raised."""
    if old in (change.before, change.after):
        return change.after
    if old and change.before and change.after:
        base, lines = lines_of(change.before), lines_of(old)
        differences = line_edits(base, lines)
        moved = [_moved(edit, differences) for edit in line_edits(base, lines_of(change.after))]
        if all(moved):
            merged = with_edits(lines, [edit for edit in moved if edit])
            ended = [line if line.endswith(b"\n") else line + b"\n" for line in merged[:-1]]
            return Content(b"".join(ended + merged[-1:]), change.after.executable)
    if may_replace:
        return change.after
    raise Unfaithful(f"today's changes to {change.path} do not fit it.")


def _moved(edit: LineEdit, differences: list[LineEdit]) -> LineEdit | None:
    """New lines go after whatever took the place of their neighbours. Lines to be replaced must still be there."""
    shift = 0
    for start, end, lines in differences:
        is_inside = start < edit.end and edit.start < end
        if is_inside and edit.start < edit.end:
            return None
        if is_inside:
            place = start + shift + len(lines)
            return LineEdit(place, place, edit.lines)
        if end <= edit.start:
            shift += len(lines) - (end - start)
    return LineEdit(edit.start + shift, edit.end + shift, edit.lines)
