"""Keeps a growing conversation inside the model's window."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from cc.agent.request.assemble import describe_tools
from cc.core.errors import ContextOverflow
from cc.core.messages import Event, Message, Request, Text
from cc.core.user import User
from cc.text.budget import usable_window
from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten_text
from cc.text.tokens import estimate_tokens

SHORTEST_TOKENS = 150


def request_tokens(request: Request) -> int:
    texts = [request.system, describe_tools(request.tools)]
    for message in request.messages:
        texts += message.text, *(call.arguments for call in message.calls)
    return estimate_tokens("\n".join(texts))


class Window:
    def __init__(self, tokens: int | None, redactor: Redactor, user: User, *, whole: bool = False) -> None:
        """`tokens` is what a request may fill, if that is known. With `whole`, only tool results are shortened."""
        self._roles = ("tool",) if whole else ("tool", "user")
        self._tokens = tokens
        self._redactor = redactor
        self._user = user
        self._told = False
        self._shortened: dict[int, Message] = {}  # by position, so that later requests keep the same prefix

    def stream(self, stream: Callable[[Request], Iterator[Event]], request: Request) -> Iterator[Event]:
        """Send the request. If the server says that it overflows, condense it further and try once more."""
        # The first request was fitted by a better count than the estimate.
        sent = self._fitted(request) if len(request.messages) > 1 else request
        if self._shortened and not self._told:
            self._note("the conversation has outgrown the model's window, so older parts of it are condensed")
        began = False
        try:
            for event in stream(sent):
                began = began or (isinstance(event, Text) and bool(event.text))
                yield event
        except ContextOverflow as overflow:
            half = request_tokens(sent) // 2
            self._tokens = min(half, usable_window(overflow.window, None)) if overflow.window else half
            if began or (smaller := self._fitted(request)) == sent:
                raise
            self._note("the request did not fit the model's window; condensing it further and trying again")
            yield from stream(smaller)

    def _note(self, text: str) -> None:
        self._told = True
        self._user.note(text)

    def _fitted(self, request: Request) -> Request:
        messages = [self._shortened.get(index, message) for index, message in enumerate(request.messages)]
        excess = request_tokens(replace(request, messages=tuple(messages))) - self._tokens if self._tokens else 0
        # Old tool results go first, then what the user sent. The model's own turns may be signed.
        order = sorted(range(len(messages)), key=lambda index: messages[index].role != "tool")
        for index in order:
            message = messages[index]
            if excess > 0 and message.role in self._roles and (size := estimate_tokens(message.text)) > SHORTEST_TOKENS:
                text = shorten_message(message, max(SHORTEST_TOKENS, size - excess), self._redactor)
                messages[index] = self._shortened[index] = replace(message, text=text)
                excess -= size - estimate_tokens(text)
        return replace(request, messages=tuple(messages))


def shorten_message(message: Message, tokens: int, redactor: Redactor) -> str:
    # A user's message ends with the question, after the last fenced part.
    material, fence, question = message.text.rpartition("```\n\n")
    if message.role != "user" or not fence:
        return shorten_text(message.text, redactor, Limit(tokens=tokens), lines_only=True)
    room = max(SHORTEST_TOKENS, tokens - estimate_tokens(question))
    text = shorten_text(material + fence.strip(), redactor, Limit(tokens=room), question=question, lines_only=True)
    return f"{text.rstrip()}\n\n{question}"
