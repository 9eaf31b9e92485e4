"""What the tools that read the project check first."""

import os
from collections.abc import Mapping
from typing import Any

from cc.core.errors import ToolError
from cc.core.tool import Judge, Ruling, Verdict
from cc.workspace.project import Project


def reading_judge(project: Project) -> Judge:
    """Refuses a path that is off limits, and asks where the folder is too broad to be a project."""

    def judge(arguments: Mapping[str, Any]) -> Ruling:
        project.resolve(arguments.get("path", "."), dependencies=True)
        return rule_on_reading(project)

    return judge


def rule_on_reading(project: Project) -> Ruling:
    return Ruling(Verdict.ASK, f"{project.root} is not a project") if project.is_broad else Ruling(Verdict.ALLOW)


def existing_path(project: Project, path: str) -> str:
    relative = project.resolve(path, dependencies=True)
    if not project.location(relative).exists():
        here = os.path.relpath(project.cwd, project.root)
        hint = "" if here == "." else f" The user is in {here}/."
        raise ToolError(f"{path} does not exist. Paths start at the project's root.{hint}")
    return relative
