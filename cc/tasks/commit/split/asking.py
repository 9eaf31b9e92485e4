"""Asks the model for a plan. It only groups numbers and writes messages."""

from typing import Any

from cc.agent.prompt import build_prompt
from cc.agent.runtime import Runtime
from cc.agent.structured import run_structured
from cc.base.prompts import render_prompt
from cc.core.errors import ModelError
from cc.core.excerpt import Priority
from cc.knowledge.text_part import text_part
from cc.tasks.commit.compose import finish_message, read_template, style_parts, without_guidance
from cc.tasks.commit.message import WIDTH, read_reply
from cc.tasks.commit.split.hunks import Hunks
from cc.tasks.commit.split.listing import hunks_part
from cc.tasks.commit.split.plan import Planned, SplitPlan, flaws
from cc.tasks.commit.style import learn_style

_NUMBERS = {"type": "array", "items": {"type": "integer"}}
_COMMIT = {
    "type": "object",
    "properties": {"hunks": _NUMBERS, "subject": {"type": "string"}, "body": {"type": "string"}},
    "required": ["hunks", "subject", "body"],
    "additionalProperties": False,
}
_SCHEMA = {
    "type": "object",
    "properties": {"commits": {"type": "array", "items": _COMMIT}, "left_over": _NUMBERS},
    "required": ["commits", "left_over"],
    "additionalProperties": False,
}


def ask_for_plan(runtime: Runtime, hunks: Hunks, hint: str, earlier: SplitPlan | None, wish: str = "") -> SplitPlan:
    """`earlier` is a plan to start from, which may lack some hunks. `wish` says how to change it."""
    style, template = learn_style(runtime.project.cwd), read_template(runtime)
    role = "\n\n".join((render_prompt("split", width=WIDTH - len(style.ticket)), "\n".join(style.rules()))).strip()
    parts = [hunks_part(hunks, runtime.redactor), *style_parts(runtime, style, template)]
    if earlier:
        parts.append(text_part("The plan so far", runtime.redactor.redact(_outline(earlier)), Priority.INPUT, 1))
    task = render_prompt("split_again" if earlier else "split_first", count=len(hunks.by_number))
    question = "\n\n".join(filter(None, (hint and render_prompt("commit_hint", hint=hint), task, wish)))
    prompt = build_prompt(runtime, role, question, parts=parts, context="instructions", schema=_SCHEMA)

    def read(reply: Any) -> SplitPlan:
        commits = []
        for commit in reply["commits"]:
            draft = read_reply(f"{commit['subject']}\n\n{commit['body']}")
            message = finish_message(runtime, without_guidance(runtime, draft, template), style)
            commits.append(Planned(message, tuple(sorted(map(int, commit["hunks"])))))
        return SplitPlan(tuple(commits), tuple(sorted(map(int, reply["left_over"]))))

    def problem(reply: Any) -> str:
        try:
            return flaws(read(reply), hunks.by_number)
        except ModelError:
            return "a commit has no subject"

    prompt = prompt.with_system(runtime.settings.commit_style)._replace(whole=True)
    return read(run_structured(runtime, prompt, adapt=_with_defaults, check=problem).value)


def _with_defaults(reply: Any) -> Any:
    """A model whose server does not enforce the schema leaves out what is empty."""
    if not (isinstance(reply, dict) and isinstance(reply.get("commits"), list)):
        return reply
    commits = [{**one, "body": one.get("body") or ""} if isinstance(one, dict) else one for one in reply["commits"]]
    return {**reply, "commits": commits, "left_over": reply.get("left_over") or []}


def _outline(plan: SplitPlan) -> str:
    blocks = [
        f"Commit {at}, with the hunks {list(one.hunks)}:\n{one.message}" for at, one in enumerate(plan.commits, 1)
    ]
    return "\n".join((*blocks, f"Left over: {list(plan.left_over)}"))
