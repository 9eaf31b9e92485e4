"""The `use_skill` tool, with which the model loads a skill or one of its files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from cc.base.text_files import read_text
from cc.core.errors import ToolError
from cc.core.tool import Tool
from cc.core.user import User
from cc.knowledge.skills.skill import Skill
from cc.text.secrets.redactor import Redactor
from cc.text.tokens import estimate_tokens
from cc.tools.active_skills import ActiveSkills
from cc.workspace.guard import Guard
from cc.workspace.project import Project

MAX_FILE_BYTES = 200_000  # It is sent whole.
_DESCRIPTION_CHARS = 300


def skill_tool(
    offered: Sequence[Skill], active: ActiveSkills, project: Project, redactor: Redactor, user: User, tokens: int
) -> Tool:
    """Its description lists as many of the offered skills as `tokens` hold."""
    skills = {skill.name: skill for skill in (*offered, *active.skills)}

    def use_skill(name: str, file: Annotated[str, "a file that the skill refers to"] = "") -> str:
        if name not in skills:
            raise ToolError(f"there is no skill named {name!r}. The skills are: {', '.join(skills)}.")
        skill = skills[name]
        if skill not in active.skills:
            active.skills.append(skill)
            user.detail(f"using the skill {name} (chosen by the model)")
        return _file_of(skill, file, Guard(project, redactor)) if file else skill.instructions

    lines = ["If one of these skills fits the task, load it first and follow it."]
    for skill in offered:
        line = redactor.redact(f"{skill.name}: {skill.description}")[:_DESCRIPTION_CHARS]
        if (tokens := tokens - estimate_tokens(line)) >= 0:
            lines.append(line)
    if left_out := len(offered) + 1 - len(lines):
        user.note(f"no room in the budget to offer {left_out} of {len(offered)} skills; name one with --skill")
    description = "\n".join(lines) if offered else "Read a file that belongs to a skill in use."
    return replace(Tool.from_function(use_skill, access="read"), description=description)


def _file_of(skill: Skill, file: str, guard: Guard) -> str:
    from cc.base.secret_files import is_secret_file

    if skill.folder is None:
        raise ToolError(f"the skill {skill.name} has no other files.")
    folder = skill.folder.resolve()
    path = (folder / file).resolve()
    if not path.is_relative_to(folder) or is_secret_file(str(path.relative_to(folder))) or not os.path.isfile(path):
        raise ToolError(f"{file} is not a file of the skill {skill.name}.")
    if skill.origin == "project":
        return guard.read(str(path), MAX_FILE_BYTES)
    return read_text(path, max_bytes=MAX_FILE_BYTES)
