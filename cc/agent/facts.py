"""The facts that are looked up for a failure, for the user and for any model."""

from collections.abc import Sequence

from cc.agent.request.inputs import evidence
from cc.agent.runtime import Runtime
from cc.core.errors import Error
from cc.core.excerpt import Part, Priority
from cc.core.sandbox import Finished
from cc.knowledge.text_part import text_part
from cc.text.spool.spool import Spool

_SHARE = 0.25


def look_up_facts(runtime: Runtime, texts: Sequence[Spool], keywords: str = "", command: str = "") -> list[str]:
    """The user sees them at once, since a model may take a while."""
    if not (texts and runtime.settings.project_context):
        return []
    from cc.knowledge.lookups.table import as_screen, look_up

    facts = look_up(evidence(texts, runtime.redactor, keywords), runtime.project, runtime.redactor, command)
    runtime.user.show(as_screen(facts))
    return facts


def require_runnable(runtime: Runtime, finished: Finished) -> None:
    """Raises `Error` if the shell could not even start the check, and shows why that may be."""
    from cc.sandbox.endings import why_unrunnable

    if complaint := why_unrunnable(finished):
        with Spool.of_text(finished.output, "check") as output:
            look_up_facts(runtime, [output])
        raise Error(f"cannot run the check: {runtime.strict_redactor.redact(complaint)}")


def account_for_it(facts: Sequence[str], causes: Sequence[str]) -> bool:
    """Whether they explain the lines that name the failure, and not just some other message of the log."""
    from cc.knowledge.lookups.scene import REMEDY
    from cc.knowledge.lookups.table import is_looked_up

    return any(fact.startswith(REMEDY) for fact in facts) and is_looked_up("\n".join(causes))


def facts_parts(facts: Sequence[str]) -> list[Part]:
    if not facts:
        return []
    from cc.knowledge.lookups.table import TITLE

    return [text_part(TITLE, "\n".join(facts), Priority.INPUT, _SHARE)]
