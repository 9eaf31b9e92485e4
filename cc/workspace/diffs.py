"""The change that `commit` and `review` work on: piped in, or asked of git."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from cc.base.git import GitError, commit_named, git, git_diff, git_paths, try_git
from cc.core.errors import Error
from cc.text.diffs.model import Diff, FileDiff
from cc.text.diffs.noise import GENERATED, noise_kind
from cc.text.diffs.reader import read_diff
from cc.workspace.project import IGNORED_BY_GIT, Project


def piped_change(project: Project, stream: IO[bytes], name: str) -> Diff:
    return placed_in_project(project, read_diff(stream, name))


def placed_in_project(project: Project, diff: Diff) -> Diff:
    """Its paths start at the project's root, wherever the diff was made."""
    for file in diff.files:
        if file.status != "deleted":
            file.path = _locate(project, file)
    return _classified(project, diff, is_piped=True)


def staged_change(project: Project, paths: Sequence[str] = (), *, since: str = "") -> Diff:
    """From a commit, by default the last, to the index."""
    return _ask_git(project, "--cached", since or head_or_nothing(project), "--", *paths)


def working_change(project: Project, paths: Sequence[str] = (), *, since: str = "") -> Diff:
    """From a commit, by default the last, to the tracked files as they are now."""
    return _ask_git(project, since or head_or_nothing(project), "--", *paths)


def change_between(project: Project, old: str, new: str) -> Diff:
    """From one commit or tree to another."""
    return _ask_git(project, old, new, "--")


def changed_lines(project: Project, since: str, paths: Sequence[str]) -> list[FileDiff]:
    """From a commit to the working tree, with no lines of context. A file that is gone is left out."""
    options = ("--no-renames", "--unified=0", "--diff-filter=d")
    with git_diff(project.root, *options, since, "--", *paths, literal=True) as stream:
        files = read_diff(stream, "git's diff").files
    for file in files:
        file.withheld, file.noise = _withheld(project, file), noise_kind(file)
    return files


def untracked_files(project: Project, paths: Sequence[str]) -> list[str]:
    return git_paths(project.cwd, "--others", "--exclude-standard", "--full-name", "--", *(paths or [":/"]))


def head_or_nothing(project: Project) -> str:
    require_repository(project)
    return try_git(project.cwd, "rev-parse", "--verify", "--quiet", "HEAD") or empty_tree(project)


def empty_tree(project: Project) -> str:
    return git(project.cwd, "hash-object", "-t", "tree", "--stdin").decode().strip()


def require_repository(project: Project) -> None:
    try:
        git(project.cwd, "rev-parse", "--git-dir")
    except GitError as error:
        raise Error(f"{error}\nRun it in a git repository, or pipe in a diff.") from None


def fork_point(project: Project, base: str) -> str:
    """The commit at which the current branch left `base`."""
    require_repository(project)
    commit = commit_named(project.cwd, base)
    if not commit:
        raise Error(f"--base: git knows no commit named {base!r}. Check the name, or fetch it first.")
    if fork := try_git(project.cwd, "merge-base", commit, "HEAD"):
        return fork
    if try_git(project.cwd, "rev-parse", "--is-shallow-repository") == "true":
        raise Error(f"--base: this shallow clone lacks the fork from {base}. Fetch it with: git fetch --unshallow")
    raise Error(f"--base: {base} has no history in common with this branch.")


def _ask_git(project: Project, *arguments: str) -> Diff:
    with git_diff(project.cwd, *arguments) as stream:
        diff = read_diff(stream, "git's diff")
    return _classified(project, diff)


def _locate(project: Project, file: FileDiff) -> str:
    """git's paths start at the root. Those of `git diff --relative` and `diff -u` start at the current folder."""
    for folder in (project.root, project.cwd) if file.mode else (project.cwd, project.root):
        location = os.path.normpath(os.path.join(folder, file.path))
        if os.path.lexists(location) and location.startswith(os.path.join(project.root, "")):
            return os.path.relpath(location, project.root)
    return file.path


def _classified(project: Project, diff: Diff, *, is_piped: bool = False) -> Diff:
    generated = _marked_generated(project, diff.files)
    # git ignores no file that it tracks, but a diff may show one that it has stopped tracking.
    doubtful = [file.path for file in diff.files if file.status == "deleted" or (is_piped and file.mode)]
    ignored = project.ignored_by_git([*doubtful, *(file.old_path for file in diff.files if file.old_path)])
    for file in diff.files:
        is_ignored = file.path in ignored or file.old_path in ignored
        file.withheld = _withheld(project, file) or (IGNORED_BY_GIT if is_ignored else "")
        file.noise = GENERATED if file.path in generated else noise_kind(file)
    return diff


def _withheld(project: Project, file: FileDiff) -> str:
    parts = [part for part in file.path.split("/") if part not in ("", ".", "..")]
    # Only git gives a mode. The paths of `diff -r` begin with whatever folders were compared.
    tails = ("/".join(parts[start:]) for start in range(1 if file.mode else len(parts)))
    return next((reason for name in (*tails, file.old_path) if name and (reason := project.withholds(name))), "")


def _marked_generated(project: Project, files: Sequence[FileDiff]) -> set[str]:
    """The files that `.gitattributes` marks as generated, in the way that GitHub reads."""
    if project.is_git and files:
        paths = b"\0".join(os.fsencode(file.path) for file in files)
        with suppress(GitError):  # A piped diff may name files outside the repository.
            answer = git(project.root, "check-attr", "--stdin", "-z", "linguist-generated", stdin=paths).split(b"\0")
            pairs = zip(answer[::3], answer[2::3], strict=False)
            return {os.fsdecode(path) for path, value in pairs if value in (b"set", b"true")}
    return set()
