"""The parts of a request that come from the project and from plugins."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from cc.base.background import background
from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.excerpt import Part, Priority
from cc.core.user import User
from cc.knowledge.relevance import asks_about_project, may_name_files
from cc.text.failures.signs import may_show_failure
from cc.text.secrets.redactor import Redactor
from cc.workspace.project import Project

if TYPE_CHECKING:
    from cc.knowledge.gather.snapshot import ProjectSnapshot
    from cc.knowledge.suspects.clues import Observed

ProjectContext = Literal["rules", "if_relevant", "at_least_rules", "always"]
PLUGIN_SHARE = 0.15


def project_parts(
    project: Project,
    redactor: Redactor,
    user: User,
    *,
    wanted: ProjectContext,
    question: str,
    evidence: str,
    given: Sequence[str] = (),
    snapshot: "ProjectSnapshot | None" = None,
    observed: "Observed | None" = None,
    task: str = "",
) -> list[Part]:
    """`evidence` is a short, redacted excerpt of the input. `given` names the files that the request holds anyway."""
    certain = wanted in ("rules", "always") or asks_about_project(question, has_input=bool(evidence))
    files = [name for name in given if os.path.isfile(name)]
    possible = files or may_name_files(question) or may_show_failure(evidence) or may_name_files(evidence)
    if not (certain or possible or wanted == "at_least_rules") or project.is_broad:
        return []
    from cc.knowledge.gather.gatherer import Gatherer
    from cc.knowledge.gather.snapshot import ProjectSnapshot

    background(lambda: import_module("cc.providers.http.client"))  # The request needs it, and git leaves us idle.
    gatherer = Gatherer(snapshot or ProjectSnapshot(project), redactor, user)
    try:
        if wanted == "rules":
            return list(gatherer.rules())
        parts = gatherer.gather(question, evidence, files, certain=certain, observed=observed, task=task)
        return parts or (list(gatherer.rules()) if wanted == "at_least_rules" else [])
    except Error as error:  # A broken ignore file leaves it open what may be sent, but the question can be answered.
        user.warn(f"no project context: {error}")
        return []


def plugin_parts(project: Project, settings: Settings, redactor: Redactor, user: User, question: str) -> list[Part]:
    if not settings.plugins:
        return []
    from cc.knowledge.text_part import text_part
    from cc.tools.plugins import plugin_context

    found = plugin_context(project, settings, user, question)
    return [text_part(title, redactor.redact(text), Priority.BACKGROUND, PLUGIN_SHARE) for title, text in found]
