"""What git's history says: the messages of commits, and the branch that work is merged into."""

from collections.abc import Sequence
from pathlib import Path

from cc.base.git import commit_named, try_git

_USUAL_NAMES = ("main", "master", "trunk")


def commit_messages(root: Path, commits: str, paths: Sequence[str] = (), *, most: int) -> list[str]:
    """The latest first, without merges. They are not redacted."""
    options = (f"--max-count={most}", "--no-merges", "--encoding=UTF-8", "-z", "--format=%B", "--end-of-options")
    listed = try_git(root, "--literal-pathspecs", "log", *options, commits, "--", *paths) or ""
    return [message.strip() for message in listed.split("\0") if message.strip()]


def default_branch(root: Path) -> str | None:
    """As the clone knows it, with no connection. In a fork, a pull request goes to the remote called upstream."""
    remotes = (try_git(root, "remote") or "").split()
    branch = try_git(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    own = try_git(root, "config", f"branch.{branch}.remote") if branch else None
    for remote in dict.fromkeys(name for name in ("upstream", own, "origin", *remotes) if name in remotes):
        named = try_git(root, "symbolic-ref", "--quiet", "--short", f"refs/remotes/{remote}/HEAD")
        for name in (named, *(f"{remote}/{name}" for name in _USUAL_NAMES)):
            if name and commit_named(root, name):
                return name
    return next((name for name in _USUAL_NAMES if commit_named(root, f"refs/heads/{name}")), None)
