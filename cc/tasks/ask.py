"""`cc ask`: answer a question about the input, looking things up but changing nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cc.agent.facts import account_for_it, facts_parts, look_up_facts
from cc.agent.history.conversation import Conversation
from cc.agent.prompt import ToolScope, build_prompt
from cc.agent.request.assemble import Prompt
from cc.agent.request.inputs import Inputs, evidence, guarded_diffs, input_part
from cc.agent.request.pointing import Pointing, points_at
from cc.agent.runner import RunResult, run_prompt
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.errors import Error, NoModel
from cc.core.excerpt import Part, Priority
from cc.core.messages import Event
from cc.knowledge.text_part import text_part
from cc.workspace.guard import Guard

if TYPE_CHECKING:
    from cc.knowledge.gather.snapshot import ProjectSnapshot
    from cc.knowledge.suspects.clues import Observed

SMALL_MODEL_CHARS = 1500
NO_MODEL_CHARS = 2500


class Question(NamedTuple):
    text: str
    inputs: Inputs
    schema: Mapping[str, Any] | None = None
    tools: ToolScope = ToolScope()
    news: str = ""  # what the model should know has happened since its last turn
    role: str = "ask"  # the name of the system prompt
    snapshot: "ProjectSnapshot | None" = None
    observed: "Observed | None" = None  # of a check that has failed
    facts: Sequence[str] = ()  # that have been looked up


class Answer(NamedTuple):
    result: RunResult
    value: Any = None  # with a schema, the checked JSON value


def ask(
    runtime: Runtime, question: Question, on_event: Callable[[Event], None], conversation: Conversation | None = None
) -> Answer:
    if not question.text.strip() and not any(question.inputs):
        raise Error('nothing to ask about. Give a question or pipe something in: make 2>&1 | cc ask "why"')
    question = question._replace(inputs=guarded_diffs(runtime, question.inputs, runtime.guard))
    question = question._replace(facts=look_up_facts(runtime, question.inputs.texts, question.text))
    try:
        small = runtime.info.small
    except NoModel:
        if question.inputs.texts:
            runtime.user.show(evidence(question.inputs.texts, runtime.redactor, question.text, NO_MODEL_CHARS))
        raise
    prompt = _plain_prompt(runtime, question) if small else full_prompt(runtime, question, conversation)
    if conversation and conversation.history:
        conversation.compact()
    if conversation:
        prompt = conversation.continued(prompt.after(conversation.history))
    if prompt.schema is None:
        answer = Answer(run_prompt(runtime, prompt, on_event=on_event))
    else:
        from cc.agent.structured import run_structured

        value, result = run_structured(runtime, prompt)
        answer = Answer(result, value)
    if conversation:
        conversation.add_turn(question.text, answer.result.turn, question.inputs.texts)
    return answer


def full_prompt(runtime: Runtime, question: Question, conversation: Conversation | None) -> Prompt:
    prompt = build_prompt(
        runtime,
        render_prompt(question.role),
        question.text.strip() or render_prompt("ask_default"),
        question.inputs,
        parts=[*facts_parts(question.facts), *_conflicts(runtime, question)],
        context="if_relevant" if question.tools.check is None else "at_least_rules",
        keywords=question.text,
        tools=question.tools._replace(earlier_inputs=list(conversation.inputs.values()) if conversation else None),
        schema=question.schema,
        snapshot=question.snapshot,
        observed=question.observed,
        kept_skills=conversation.skills if conversation else (),
    )
    return prompt._replace(question=f"{question.news}\n\n{prompt.question}".lstrip())


def _conflicts(runtime: Runtime, question: Question) -> list[Part]:
    """Only a question about them pays for asking git."""
    if not (runtime.settings.project_context and re.search(r"(?i)conflict|merg|rebas|cherry|<{7}", question.text)):
        return []
    from cc.agent.request.conflicts import conflict_parts
    from cc.workspace.conflicts import read_conflicts

    guard = Guard(question.tools.project or runtime.project, runtime.redactor)
    return conflict_parts(guard, read_conflicts(runtime.project))


def _plain_prompt(runtime: Runtime, question: Question) -> Prompt:
    """One short user turn: all that a small model can follow."""
    from cc.text.failures.causes import likely_causes

    if runtime.skills:
        runtime.user.warn(f"{runtime.info.name} is too small to follow a skill, so --skill is ignored")
    texts, images = question.inputs
    # Any mention of a cause makes a small model invent a fault in input that has none.
    failed = [spool for spool in texts if likely_causes(spool, 1)]
    each = SMALL_MODEL_CHARS // max(1, len(texts))
    parts = [
        input_part(spool, runtime.redactor, question.text, chars=each) for spool in texts if spool not in failed[:1]
    ]
    name = "ask_small" if failed or question.facts else "ask_small_other"
    if failed:
        from cc.agent.small_prompts import short_failure

        causes, shown = short_failure(runtime, failed[0])
        runtime.user.show("\n".join(causes))  # The model will take a while.
        if points_at(question.text) == Pointing.FAILURE and account_for_it(question.facts, causes):
            # The source and the rest of the output would only tempt it to embroider.
            name, shown = "ask_small_facts", [text_part("Error", "\n".join(causes), Priority.INPUT, 1)]
        parts += shown
    parts += facts_parts(question.facts)
    text = render_prompt(name, question=question.text) if texts else question.text
    return build_prompt(
        runtime,
        "",
        text,
        Inputs(images=images),
        parts=parts,
        schema=question.schema,
        titles=bool(failed or question.facts),
    )
