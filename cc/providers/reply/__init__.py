"""Separates the answer from what else a model writes as text, in any wire format."""

from cc.core.messages import Message, Request
from cc.providers.reply.characters import CharacterJoiner
from cc.providers.reply.text_calls import CallFilter, read_text_calls
from cc.providers.reply.thinking import ThinkingFilter, UnopenedFilter, without_unopened_thinking


class ReplyText:
    """Feed it each piece of a reply's text, and it gives what may be shown."""

    def __init__(self, request: Request, *, holds: bool = False) -> None:
        """With `holds`, nothing is shown before a closing tag of reasoning, or else before `release`."""
        self._tools = {tool.name for tool in request.tools}
        self._characters, self._thinking = CharacterJoiner(), ThinkingFilter()
        self._unopened = UnopenedFilter(holds=holds)
        self._calls = CallFilter(tools_offered=bool(request.tools))
        self._shown: list[str] = []

    def feed(self, piece: str) -> str:
        text = self._thinking.feed(self._characters.feed(piece))
        return self._show(text if self._thinking.found else self._unopened.feed(text))

    def release(self) -> str:
        """What was held back for a closing tag, once no more text will come."""
        return self._show(self._unopened.release())

    def had_unopened_thinking(self) -> bool:
        text = "".join(self._shown) + self._calls.finish()
        return self._unopened.found or (not self._thinking.found and without_unopened_thinking(text) != text)

    def finish(self, *, has_calls: bool) -> tuple[str, Message]:
        """What is left to show, and the turn, with the calls that were written in it. Raises `BotchedCall`."""
        held = self._calls.finish() + self._thinking.feed(self._characters.finish()) + self._thinking.finish()
        text = "".join(self._shown) + held
        answer = text if self._thinking.found or self._unopened.found else without_unopened_thinking(text)
        said, calls = (answer, ()) if has_calls else read_text_calls(answer, self._tools)
        rest = "" if calls else min(held, answer, key=len)
        return rest, Message("assistant", said, calls=calls)

    def _show(self, text: str) -> str:
        self._shown.append(self._calls.feed(text))
        return self._shown[-1]
