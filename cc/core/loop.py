"""The bounded tool loop: stream a turn, run its calls, and go round again."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cc.core.errors import ModelError, Stopped
from cc.core.messages import Event, Message, Reply, Request, ToolCall

REPEAT_WARNING = "\n[This call has already given this same result. Try something else, or answer.]"
MAX_REPEATS = 4


class Outcome(NamedTuple):
    messages: tuple[Message, ...]  # the whole conversation; every call in it has its result
    stopped: str = ""  # the limit that ended the loop, in words

    @property
    def answer(self) -> str:
        last = self.messages[-1]
        return last.text if last.role == "assistant" else ""


def run_loop(
    stream: Callable[[Request], Iterator[Event]],
    request: Request,
    execute: Callable[[ToolCall], Message],
    *,
    max_steps: int,
    limit_reached: Callable[[], str],
    on_event: Callable[[Event], None],
) -> Outcome:
    """Run until the model answers without a call. `limit_reached` names a limit on tokens, cost or time, if any."""
    messages = request.messages
    seen: Counter[tuple[str, str, str]] = Counter()
    for step in range(1, max_steps + 1):
        if limit := limit_reached():
            return Outcome(messages, limit)
        try:
            turn = _take_turn(stream(replace(request, messages=messages)), on_event)
        except Stopped as stop:
            return Outcome(messages, str(stop))
        if not turn.calls:
            return Outcome((*messages, turn))
        # No turn is left to read the results, so the calls would act for nothing.
        if limit := limit_reached():
            return Outcome(messages, limit)
        results = []
        for call in turn.calls:
            result = execute(call)
            key = (call.name, call.arguments, result.text)
            seen[key] += 1
            results.append(replace(result, text=result.text + REPEAT_WARNING) if seen[key] > 1 else result)
        messages = (*messages, turn, *results)
        (name, _, _), repeats = seen.most_common(1)[0]
        if repeats >= MAX_REPEATS and step < max_steps:
            return Outcome(messages, f"the model made the same {name} call {repeats} times; try a stronger model")
    return Outcome(messages, f"the limit of {max_steps} steps was reached; raise it with --max-steps")


def _take_turn(events: Iterator[Event], on_event: Callable[[Event], None]) -> Message:
    turn = None
    for event in events:
        on_event(event)
        if isinstance(event, Reply):
            turn = event.message
    if turn is None:
        raise ModelError("the reply had no ending. Try again.")
    return turn
