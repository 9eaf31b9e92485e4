"""`--plan`: a plan before the edits, and a second opinion after them."""

from collections.abc import Callable

from cc.base.prompts import render_prompt
from cc.context.spool import Spool
from cc.core.changes import ChangeSet
from cc.core.errors import Stopped
from cc.core.messages import Event
from cc.tasks.converse import converse
from cc.tasks.fix.delivery import masked_patch
from cc.tasks.inputs import input_part
from cc.tasks.prompt import Prompt
from cc.tasks.session import Session
from cc.tools.gate import Gate


def agree_on_plan(
    session: Session, prompt: Prompt, gate: Gate | None, on_event: Callable[[Event], None]
) -> tuple[str, Prompt]:
    """The plan, and the prompt that has it carried out. Raises `Stopped` unless the user approves."""
    request = prompt._replace(question=f"{prompt.question}\n\n{render_prompt('plan')}")
    exchange = converse(session, request, gate, on_event=on_event)
    plan, user = exchange.answer(), session.user
    if user.assume_yes or not user.reachable:
        user.show(plan)
    if not user.confirm("Carry out this plan?", detail=plan):
        raise Stopped("the plan was not approved, so nothing was changed.")
    return plan, Prompt(prompt.system, render_prompt("plan_approved"), history=exchange.outcome.messages)


def review(session: Session, task: str, plan: str, changes: ChangeSet, gate: Gate | None) -> str:
    """The reviewer sees nothing of how the patch came about, so it does not share the author's assumptions."""
    session.user.note("reviewing the patch against the task")
    texts = {"the plan": plan, "the patch": masked_patch(changes, session.redactor)}
    spools = [session.enter_context(Spool.of_text(text, name)) for name, text in texts.items()]
    parts = tuple(input_part(spool, session.redactor, task) for spool in spools)
    return converse(session, Prompt(render_prompt("verify"), f"The task was:\n{task}", parts), gate).answer()
