"""The tools that read and list the project's files."""

import os
from collections.abc import Sequence
from typing import Annotated

from cc.core.errors import ToolError
from cc.core.tool import Tool
from cc.text.secrets.redactor import Redactor
from cc.tools.access import existing_path, reading_judge
from cc.tools.builtin.paging import PAGE_LINES, fill_page, numbered_page
from cc.workspace.guard import Guard
from cc.workspace.project import Project


def file_tools(project: Project, redactor: Redactor, page_tokens: int) -> list[Tool]:
    def read_file(
        path: str = "",
        offset: Annotated[int, "first line"] = 1,
        limit: Annotated[int, "lines"] = PAGE_LINES,
        places: Annotated[list[str] | None, "such as Class.method, a.py:name, a.py:10-40"] = None,
    ) -> str:
        """Read a project file, or several definitions and ranges, with line numbers."""
        if places:
            from cc.tools.builtin.places import read_places

            return read_places(Guard(project, redactor), path, places, page_tokens)
        if not path:
            raise ToolError("path or places is required.")
        relative = existing_path(project, path)
        if project.location(relative).is_dir():
            raise ToolError(f"{path} is not a regular file. Use list_files.")
        last = max(offset, 1) + max(limit, 1) - 1
        show = project.reader(relative)  # first, so that a save in between makes the model's view stale
        with Guard(project, redactor, [relative]).open(path) as file:
            return numbered_page(file, offset, last, redactor, page_tokens, "offset", show)

    def list_files(path: str = ".") -> str:
        """List the files below a project folder."""
        paths, complete = project.files(existing_path(project, path))
        present = (name for name in paths if os.path.lexists(project.location(name)))
        lines, cut = fill_page(present, page_tokens // 2)
        if cut or not complete:
            lines.append(
                f"[{len(paths):,}{'' if complete else '+'} files in all. List a folder: {_folders(paths, path)}]"
            )
        return "\n".join(lines) or "No files."

    return [
        Tool.from_function(function, access="read", judge=reading_judge(project))
        for function in (read_file, list_files)
    ]


def _folders(paths: Sequence[str], under: str) -> str:
    depth = 0 if under in (".", "") else paths[0].count("/", 0, len(os.path.commonpath(paths)) + 1)
    folders = {"/".join(parts[: depth + 1]) for path in paths if len(parts := path.split("/")) > depth + 1}
    return ", ".join(sorted(folders)[:40]) or "there are none, so use grep"
