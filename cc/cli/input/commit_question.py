"""Asks whether to commit with a message, which the user may edit first."""

from pathlib import Path

from cc.base.git import git
from cc.cli.output.console import Console
from cc.cli.output.editor import run_editor
from cc.core.errors import Stopped
from cc.tasks.commit import staged
from cc.workspace.project import Project


def commit_on_yes(
    project: Project, console: Console, message: str, described: object, secrets: list[str], *, amend: bool
) -> None:
    """`described` is the snapshot that the message was written for. `secrets` are the warnings about those in it."""
    path = staged.save_message(project, message)
    if secrets and not console.confirm("Commit what may be a secret?", detail="\n".join(secrets), in_person=True):
        raise Stopped(f"nothing was committed. The message is kept in {path}.")
    if console.assume_yes or not console.reachable:
        answer = "y" if console.confirm("Commit with this message?") else "n"
    else:
        # A message that went into a pipe has not been seen.
        unseen = "" if console.stdout_is_terminal and not console.as_json else message
        answer = console.prompt("Commit with this message (e edits it first)? [y/N]", detail=unseen).lower()
    if answer in ("e", "edit"):
        _edit_message(project.cwd, path)
    elif answer not in ("y", "yes"):
        raise Stopped(f"nothing was committed. The message is kept in {path}.")
    staged.make_commit(project, path, described, amend=amend)


def _edit_message(cwd: Path, path: Path) -> None:
    """As with git, a failing editor or an empty message calls the commit off."""
    if not run_editor(git(cwd, "var", "GIT_EDITOR").decode().strip(), path):
        raise Stopped(f"the editor failed, so nothing was committed. The message is kept in {path}.")
    if not path.read_bytes().strip():
        raise Stopped("the message is empty, so nothing was committed.")
