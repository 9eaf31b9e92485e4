"""Gets an answer that fits a JSON Schema: validate, repair once, else fail."""

import json
from typing import Any, NamedTuple

from cc.base.prompts import render_prompt
from cc.core.errors import ModelError
from cc.tasks.converse import Allowance, Exchange, converse
from cc.tasks.json_reply import Adapter, read_json_reply
from cc.tasks.prompt import Prompt
from cc.tasks.session import Session
from cc.tools.gate import Gate


class Structured(NamedTuple):
    value: Any
    exchange: Exchange


def converse_structured(
    session: Session, prompt: Prompt, gate: Gate | None = None, *, announce: bool = True, adapt: Adapter | None = None
) -> Structured:
    """`prompt.schema` must be set. Raises `ModelError` if the second reply does not fit either."""
    schema = prompt.schema
    assert schema is not None
    # Some servers only enforce the schema, without showing it to the model.
    instruction = render_prompt("schema", schema=json.dumps(schema, separators=(",", ":")))
    prompt = prompt._replace(system=f"{prompt.system}\n\n{instruction}".strip())
    allowance = Allowance(session)
    exchange = converse(session, prompt, gate, allowance=allowance, announce=announce)
    value, problem = read_json_reply(exchange.answer(), schema, adapt)
    if problem:
        session.user.note(f"the reply could not be used ({problem}); asking once more")
        question = render_prompt("repair", problem=problem)
        repair = Prompt(prompt.system, question, schema=schema, history=exchange.outcome.messages, whole=prompt.whole)
        exchange = exchange._replace(
            outcome=converse(session, repair, gate, allowance=allowance, announce=False).outcome
        )
        value, problem = read_json_reply(exchange.answer(), schema, adapt)
    if problem:
        raise ModelError(f"the reply does not fit the schema, even after a repair: {problem}. Try a stronger model.")
    return Structured(value, exchange)
