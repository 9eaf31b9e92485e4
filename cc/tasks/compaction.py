"""Summarises the oldest part of a long conversation."""

from collections.abc import Sequence
from dataclasses import replace

from cc.base.prompts import render_prompt
from cc.context.redaction import Redactor
from cc.context.spool import Spool
from cc.context.tokens import estimate_tokens
from cc.core.messages import Message
from cc.tasks.converse import converse
from cc.tasks.inputs import input_part
from cc.tasks.prompt import Prompt
from cc.tasks.session import Session
from cc.tasks.window import SHORTEST_TOKENS, shorten


def oldest_part(session: Session, messages: Sequence[Message]) -> int:
    """How many messages to summarise: none, until they outgrow half the window or three budgets.

    The rest begins with a user's message, so no call is parted from its result.
    """
    room = 3 * session.settings.budget
    if session.info.window:
        room = min(room, session.info.window // 2)
    sizes = [estimate_tokens(transcript([message])) for message in messages]
    if sum(sizes) <= room or sum(message.role == "user" for message in messages) < 2:
        return 0
    starts = (index for index, message in enumerate(messages) if message.role == "user")
    return next((start for start in starts if sum(sizes[start:]) <= room // 2), len(messages))


def summarise(session: Session, earlier_summary: str, messages: Sequence[Message]) -> str:
    cheaper = session.settings.models.get("compact")
    writer = session.enter_context(session.with_model(cheaper)) if cheaper else session
    room = writer.budget * 3 // 4 - estimate_tokens(earlier_summary)
    text = f"{earlier_summary}\n\n{transcript(_trimmed(messages, room, session.redactor))}".strip()
    with Spool.of_text(text, "the conversation") as spool:
        part = input_part(spool, session.redactor, "")
        return converse(writer, Prompt("", render_prompt("compact"), (part,))).answer()


def _trimmed(messages: Sequence[Message], room: int, redactor: Redactor) -> list[Message]:
    """Cuts only the longest messages, which hold logs and files, so that questions and answers stay whole."""
    sizes = [estimate_tokens(message.text) for message in messages]
    most = max(sizes)
    while most > SHORTEST_TOKENS and sum(min(size, most) for size in sizes) > room:
        most = most * 4 // 5
    return [
        replace(message, text=shorten(message, most, redactor)) if size > most else message
        for message, size in zip(messages, sizes, strict=True)
    ]


def transcript(messages: Sequence[Message]) -> str:
    blocks = []
    for message in messages:
        calls = "".join(f"\n> {call.name} {call.arguments}" for call in message.calls)
        blocks.append(f"## {message.role}\n{message.text.rstrip()}{calls}\n")
    return "\n".join(blocks)
