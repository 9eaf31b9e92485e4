"""What the model is told besides the question: its role, the user's instructions, skills and the project."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from cc.base.prompts import render_prompt
from cc.base.settings.schema import Settings
from cc.context.tokens import estimate_tokens
from cc.core.errors import Error
from cc.core.excerpt import Part, Priority
from cc.core.tool import Tool
from cc.knowledge.project.relevance import asks_about_project, may_name_files, shows_failure
from cc.knowledge.skills.catalog import load_catalog
from cc.knowledge.skills.choice import choose_skills
from cc.knowledge.skills.skill import Skill
from cc.tasks.session import Session
from cc.tools.gate import Veto

if TYPE_CHECKING:
    from cc.knowledge.project.survey import Survey

SKILLS_SHARE = 0.3
OFFERS_SHARE = 0.08
PLUGIN_SHARE = 0.15

# Each serves one request, so the next turn of a chat sees the project as it then is.
_prepared: "WeakKeyDictionary[Session, Survey]" = WeakKeyDictionary()


class Briefing(NamedTuple):
    system: str
    parts: tuple[Part, ...]
    settings: Settings  # the session's, narrowed by the skills in use
    permits: Callable[[str], bool] = lambda name: True  # whether a tool of this name may be offered
    tools: tuple[Tool, ...] = ()
    veto: Veto = lambda tool, arguments: ""  # a reason to refuse a call


def prepare(session: Session) -> None:
    """Start on what does not depend on the input. Called on another thread while the input is being written."""
    if _has_project(session):
        from cc.knowledge.project.gather import prepare_survey

        _prepared[session] = prepare_survey(session.project)
    load_catalog(session.project)
    import_module("cc.tools.skill")  # Most failures trigger a skill.


def brief(session: Session, role: str, question: str, evidence: str, given: Sequence[str] = ()) -> Briefing:
    """`role` is the command's own system prompt. `evidence` is a short, redacted excerpt of the input.

    `given` names the files that the request holds anyway.
    """
    settings = session.settings
    used, offered = choose_skills(session.project, session.user, session.skills, question, evidence, session.budget)
    wording = _skill_wording(session, used)
    parts = _project_parts(session, question, evidence, given)
    system = "\n\n".join((role, *([render_prompt("project")] if parts else ()), *wording, *settings.instructions))
    briefing = Briefing(system, (*parts, *_plugin_parts(session, question)), settings)
    return _with_skills(briefing, session, [skill for skill, _ in used], offered) if used or offered else briefing


def _skill_wording(session: Session, used: Sequence[tuple[Skill, str]]) -> list[str]:
    if not used:
        return []
    from cc.knowledge.text_part import beginning

    room, wording = int(session.budget * SKILLS_SHARE), []
    for skill, reason in used:
        excerpt = beginning(session.redactor.redact(f"Skill {skill.name}:\n{skill.prompt}"), room)
        tokens = estimate_tokens(excerpt.text)
        room -= tokens
        wording.append(excerpt.text)
        share = f": {tokens:,} tokens of the system prompt, {tokens / session.budget:.0%}" if session.preview else ""
        cut = "" if excerpt.whole else "; its text is cut to fit, so raise --budget"
        session.user.note(f"using the skill {skill.name} ({reason}){share}{cut}")
    return list(filter(None, wording))


def _with_skills(briefing: Briefing, session: Session, used: Sequence[Skill], offered: Sequence[Skill]) -> Briefing:
    from cc.tools.skill import ActiveSkills, skill_tool

    active = ActiveSkills(used)
    tools: tuple[Tool, ...] = ()
    if session.settings.tools and (offered or any(skill.folder for skill in used)):
        room = int(session.budget * OFFERS_SHARE)
        tools = (skill_tool(offered, active, session.project, session.redactor, session.user, room),)
    denied = (command for skill in used for command in skill.denied_commands)
    narrowed = replace(session.settings, deny=(*session.settings.deny, *denied))
    return briefing._replace(settings=narrowed, permits=active.permits, tools=tools, veto=active.veto)


def _has_project(session: Session) -> bool:
    return session.settings.project_context and not session.project.is_broad


def _project_parts(session: Session, question: str, evidence: str, given: Sequence[str]) -> list[Part]:
    certain = session.command not in ("ask", "chat") or asks_about_project(question, has_input=bool(evidence))
    files = [name for name in given if os.path.isfile(name)]
    possible = files or may_name_files(question) or shows_failure(evidence) or may_name_files(evidence)
    if not (certain or possible) or not _has_project(session):
        return []
    from cc.knowledge.project.gather import Gatherer
    from cc.knowledge.project.survey import Pending, Survey

    survey = _prepared.pop(session, Survey(session.project))
    Pending(lambda: import_module("cc.providers.http"))  # The request will need it, and git leaves us idle meanwhile.
    gatherer = Gatherer(survey, session.redactor, session.user)
    try:
        if session.command == "review":  # It brings the source around each change itself.
            return list(gatherer.rules())
        return gatherer.gather(question, evidence, files, certain=certain)
    except Error as error:  # A broken ignore file leaves it open what may be sent, but the question can be answered.
        session.user.warn(f"no project context: {error}")
        return []


def _plugin_parts(session: Session, question: str) -> list[Part]:
    if not session.settings.plugins:
        return []
    from cc.knowledge.text_part import text_part
    from cc.tools.plugins import plugin_context

    found = plugin_context(session.project, session.settings, session.user, question)
    return [text_part(title, session.redactor.redact(text), Priority.BACKGROUND, PLUGIN_SHARE) for title, text in found]
