"""What the next commit will hold, and making it."""

from pathlib import Path

from cc.base.files import write_private
from cc.base.git import git, git_path, hand_over_to_git, try_git
from cc.base.text_files import read_text
from cc.core.errors import Error
from cc.tasks.commit.compose import Commit
from cc.text.diffs.model import SUBMODULE_MODE, Diff
from cc.workspace.diffs import empty_tree, head_or_nothing, require_repository, staged_change
from cc.workspace.project import Project

MESSAGE_FILE = "CC_COMMIT_EDITMSG"


class CommitFailed(Error):
    """git, a hook or the signing program refused the commit."""

    exit_code = 1


def next_commit(project: Project, hint: str, *, amend: bool) -> Commit:
    commit = _amended(project, hint) if amend else Commit(staged_change(project), hint, merge=_merge_subject(project))
    if not (commit.diff.files or commit.merge):
        empty = "the amended commit would be empty" if amend else "nothing is staged"
        raise Error(f"{empty}. Stage changes with git add, or pipe in a diff.")
    if unmerged := [file.path for file in commit.diff.files if file.status == "unmerged"]:
        raise Error(f"{unmerged[0]} still has conflicts. Resolve them, then git add it.")
    return commit


def require_staged(project: Project, piped: Diff, commit: Commit, *, amend: bool) -> None:
    """With `amend`, the piped diff may be the whole commit, or only what is added to it."""
    if not _same_change(piped, commit.diff) and not (amend and _same_change(piped, staged_change(project))):
        raise Error("the piped diff is not what is staged. Stage it with git add, or leave the pipe out.")


def snapshot(project: Project) -> tuple[str | None, bytes]:
    """Changes whenever a commit made now would be another one."""
    staged = git(project.root, "diff-index", "--cached", "-z", head_or_nothing(project))
    return try_git(project.cwd, "rev-parse", "--quiet", "--verify", "HEAD"), staged


def save_message(project: Project, message: str) -> Path:
    path = git_path(project.cwd, MESSAGE_FILE)
    write_private(path, message.encode())
    return path


def make_commit(project: Project, message_file: Path, described: object, *, amend: bool) -> None:
    """`described` is the snapshot that the message was written for. The file stays unless the commit is made."""
    import shlex

    arguments = commit_arguments(project.cwd, message_file, amend=amend)
    kept = f"The message is kept: {shlex.join(['git', *arguments])}"
    if snapshot(project) != described:
        raise Error(
            f"the staged changes were modified after the message was written, so nothing was committed.\n{kept}"
        )
    if hand_over_to_git(project.cwd, *arguments):
        raise CommitFailed(f"git did not make the commit.\n{kept}")
    message_file.unlink(missing_ok=True)


def commit_arguments(cwd: Path, message_file: Path, *, amend: bool = False) -> list[str]:
    arguments = ["commit", *(["--amend"] if amend else []), "--file", str(message_file)]
    if try_git(cwd, "config", "commit.cleanup") == "strip":  # which would drop a subject such as "#12 Fix it"
        arguments.append("--cleanup=whitespace")
    if try_git(cwd, "config", "i18n.commitEncoding"):  # The file is UTF-8, and git converts it for display.
        arguments[:0] = ["-c", "i18n.commitEncoding=UTF-8"]
    return arguments


def _merge_subject(project: Project) -> str:
    merging, prepared = (git_path(project.cwd, name) for name in ("MERGE_HEAD", "MERGE_MSG"))
    return read_text(prepared).partition("\n")[0] if merging.exists() and prepared.exists() else ""


def _amended(project: Project, hint: str) -> Commit:
    require_repository(project)
    if try_git(project.cwd, "rev-parse", "--quiet", "--verify", "HEAD") is None:
        raise Error("there is no commit to amend yet. Leave out --amend.")
    # Unlike HEAD^, the commit itself names its parent in a shallow clone too, which must not pass for a first commit.
    header = git(project.cwd, "cat-file", "commit", "HEAD").partition(b"\n\n")[0].split(b"\n")
    parent = next((line.split()[1].decode() for line in header if line.startswith(b"parent ")), None)
    shown = git(
        project.cwd, "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%B%x00%(trailers:only,unfold)"
    )
    message, _, trailers = shown.decode(errors="replace").partition("\0")
    diff = staged_change(project, since=parent or empty_tree(project))
    return Commit(diff, hint, message, tuple(filter(None, trailers.split("\n"))))


def _same_change(one: Diff, other: Diff) -> bool:
    """Whatever their colour, prefixes, context, algorithm or detection of renames."""
    submodules = {file.path for file in other.files if file.mode == SUBMODULE_MODE}
    if not submodules <= _touched(one):
        return False
    # With diff.submodule, a piped diff shows a submodule's log or files in place of its commit.
    inside = tuple(f"{path}/" for path in submodules)
    one, other = (
        Diff([file for file in diff.files if not f"{file.path}/".startswith(inside)]) for diff in (one, other)
    )
    if _touched(one) != _touched(other) or _balance(one) != _balance(other):
        return False
    blobs = {file.path: file.blob for file in other.files}
    return all(
        (blobs.get(path) or blob).startswith(blob)
        for path, blob in {file.path: file.blob for file in one.files}.items()
        if blob.strip("0")
    )


def _touched(diff: Diff) -> set[str]:
    return {file.path for file in diff.files} | {file.old_path for file in diff.files if file.status == "renamed"}


def _balance(diff: Diff) -> int:
    """A digest of the added lines less the removed ones, which is the same however the lines were paired."""
    signs = {"+": 1, "-": -1, " ": 0}
    return sum(
        signs[line.mark] * hash(f"|{line.text}") for file in diff.files for hunk in file.hunks for line in hunk.lines()
    )
