"""What has changed lately: the uncommitted work, the latest commits, and the branch."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from cc.base.git import GitError, git_paths, try_git
from cc.core.errors import Error, ToolError
from cc.knowledge.outline import can_outline
from cc.knowledge.suspects.clues import Clue
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import Symbol
from cc.text.diffs.model import FileDiff
from cc.text.diffs.noise import noise_kind
from cc.workspace.diffs import changed_lines
from cc.workspace.guard import Guard
from cc.workspace.project import Project

UNCOMMITTED = "changed, and not committed"
MAX_FILES = 60
_MAX_HUNK_LINES = 30
_MAX_SHOWN = 12
_MAIN_BRANCHES = ("origin/HEAD", "main", "master")


class Edit(NamedTuple):
    path: str
    lines: tuple[int, ...]  # as they are numbered now
    reason: str
    file: FileDiff | None = None  # None for a new file
    hunk: int = 0  # which of the file's
    removes: bool = False


def uncommitted_edits(project: Project, index: SymbolIndex) -> list[Edit]:
    try:
        new = git_paths(project.root, "--others", "--exclude-standard")
    except GitError:
        new = []
    sources = [path for path in new if can_outline(path) and not noise_kind(FileDiff(path))][:MAX_FILES]
    whole = (Edit(path, tuple(range(1, len(index.module(path).lines) + 1)), UNCOMMITTED) for path in sources)
    return [*_edits_since(project, "HEAD", UNCOMMITTED, []), *whole]


def committed_edits(project: Project, paths: list[str], known: list[Edit]) -> list[Edit]:
    """In these files, the latest first. A line belongs to the latest of the spans that changed it."""
    if not paths:
        return []
    forks = (try_git(project.root, "merge-base", branch, "HEAD") for branch in _MAIN_BRANCHES)
    spans = {
        "HEAD~1": "the last commit",
        "HEAD~5": "the last five commits",
    }
    if fork := next(filter(None, forks), None):
        spans[fork] = "this branch"
    seen, found = {(edit.path, line) for edit in known for line in edit.lines}, []
    for start, span in spans.items():
        for edit in _edits_since(project, start, f"changed in {span}", paths):
            if new := {(edit.path, line) for line in edit.lines} - seen:
                seen |= new
                found.append(edit)
    return found


def edits_with(guard: Guard, names: Sequence[str], paths: Container[str]) -> str:
    """The uncommitted hunks that hold one of the names, such as its renaming, or are in one of the files."""
    words = [name.encode() for name in names]
    edits = [
        (edit, edit.file)
        for edit in _edits_since(guard.project, "HEAD", UNCOMMITTED, [])
        if edit.file and (edit.path in paths or any(word in edit.file.hunks[edit.hunk].body for word in words))
    ]
    return shown_edits(guard, sorted(edits, key=lambda pair: pair[0].path in paths)[:_MAX_SHOWN])


def shown_edits(guard: Guard, edits: Sequence[tuple[Edit, FileDiff]]) -> str:
    files = {id(file): file for _, file in edits}
    safe_change = guard.changes(list(files.values()))
    safe = cache(lambda key: safe_change(files[key]).file)
    blocks: list[str] = []
    for edit, file in edits:
        with suppress(ToolError):
            lines = list(safe(id(file)).hunks[edit.hunk].lines())
            if len(lines) <= _MAX_HUNK_LINES:
                rows = (f"{line.mark}{line.text}"[:300] for line in lines)
                blocks.append("\n".join((f"{edit.path}:{edit.lines[0]}, {edit.reason}:", *rows)))
    return "\n".join(blocks)


def edit_clues(index: SymbolIndex, edit: Edit, weight: float) -> Iterator[Clue]:
    module = index.module(edit.path)
    touched: dict[Symbol, list[int]] = {}
    for line in edit.lines:
        if symbol := module.symbol_at(line):
            touched.setdefault(symbol, []).append(line)
    for symbol, lines in touched.items():
        only_comments = edit.file and not edit.removes and module.comments.issuperset(lines)
        yield Clue(symbol, weight * (0.1 if only_comments else 1), edit.reason, tuple(lines))


def _edits_since(project: Project, start: str, reason: str, paths: list[str]) -> Iterator[Edit]:
    with suppress(Error):  # There may be no such commit.
        wanted = (file for file in changed_lines(project, start, paths) if not (file.withheld or file.noise))
        for file in sorted(wanted, key=lambda file: (not can_outline(file.path), file.size))[:MAX_FILES]:
            for at, hunk in enumerate(file.hunks):
                lines = hunk.numbers("+") or (hunk.start - 1, hunk.start, hunk.start + 1)
                yield Edit(file.path, lines, reason, file, at, removes=bool(hunk.numbers("-")))
