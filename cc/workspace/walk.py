"""Two bounded ways to list a project's files."""

import os
from pathlib import Path

from cc.base.git import GitError, git
from cc.workspace.ignore import IgnoreRules

# Outside git there may be no ignore file to keep these out.
_NEVER_SOURCE = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache"}
)


def list_with_git(root: Path, under: str) -> list[str] | None:
    """Tracked and untracked files, or None if git cannot tell. Some may have been deleted, or be submodules."""
    try:
        listed = git(root, "--literal-pathspecs", "ls-files", "-zco", "--exclude-standard", "--", under)
    except GitError:
        return None
    return sorted(dict.fromkeys(os.fsdecode(listed).split("\0")[:-1]))


def walk(root: Path, under: str, rules: IgnoreRules, limit: int) -> tuple[list[str], bool]:
    """The files that the rules leave, and whether the walk ended before it had seen `limit` entries."""
    if os.path.isfile(root / under):
        return [under], True
    found: list[str] = []
    seen = 0
    for folder, folders, files in os.walk(root / under):
        prefix = "" if folder == str(root) else f"{os.path.relpath(folder, root)}/"
        links = [name for name in folders if os.path.islink(f"{folder}/{name}")]
        seen += len(folders) + len(files)
        folders[:] = sorted(
            name for name in folders if name not in _NEVER_SOURCE and not rules.ignores(f"{prefix}{name}/")
        )
        found += (prefix + name for name in files + links if not rules.ignores(prefix + name))
        if seen > limit:
            return sorted(found)[:limit], False
    return sorted(found), True
