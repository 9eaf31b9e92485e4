"""What a check expects in the home folder, which is empty in the sandbox: build caches, and who the user is to git."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from cc.base.folders import python_environments
from cc.base.git import try_git
from cc.core.sandbox import Job
from cc.sandbox.tool_folders import TOOL_FOLDERS, ToolFolder
from cc.sandbox.visible import private_settings

_GIT_KEYS = r"^((user|author|committer)\.(name|email)|init\.defaultbranch|pull\.rebase|protocol\.file\.allow)$"


def caches(root: Path, environment: Mapping[str, str]) -> dict[Path, Path]:
    """Each real cache or Python environment, and where a tool in the sandbox looks for it. None is in another."""
    found: dict[Path, Path] = {}
    pairs = [pair for tool in TOOL_FOLDERS for pair in _caches_of(tool, environment)]
    for cache, place in (*pairs, *((python, python) for python in python_environments())):
        real = cache.resolve()
        nested = any(real.is_relative_to(other) or other.is_relative_to(real) for other in (root, *found))
        if os.path.isdir(real) and not nested:
            found[real] = place
    return found


def wanted_caches(job: Job, environment: Mapping[str, str]) -> dict[Path, Path]:
    """Those that this job is likely to use, where each one costs time to prepare."""
    words = set(re.findall(r"[\w.-]+", job.command))
    found: dict[Path, Path] = {}
    for tool in TOOL_FOLDERS:
        signs = tool.wanted_by.split()
        if any(sign in words or (job.root / sign).is_file() or (job.cwd / sign).is_file() for sign in signs):
            found |= {cache.resolve(): place for cache, place in _caches_of(tool, environment) if os.path.isdir(cache)}
    return {cache: place for cache, place in found.items() if not job.root.is_relative_to(cache)}


def staying_folders(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that name them. A tool stops at a settings file that it may not read, so such a folder moves."""
    folders = {tool: Path.home() / tool.default for tool in TOOL_FOLDERS if tool.stays}
    return {
        tool.variable: str(folder)
        for tool, folder in folders.items()
        if tool.variable not in environment and os.path.isdir(folder) and not private_settings(tool, folder)
    }


def git_settings(root: Path) -> str:
    """The text of a configuration file. The user's own may hold tokens, or name programs."""
    listed = try_git(root, "config", "--global", "--includes", "-z", "--get-regexp", _GIT_KEYS) or ""
    lines = []
    for entry in filter(None, listed.split("\0")):
        key, _, value = entry.partition("\n")
        section, _, name = key.rpartition(".")
        lines.append(f"[{section}]\n{name} = {json.dumps(value, ensure_ascii=False)}\n")
    return "".join(lines)


def _caches_of(tool: ToolFolder, environment: Mapping[str, str]) -> Iterator[tuple[Path, Path]]:
    for part in tool.caches.split():
        yield _folder(tool, os.environ) / part, _folder(tool, environment) / part


def _folder(tool: ToolFolder, environment: Mapping[str, str]) -> Path:
    moved = environment.get(tool.variable, "").partition(os.pathsep)[0]
    return Path.home() / (moved or tool.default.replace(".cache", environment.get("XDG_CACHE_HOME") or ".cache", 1))
