"""The skills in use in one run, and the tools and commands that they turn off."""

from collections.abc import Mapping, Sequence
from typing import Any

from cc.core.tool import Tool
from cc.knowledge.skills.skill import Skill

# Loading a skill can only narrow further, and finishing does nothing, so no list of tools has to name them.
_ALWAYS = ("use_skill", "finish")


class ActiveSkills:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self.skills = list(skills)

    def permits(self, tool: str) -> bool:
        return tool in _ALWAYS or all(skill.permits(tool) for skill in self.skills)

    def veto(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        """Why a skill forbids the call, or nothing. This binds a skill that came after the tools were offered."""
        for skill in self.skills:
            if tool.name not in (*_ALWAYS, "find_tools") and not skill.permits(tool.name):
                return f"the skill {skill.name} does not allow {tool.name}"
            if tool.name == "bash" and skill.denied_commands:
                from cc.tools.policy.rules import denied_by

                if pattern := denied_by(arguments["command"], skill.denied_commands):
                    return f"the skill {skill.name} denies '{pattern}'"
        return ""
