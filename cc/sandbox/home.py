"""What a check expects in the home folder, which is empty in the sandbox: build caches, and who the user is to git."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from cc.base.folders import python_environments
from cc.base.git import try_git
from cc.sandbox.tool_folders import TOOL_FOLDERS

_GIT_KEYS = r"^((user|author|committer)\.(name|email)|init\.defaultbranch|pull\.rebase|protocol\.file\.allow)$"


def caches(root: Path, environment: Mapping[str, str]) -> dict[Path, Path]:
    """Each real cache or Python environment, and where a tool in the sandbox looks for it. None is in another."""
    found: dict[Path, Path] = {}
    pythons = python_environments()
    for cache, place in zip((*_folders(os.environ), *pythons), (*_folders(environment), *pythons), strict=True):
        real = cache.resolve()
        nested = any(real.is_relative_to(other) or other.is_relative_to(real) for other in (root, *found))
        if os.path.isdir(real) and not nested:
            found[real] = place
    return found


def git_settings(root: Path) -> str:
    """The text of a configuration file. The user's own may hold tokens, or name programs."""
    listed = try_git(root, "config", "--global", "--includes", "-z", "--get-regexp", _GIT_KEYS) or ""
    lines = []
    for entry in filter(None, listed.split("\0")):
        key, _, value = entry.partition("\n")
        section, _, name = key.rpartition(".")
        lines.append(f"[{section}]\n{name} = {json.dumps(value, ensure_ascii=False)}\n")
    return "".join(lines)


def _folders(environment: Mapping[str, str]) -> Iterator[Path]:
    cache_home = environment.get("XDG_CACHE_HOME") or ".cache"
    for tool in TOOL_FOLDERS:
        moved = environment.get(tool.variable, "").partition(os.pathsep)[0]
        folder = Path.home() / (moved or tool.default.replace(".cache", cache_home, 1))
        yield from (folder / part for part in tool.caches.split())
