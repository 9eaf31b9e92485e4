"""Builds every prompt: the role, skills, inputs, project context and tools."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cc.agent.request.assemble import Prompt, describe_tools
from cc.agent.request.context import ProjectContext, plugin_parts, project_parts
from cc.agent.request.inputs import NO_INPUTS, Inputs, beside_suspects, check_tokens, evidence, shaped_part
from cc.agent.request.skills import skill_instructions
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.excerpt import Part
from cc.core.sandbox import Sandbox
from cc.core.tool import Tool
from cc.knowledge.skills.choice import Choice, choose_skills
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens
from cc.tools.active_skills import ActiveSkills
from cc.tools.gate import result_tokens
from cc.tools.toolset import Toolset
from cc.workspace.project import Project

if TYPE_CHECKING:
    from cc.knowledge.gather.snapshot import ProjectSnapshot
    from cc.knowledge.suspects.clues import Observed

SKILL_OFFERS_SHARE = 0.08
MCP_TOOLS_SHARE = 0.25  # More than this are found by search.


class ToolScope(NamedTuple):
    """Which tools a prompt is to offer."""

    project: Project | None = None  # a trial, in place of the project itself
    sandbox: Sandbox | None = None
    extra: Sequence[Tool] = ()
    without: Sequence[str] = ()  # the names of built-in tools that do not apply
    check: str | None = None  # in a trial: the user's check, which may be empty
    earlier_inputs: Sequence[Spool] | None = None  # None outside a conversation
    read_only: bool = False
    required: bool = False
    share: float = 0.6  # of the budget; tools that need more are left out, unless they are required
    network: str = ""  # what the model is told that its commands can reach


def build_prompt(
    runtime: Runtime,
    role: str,
    question: str,
    inputs: Inputs = NO_INPUTS,
    *,
    parts: Sequence[Part] = (),
    context: Literal["none", "instructions"] | ProjectContext = "none",
    keywords: str = "",
    triggers: str = "",
    tools: ToolScope | None = None,
    schema: Mapping[str, Any] | None = None,
    titles: bool = True,
    snapshot: "ProjectSnapshot | None" = None,
    observed: "Observed | None" = None,
    kept_skills: Sequence[str] = (),
) -> Prompt:
    """`role` is the command's own system prompt, and `parts` are any that it has made itself.

    `context` says what is added: nothing, the user's instructions, or those with skills and that much of the project.
    An input that must be cut keeps the lines with `keywords`. `triggers` is more text that may trigger a skill.
    """
    project, settings, redactor, user = runtime.project, runtime.settings, runtime.redactor, runtime.user
    skills, skill_texts, gathered, plugged = Choice([], []), [], [], []
    if context != "none" and context != "instructions":
        clues = evidence(inputs.texts, redactor, keywords)
        skills = choose_skills(
            project, user, runtime.skills, question, f"{clues}\n{triggers}", runtime.budget, kept_skills
        )
        told = skills.used
        if observed and observed.has_failing_tests:  # The shipped advice is about builds and environments.
            told = [(skill, why) for skill, why in told if skill.origin != "shipped" or skill.name in runtime.skills]
        skill_texts = skill_instructions(told, runtime.budget, redactor, user, show_size=bool(runtime.preview))
        if settings.project_context:
            given = [spool.name for spool in inputs.texts]
            gathered = project_parts(
                project,
                redactor,
                user,
                wanted=context,
                question=question,
                evidence=clues,
                given=given,
                snapshot=snapshot,
                observed=observed,
                task=keywords,
            )
        plugged = plugin_parts(project, settings, redactor, user, question)
    instructions = () if context == "none" else settings.instructions
    given_parts = [shaped_part(spool, keywords, project, redactor, user) for spool in inputs.texts]
    if any(part.suspects for part in gathered):
        tokens = check_tokens(observed)
        given_parts = [beside_suspects(part, tokens if part.title == "check" else None) for part in given_parts]
    toolset = tools and _toolset(runtime, tools, skills, inputs.texts)
    every_part = (*given_parts, *parts, *gathered, *plugged)
    notes = runtime.registry.server_notes(toolset.tools) if toolset else ()
    network = tools.network if tools and toolset else ""
    blocks = tuple(
        filter(None, (role, network, render_prompt("project") if gathered else "", *skill_texts, *instructions, *notes))
    )
    return Prompt(
        "\n\n".join(blocks), question, every_part, inputs.images, schema, titles=titles, tools=toolset, blocks=blocks
    )


def offered_tools(runtime: Runtime, toolset: Toolset | None) -> tuple[Tool, ...]:
    return toolset.open_gate(runtime.user, runtime.redactor, runtime.budget).tools if toolset else ()


def _toolset(runtime: Runtime, scope: ToolScope, skills: Choice, inputs: Sequence[Spool]) -> Toolset | None:
    """None if tools are off, the model has none, or there is no room for them."""
    if not runtime.settings.tools or not runtime.info.tools:
        return None
    active, budget = ActiveSkills([skill for skill, _ in skills.used]), runtime.budget
    denied = (command for skill in active.skills for command in skill.denied_commands)
    settings = replace(runtime.settings, deny=(*runtime.settings.deny, *denied))
    read_only = scope.read_only or settings.read_only
    project = scope.project or runtime.project
    built_in = runtime.registry.built_in_tools(
        project, result_tokens(budget), scope.sandbox, settings.deny, scope.check
    )
    external = runtime.registry.external_tools(read_only=read_only)
    tools = [*(tool for tool in built_in if tool.name not in scope.without), *external]
    from_servers = [tool for tool in external if tool.name.startswith("mcp_")]
    is_big = from_servers and estimate_tokens(describe_tools(from_servers)) > budget * MCP_TOOLS_SHARE
    if skills.offered or any(skill.folder for skill in active.skills):
        from cc.tools.builtin.use_skill import skill_tool

        room = int(budget * SKILL_OFFERS_SHARE)
        tools.append(skill_tool(skills.offered, active, runtime.project, runtime.redactor, runtime.user, room))
    readable = {spool.name: spool for spool in (*(scope.earlier_inputs or ()), *inputs)}
    toolset = Toolset((*tools, *scope.extra), settings, active, tuple(readable.values()), read_only, scope.required)
    on_demand = frozenset(tool.name for tool in from_servers if is_big)
    toolset = toolset._replace(on_demand=on_demand, expects_inputs=scope.earlier_inputs is not None)
    if not scope.required and estimate_tokens(describe_tools(offered_tools(runtime, toolset))) > budget * scope.share:
        runtime.user.note(f"a budget of {budget:,} tokens leaves no room for tools")
        return None
    return toolset
