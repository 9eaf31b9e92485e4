"""Which files are reviewed, and why the others are not."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from cc.agent.runtime import Runtime
from cc.core.errors import Error, ToolError
from cc.tasks.review.findings import Unreviewed
from cc.tasks.review.source import ReviewedFile, changed_source, whole_source
from cc.text.diffs.model import SUBMODULE_MODE, Diff, FileDiff, one_line
from cc.text.diffs.noise import noise_kind
from cc.workspace.diffs import fork_point, staged_change, untracked_files, working_change
from cc.workspace.kinds import is_loose_data, looks_generated
from cc.workspace.project import Project

MAX_BYTES = 10_000_000
MAX_DELETED_LINES = 200


class Scope(NamedTuple):
    sources: list[ReviewedFile]
    skipped: list[Unreviewed]
    diff: Diff | None = None


def scope_of_change(runtime: Runtime, diff: Diff) -> Scope:
    skipped = [Unreviewed(file.path, reason) for file in diff.files if (reason := _reason_to_skip(file))]
    files = [file for file in diff.files if not _reason_to_skip(file)]
    _check_size(sum(file.size for file in files))
    sources, safe_change = [], runtime.guard.changes(files, MAX_BYTES)
    with runtime.project.listed_once():
        for file in files:
            try:
                sources.append(changed_source(safe_change(file)))
            except ToolError as error:
                skipped.append(Unreviewed(file.path, str(error)))
    return Scope(sources, skipped, diff)


def scope_of_repository(runtime: Runtime, paths: Sequence[str], *, staged: bool, base: str | None) -> Scope:
    """What is staged, or else what has changed since the branch left `base`, or since its last commit."""
    project = runtime.project
    if staged:
        diff, untracked = staged_change(project, paths), []
    else:
        diff = working_change(project, paths, since="" if base is None else fork_point(project, base))
        untracked = untracked_files(project, paths)
    scope = scope_of_change(runtime, diff)
    _add_whole_files(runtime, scope, {path: _reason_to_skip_new(project, path) for path in untracked}, "a new file")
    if not (diff.files or scope.sources):
        state = "nothing is staged" if staged else f"no source file has changed since {base or 'the last commit'}"
        raise Error(f"nothing to review: {state}{' in those paths' if paths else ''}.")
    return scope


def scope_of_files(runtime: Runtime, paths: Sequence[str]) -> Scope:
    """A folder stands for the files below it."""
    project = runtime.project
    scope = Scope([], [])
    files = {path: noise for given in paths for path, noise in _files(project, given).items()}
    _add_whole_files(runtime, scope, files, "the whole file")
    if not scope.sources:
        why = "{} was skipped ({})".format(*scope.skipped[0]) if scope.skipped else "there are no files"
        raise Error(f"nothing to review: {why}.")
    return scope


def _add_whole_files(runtime: Runtime, scope: Scope, files: dict[str, str], kind: str) -> None:
    """Each file comes with the reason to skip it, if there is one."""
    project, size = runtime.project, 0
    with project.listed_once():
        for path, noise in files.items():
            try:
                if reason := project.withholds(path) or noise:
                    raise ToolError(reason)
                source = whole_source(runtime.guard, path)
            except ToolError as error:
                scope.skipped.append(Unreviewed(path, str(error).rstrip(".")))
                continue
            _check_size(size := size + len(source.text))
            if source.text.strip():
                scope.sources.append(source._replace(title=f"{one_line(source.path)} ({kind})"))
            else:
                scope.skipped.append(Unreviewed(path, "empty"))


def _reason_to_skip_new(project: Project, path: str) -> str:
    is_source = not is_loose_data(path) and not looks_generated(project.root, path)
    return noise_kind(FileDiff(path)) or ("" if is_source else "not tracked by git, and not source")


def _files(project: Project, given: str) -> dict[str, str]:
    """Paths from the root, each with what makes it noise. A file that was named is wanted, whatever it is."""
    location = os.path.normpath(project.cwd / given)
    if not os.path.exists(location):
        raise Error(f"{given} does not exist. To review what has changed since a commit, use --base REF.")
    path = project.confine(location)
    if not os.path.isdir(location):
        return {path: ""}
    listing = project.source_files(path)
    if not listing.complete:
        raise Error(f"{given} holds too many files to review. Name a folder below it.")
    return {name: noise_kind(FileDiff(name)) for name in listing.paths}


def _reason_to_skip(file: FileDiff) -> str:
    if reason := file.withheld or file.noise:
        return reason
    if file.binary:
        return "binary"
    if file.mode == SUBMODULE_MODE:
        return "submodule"
    if not file.hunks:
        return "no line changed" if file.status == "modified" else f"{file.status}, with no lines to show"
    if file.status == "deleted" and file.removed > MAX_DELETED_LINES:
        return f"deleted, and longer than {MAX_DELETED_LINES} lines"
    return ""


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Error(
            f"there is more than {MAX_BYTES // 1_000_000} MB to review, which is the limit. "
            "Name fewer paths, or mark generated files as linguist-generated in .gitattributes."
        )
