"""Gets an answer that fits a JSON Schema: validate, repair once, else fail."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from cc.agent.json_reply import Adapter, read_json_reply
from cc.agent.limits import Limits
from cc.agent.request.assemble import Prompt
from cc.agent.runner import RunResult, run_prompt
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.errors import ModelError


class Structured(NamedTuple):
    value: Any
    result: RunResult


def run_structured(
    runtime: Runtime, prompt: Prompt, *, adapt: Adapter | None = None, check: Callable[[Any], str] = lambda value: ""
) -> Structured:
    """`prompt.schema` must be set. Raises `ModelError` if the second reply does not fit either.

    `check` says what else is wrong with a value that fits the schema.
    """
    schema = prompt.schema
    assert schema is not None
    # Some servers only enforce the schema, without showing it to the model.
    instruction = render_prompt("schema", schema=json.dumps(schema, separators=(",", ":")))
    prompt = prompt.with_system(instruction)
    limits = Limits(runtime.settings)
    result = run_prompt(runtime, prompt, limits=limits)
    value, problem = read_json_reply(result.answer(), schema, adapt)
    if problem := problem or check(value):
        runtime.user.note(f"the reply could not be used ({problem}); asking once more")
        repair = result.follow_up(render_prompt("repair", problem=problem))
        result = result._replace(outcome=run_prompt(runtime, repair, limits=limits, announce=False).outcome)
        value, problem = read_json_reply(result.answer(), schema, adapt)
    if problem:
        raise ModelError(f"the reply does not fit the schema, even after a repair: {problem}. Try a stronger model.")
    if problem := check(value):
        raise ModelError(f"the reply is wrong, even after a repair: {problem}. Try a stronger model.")
    return Structured(value, result)
