"""`--plan`: a plan before the edits, and a second opinion after them."""

from collections.abc import Callable

from cc.agent.editing.patch import masked_patch
from cc.agent.editing.question import NO, YES, is_sentence
from cc.agent.prompt import build_prompt
from cc.agent.request.assemble import Prompt
from cc.agent.request.inputs import input_part
from cc.agent.runner import RunResult, run_prompt
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.base.text_files import decode_text
from cc.core.changes import ChangeSet
from cc.core.errors import Stopped
from cc.core.user import User
from cc.text.spool.spool import Spool
from cc.tools.toolset import Toolset


def agree_on_plan(user: User, prompt: Prompt, take_turn: Callable[[Prompt], RunResult]) -> tuple[str, Prompt]:
    """The plan, and the prompt that has it carried out. Raises `Stopped` unless the user approves."""
    turn = take_turn(
        prompt._replace(question=f"{prompt.question}\n\n{render_prompt('plan')}", tools=_read_only(prompt))
    )
    plan = turn.answer()
    while (answer := _ask(user, plan)).lower() not in YES:
        if answer.lower() in NO:
            raise Stopped("the plan was not approved, so nothing was changed.")
        if answer.lower() == "e":
            plan = decode_text(user.edit(plan.encode(), ".md") or b"").replace("\r\n", "\n").strip() or plan
        elif is_sentence(answer):
            turn = take_turn(turn.follow_up(render_prompt("plan_again", words=answer)))
            plan = turn.answer()
    approval = render_prompt("plan_approved" if plan == turn.answer() else "plan_edited", plan=plan)
    return plan, turn.follow_up(approval)._replace(tools=prompt.tools)


def _ask(user: User, plan: str) -> str:
    question = "Carry out this plan?"
    if user.assume_yes or not user.reachable:
        user.show(plan)
        return "y" if user.confirm(question) else "n"
    menu = "e: edit the plan\nor type a sentence, and the model revises the plan"
    return user.prompt(f"{question} [y/N]", detail=f"{plan}\n\n{menu}")


def review(runtime: Runtime, task: Prompt, plan: str, changes: ChangeSet) -> str:
    """The reviewer sees nothing of how the patch came about, so it does not share the author's assumptions."""
    runtime.user.note("reviewing the patch against the task")
    texts = {"the plan": plan, "the patch": masked_patch(changes, runtime.redactor)}
    spools = [runtime.enter_context(Spool.of_text(text, name)) for name, text in texts.items()]
    parts = tuple(input_part(spool, runtime.redactor, task.question) for spool in spools)
    prompt = build_prompt(runtime, render_prompt("verify"), f"The task was:\n{task.question}", parts=parts)
    return run_prompt(runtime, prompt._replace(tools=_read_only(task))).answer()


def _read_only(prompt: Prompt) -> Toolset | None:
    return prompt.tools and prompt.tools._replace(read_only=True)
