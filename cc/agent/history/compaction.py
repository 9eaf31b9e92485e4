"""Summarises the oldest part of a long conversation."""

from collections.abc import Sequence
from dataclasses import replace

from cc.agent.prompt import build_prompt
from cc.agent.request.inputs import input_part
from cc.agent.runner import run_prompt
from cc.agent.runtime import Runtime
from cc.agent.window import SHORTEST_TOKENS, shorten_message
from cc.base.prompts import render_prompt
from cc.core.messages import Message
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens


def oldest_part(runtime: Runtime, messages: Sequence[Message]) -> int:
    """How many messages to summarise: none, until they outgrow half the window or three budgets.

    The rest begins with a user's message, so no call is parted from its result.
    """
    room = 3 * runtime.settings.budget
    if runtime.info.window:
        room = min(room, runtime.info.window // 2)
    sizes = [estimate_tokens(transcript([message])) for message in messages]
    if sum(sizes) <= room or sum(message.role == "user" for message in messages) < 2:
        return 0
    starts = (index for index, message in enumerate(messages) if message.role == "user")
    return next((start for start in starts if sum(sizes[start:]) <= room // 2), len(messages))


def summarise(runtime: Runtime, earlier_summary: str, messages: Sequence[Message]) -> str:
    cheaper = runtime.settings.models.get("compact")
    writer = runtime.enter_context(runtime.with_model(cheaper)) if cheaper else runtime
    room = writer.budget * 3 // 4 - estimate_tokens(earlier_summary)
    text = f"{earlier_summary}\n\n{transcript(_trimmed(messages, room, runtime.redactor))}".strip()
    with Spool.of_text(text, "the conversation") as spool:
        part = input_part(spool, runtime.redactor, "")
        return run_prompt(writer, build_prompt(writer, "", render_prompt("compact"), parts=[part])).answer()


def _trimmed(messages: Sequence[Message], room: int, redactor: Redactor) -> list[Message]:
    """Cuts only the longest messages, which hold logs and files, so that questions and answers stay whole."""
    sizes = [estimate_tokens(message.text) for message in messages]
    most = max(sizes)
    while most > SHORTEST_TOKENS and sum(min(size, most) for size in sizes) > room:
        most = most * 4 // 5
    return [
        replace(message, text=shorten_message(message, most, redactor)) if size > most else message
        for message, size in zip(messages, sizes, strict=True)
    ]


def transcript(messages: Sequence[Message]) -> str:
    blocks = []
    for message in messages:
        calls = "".join(f"\n> {call.name} {call.arguments}" for call in message.calls)
        blocks.append(f"## {message.role}\n{message.text.rstrip()}{calls}\n")
    return "\n".join(blocks)
