"""What the model is told besides the question: its role, the user's instructions, skills and the project."""

from collections.abc import Callable
from typing import NamedTuple

from cc.base.settings.schema import Settings
from cc.core.excerpt import Part
from cc.core.tool import Tool
from cc.tasks.session import Session


class Briefing(NamedTuple):
    system: str
    parts: tuple[Part, ...]
    settings: Settings  # the session's, narrowed by the skills in use
    permits: Callable[[str], bool] = lambda name: True  # whether a tool of this name may be offered
    tools: tuple[Tool, ...] = ()


def prepare(session: Session) -> None:
    """Gather what does not depend on the input. Called on another thread while the input is being written."""


def brief(session: Session, role: str, question: str, evidence: str) -> Briefing:
    """`role` is the command's own system prompt. `evidence` is a short, redacted excerpt of the input."""
    return Briefing("\n\n".join((role, *session.settings.instructions)), (), session.settings)
