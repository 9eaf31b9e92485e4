"""Conflicts as parts of a prompt: which side is which, what each meant to do, and what both started from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from cc.base.git import git_path, try_git
from cc.base.prompts import render_prompt
from cc.base.text_files import ReadError, read_text
from cc.core.errors import ToolError
from cc.core.excerpt import Part, Priority
from cc.core.wording import clip
from cc.knowledge.text_part import text_part
from cc.text.diffs.model import one_line
from cc.workspace.conflicts import MARKER, Conflicts, Unmerged, has_markers
from cc.workspace.guard import Guard
from cc.workspace.history import commit_messages
from cc.workspace.patch.line_diff import line_edits
from cc.workspace.versions import split_lines

_CONTEXT_LINES = 6
_MOST_COMMITS = 6
_MESSAGE_CHARS = 700
_PREPARED_MESSAGES = {"am": "rebase-apply/final-commit", "merge --squash": "SQUASH_MSG"}
# What stands above ======= in each case, and what below.
_SIDES = {
    "MERGE_HEAD": ("the current branch", "the branch that is being merged in"),
    "REBASE_HEAD": (
        "NOT the user's own work, but the branch that it is being rebased onto, with the commits replayed so far",
        "the user's own commit, which is being replayed",
    ),
    "CHERRY_PICK_HEAD": ("the current branch", "the one commit that is being picked, and not the rest of its branch"),
    "REVERT_HEAD": ("the current branch", "the code as it was BEFORE this commit, which is being taken back"),
    "": ("the files as they were", "the stash, patch or squashed branch that is being applied"),
}


def open_conflicts(guard: Guard, conflicts: Conflicts) -> list[Unmerged]:
    """Those that a model can resolve, and that nobody has resolved yet."""
    return [file for file in conflicts.files if not file.left_alone and has_markers(guard.project, file)]


def conflict_parts(guard: Guard, conflicts: Conflicts) -> list[Part]:
    if not (files := open_conflicts(guard, conflicts)):
        return []
    sides = "\n".join(_sides(guard, conflicts, [file.path for file in files]))
    shown = "\n\n".join(block for file in files for block in _blocks(guard, file))
    return [
        text_part(
            f"The unfinished {conflicts.operation or 'merge'}", guard.redactor.redact(sides), Priority.INPUT, 0.3
        ),
        text_part("The conflicts", guard.redactor.redact(shown), Priority.INPUT, 1),
    ]


def _sides(guard: Guard, conflicts: Conflicts, paths: Sequence[str]) -> Iterator[str]:
    root, incoming = guard.project.root, conflicts.incoming
    yield f"In conflict: {', '.join(map(one_line, paths))}"
    if others := [f"{one_line(file.path)} ({file.left_alone})" for file in conflicts.files if file.left_alone]:
        yield f"Also in conflict, but left to the user: {', '.join(others)}"

    def messages(commits: str) -> list[str]:
        # A file that was renamed had another name in the commits.
        return commit_messages(root, commits, paths, most=_MOST_COMMITS) or commit_messages(root, commits, most=3)

    ours, theirs = messages(f"{incoming}..HEAD" if incoming else "HEAD"), []
    if incoming:
        theirs = messages("HEAD..MERGE_HEAD" if incoming == "MERGE_HEAD" else f"{incoming}^!")
    elif prepared := _PREPARED_MESSAGES.get(conflicts.operation):
        with suppress(ReadError):
            theirs = [read_text(git_path(root, prepared)).strip()]
    for place, what, name, found in zip(
        ("<<<<<<< to =======", "======= to >>>>>>>"), _SIDES[incoming], ("HEAD", incoming), (ours, theirs), strict=True
    ):
        branch = name and try_git(root, "name-rev", "--name-only", "--no-undefined", "--refs=refs/heads/*", name)
        yield f"\nFrom {place} is {what}{f' ({branch})' if branch else ''}."
        if found:
            yield "Its commits, the latest first:"
            yield from (f"* {clip(guard.redactor.redact(message), _MESSAGE_CHARS)}" for message in found)


def _blocks(guard: Guard, file: Unmerged) -> Iterator[str]:
    """Each conflict as it stands in the file, so that an edit can quote it, and then its base."""
    try:
        base = split_lines(guard.read_version(file.path, file.base)) if file.base else None
        lines = split_lines(guard.read(file.path))
    except (ToolError, ReadError) as error:
        yield f"=== {one_line(file.path)} is not shown: {error}"
        return
    regions = list(_regions(lines))
    for at, (start, middle, end) in enumerate(regions):
        first = max(start - _CONTEXT_LINES, regions[at - 1][2] if at else 0)
        last = min(end + _CONTEXT_LINES, regions[at + 1][0] if at + 1 < len(regions) else len(lines))
        block = [f"=== {one_line(file.path)}, lines {first + 1} to {last}", *lines[first:last]]
        if base is not None and not lines[middle].startswith("|"):  # With diff3, the markers hold the base.
            earlier = _in_base(base, lines, regions, at)
            block += (render_prompt("conflict_base" if earlier else "conflict_no_base"), *earlier)
        yield "\n".join(block)


def _regions(lines: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """For each conflict: its first marker, the marker that ends the upper side, and the line after it all."""
    start = middle = size = 0
    for at, line in enumerate(lines):
        if not MARKER.fullmatch(line):
            continue
        length = len(line.partition(" ")[0])
        if line.startswith("<"):
            start, middle, size = at, 0, length
        elif length == size and line.startswith(">"):
            yield start, middle or at, at + 1
            size = 0
        elif length == size and not middle:
            middle = at


def _in_base(base: list[str], lines: list[str], regions: Sequence[tuple[int, int, int]], which: int) -> list[str]:
    """The file with only its upper sides is compared with the base, to find where the conflict lies in that."""
    upper: list[str] = []
    done = low = high = 0
    for at, (start, middle, end) in enumerate(regions):
        upper += lines[done:start]
        if at == which:
            low, high = len(upper), len(upper) + middle - start - 1
        upper += lines[start + 1 : middle]
        done = end
    upper += lines[done:]
    first, last = low, high
    for start, end, replacement in line_edits([line.encode() for line in upper], [line.encode() for line in base]):
        growth = len(replacement) - (end - start)
        if end < low or (end == low and start < low and low < high):
            first, last = first + growth, last + growth
        elif start < high or (start == high and (end == high or low == high)):
            first -= max(0, low - start)
            last += growth + max(0, end - high)
    return base[first:last]
