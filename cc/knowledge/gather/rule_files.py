"""The rules that people wrote for assistants: AGENTS.md, or CLAUDE.md in a folder that has none."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cc.base.folders import config_dir
from cc.base.text_files import ReadError, read_text
from cc.core.errors import ToolError
from cc.core.user import User
from cc.knowledge.gather.access import instructions_path
from cc.workspace.project import Project

_NAMES = ("AGENTS.md", "agents.md", "Agents.md", "CLAUDE.md")
_MAX_FILES = 20
_MAX_BYTES = 200_000


def rule_files(project: Project, user: User) -> Iterator[tuple[str, Path]]:
    """Each with its title: the user's own, then the project's from its root down to the current folder."""
    for own in (config_dir() / "AGENTS.md", Path(os.path.expanduser("~/.agents/AGENTS.md"))):
        if os.path.isfile(own):
            yield "the user's rules", own
            break
    seen: set[str] = set()
    here = project.cwd.relative_to(project.root)
    for folder in (*reversed(here.parents), here):
        relative = next((folder / name for name in _NAMES if os.path.isfile(project.root / folder / name)), None)
        if relative:
            yield from _with_imports(project, str(relative), seen, user)


def _with_imports(project: Project, relative: str, seen: set[str], user: User) -> Iterator[tuple[str, Path]]:
    """CLAUDE.md takes in another file of the project by `@path`, outside code."""
    if relative in seen or len(seen) >= _MAX_FILES:
        return
    seen.add(relative)
    try:
        yield f"project rules in {relative}", (path := instructions_path(project, relative))
    except ToolError as error:
        user.warn(f"not sent: {error}")
        return
    with suppress(ReadError):
        prose = (
            ""
            if path.name.lower() == "agents.md"
            else re.sub(r"(?s)```.*?```|`[^`\n]*`", "", read_text(path, max_bytes=_MAX_BYTES))
        )
        for name in re.findall(r"(?<!\S)@([\w.][\w./-]*\w)", prose):
            imported = os.path.normpath(os.path.join(os.path.dirname(relative), name))
            if os.path.isfile(project.root / imported):
                yield from _with_imports(project, imported, seen, user)
