"""The rules that people wrote for assistants: AGENTS.md, or CLAUDE.md in a folder that has none."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cc.base.folders import config_dir
from cc.base.text_files import ReadError, read_text
from cc.core.errors import ToolError
from cc.core.user import User
from cc.workspace.guard import MAX_BYTES, Guard
from cc.workspace.project import IGNORED_BY_GIT

_NAMES = ("AGENTS.md", "agents.md", "Agents.md", "CLAUDE.md")
_MAX_FILES = 20
_MAX_IMPORTING_CHARS = 200_000


def rule_files(guard: Guard, user: User) -> Iterator[tuple[str, str]]:
    """The title and redacted text of each: the user's own, then the project's from its root to the current folder."""
    project = guard.project
    for own in (config_dir() / "AGENTS.md", Path(os.path.expanduser("~/.agents/AGENTS.md"))):
        if os.path.isfile(own):
            try:
                yield "the user's rules", guard.redactor.redact(read_text(own, max_bytes=MAX_BYTES))
            except ReadError as error:
                user.note(f"not sent: {own.name}: {error.reason}")
            break
    seen: set[str] = set()
    here = project.cwd.relative_to(project.root)
    for folder in (*reversed(here.parents), here):
        relative = next((folder / name for name in _NAMES if os.path.isfile(project.root / folder / name)), None)
        if relative:
            yield from _with_imports(guard, str(relative), seen, user)


def _with_imports(guard: Guard, relative: str, seen: set[str], user: User) -> Iterator[tuple[str, str]]:
    """CLAUDE.md takes in another file of the project by `@path`, outside code."""
    if relative in seen or len(seen) >= _MAX_FILES:
        return
    seen.add(relative)
    root = guard.project.root
    try:
        text = guard.read_instructions(relative)
    except ToolError as error:
        user.warn(f"not sent: {error}")
        return
    except ReadError as error:
        user.note(f"not sent: {os.path.basename(relative)}: {error.reason}")
        return
    yield f"project rules in {relative}", text
    if (root / relative).resolve().name.lower() == "agents.md" or len(text) > _MAX_IMPORTING_CHARS:
        return
    for name in re.findall(r"(?<!\S)@([\w.][\w./-]*\w)", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)):
        imported = os.path.normpath(os.path.join(os.path.dirname(relative), name))
        if os.path.isfile(root / imported):
            # One that git ignores is read only if it is Markdown, as CLAUDE.local.md is.
            if imported.lower().endswith(".md") or not guard.project.git_ignores(imported):
                yield from _with_imports(guard, imported, seen, user)
            else:
                user.warn(f"not sent: {imported} is off limits: {IGNORED_BY_GIT}.")
