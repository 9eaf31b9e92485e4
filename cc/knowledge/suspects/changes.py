"""What has changed lately: the uncommitted work, the latest commits, and the branch."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cc.base.git import GitError, git_paths, try_git
from cc.core.errors import Error
from cc.knowledge.outline import can_outline
from cc.knowledge.suspects.clues import Clue
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import Symbol
from cc.text.diffs.model import FileDiff
from cc.text.diffs.noise import noise_kind
from cc.workspace.diffs import changed_lines
from cc.workspace.project import Project

UNCOMMITTED = "changed, and not committed"
MAX_FILES = 60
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
