"""The project's secret files and sockets, which a sandbox hides from a model's commands."""

import os
import re
from collections import Counter
from contextlib import suppress

from cc.base.git import GitError, git_paths
from cc.base.secret_files import is_secret_file
from cc.core.errors import ToolError
from cc.workspace.project import Project

MAX_HIDDEN = 2000  # Each one is a mount, and bubblewrap takes 9,000 arguments.
_DEPENDENCIES = frozenset({".git", "node_modules", "site-packages"})
_GIT_THAT_COMPARES = r"\bgit\b(?! +(?:grep|ls-files)\b)"


def hidden_files(project: Project, command: str) -> tuple[str, ...]:
    """For `Job.hidden`. Ignored folders are searched too. Raises `ToolError` if there are too many to hide."""
    found: list[str] = []
    folders = [""]
    for folder in folders:
        for entry in _entries(project.root / folder):
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _DEPENDENCIES:
                    folders.append(f"{folder}{entry.name}/")
            elif not entry.is_symlink() and (is_secret_file(folder + entry.name) or not entry.is_file()):
                found.append(folder + entry.name)
    if len(found) > MAX_HIDDEN:
        fullest = Counter(os.path.dirname(path) or "." for path in found).most_common(1)[0][0]
        raise ToolError(
            f"no command is run, since {len(found):,} files may hold secrets and only {MAX_HIDDEN:,} can be hidden. "
            f"Most are in {fullest}."
        )
    if found and project.is_git and re.search(_GIT_THAT_COMPARES, command):
        # git has a tracked file's content anyway, and would print all of it as a change if it were masked.
        with suppress(GitError):
            tracked = git_paths(project.root, "--", *found, literal=True)
            found = [path for path in found if path not in tracked]
    return tuple(found)


def _entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
