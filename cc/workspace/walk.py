"""Two bounded ways to list a project's files."""

import os
from pathlib import Path

from cc.base.folders import project_root
from cc.base.git import GitError, git_paths, try_git
from cc.workspace.ignore import IgnoreRules

# Outside git there may be no ignore file to keep these out.
_NEVER_SOURCE = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache"}
)


def list_with_git(root: Path, under: str) -> list[str] | None:
    """Tracked and untracked files, or None if git cannot tell. Some may have been deleted, or be submodules."""
    try:
        listed = git_paths(root, "--cached", "--others", "--exclude-standard", "--", under, literal=True)
    except GitError:
        return None
    return sorted(dict.fromkeys(listed))


def with_inner_files(root: Path, under: str, paths: list[str]) -> list[str]:
    """git lists a submodule, or another repository within this one, as one entry. This puts its files in its place."""
    if (owner := project_root(root / under)) != root:
        inner = {str(owner.relative_to(root)): os.path.relpath(root / under, owner)}
    else:
        submodules = _submodules(root)
        inner = {path.rstrip("/"): "." for path in paths if path.endswith("/") or path in submodules}
    if not inner:
        return paths
    found = {path for path in paths if path.rstrip("/") not in inner}
    for folder, start in inner.items():
        if os.path.exists(root / folder / ".git") and not os.path.islink(root / folder):
            files = with_inner_files(root / folder, start, list_with_git(root / folder, start) or [])
            found.update(f"{folder}/{path}" for path in files)
    return sorted(found)


def _submodules(root: Path) -> set[str]:
    if not os.path.isfile(root / ".gitmodules"):
        return set()
    entries = try_git(root, "config", "--file", ".gitmodules", "--null", "--get-regexp", r"\.path$") or ""
    return {entry.partition("\n")[2] for entry in entries.split("\0")}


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
