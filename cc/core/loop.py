"""The bounded tool loop: stream a turn, run its calls, and go round again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cc.core.errors import ModelError, Stopped
from cc.core.messages import Event, Message, Reply, Request, ToolCall

REPEAT_WARNING = "\n[This call has already given this same result. Try something else, or answer.]"
MAX_REPEATS = 5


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
    execute: Callable[[Sequence[ToolCall]], Iterable[Message]],
    *,
    limit: Callable[[], str],
    on_event: Callable[[Event], None],
    on_step: Callable[[Sequence[Message]], None] = lambda messages: None,
    notice: Callable[[], str] = str,
    conclude: Callable[[Message], str | None] | None = None,
) -> Outcome:
    """Run until the model answers, repeats itself, or meets a limit.

    `limit` names a limit that forbids further work. `stream` raises `Stopped` for one that forbids or cuts a turn.
    `on_step` gets the messages that each step adds, and `notice` is added to a step's last result.
    `conclude` gives the answer that a turn with calls holds, if any. It counts only if none of the calls has failed.
    """
    messages = request.messages
    seen: Counter[tuple[str, str, str]] = Counter()
    while not (reached := limit()):
        try:
            turn = _take_turn(stream(replace(request, messages=messages)), on_event)
        except Stopped as stop:
            return Outcome(messages, str(stop))
        if not turn.calls:
            on_step((turn,))
            return Outcome((*messages, turn))
        results = []
        for call, result in zip(turn.calls, execute(turn.calls), strict=True):
            key = (call.name, call.arguments, result.text)
            seen[key] += 1
            results.append(replace(result, text=result.text + REPEAT_WARNING) if seen[key] > 1 else result)
        if conclude and not any(result.failed for result in results) and (answer := conclude(turn)) is not None:
            # Some providers refuse a question that follows a tool's result, so the answer gets a message of its own.
            step = (turn, *results, Message("assistant", answer))
            on_step(step)
            return Outcome((*messages, *step))
        results[-1] = replace(results[-1], text=results[-1].text + notice())
        on_step((turn, *results))
        messages = (*messages, turn, *results)
        (name, _, _), repeats = seen.most_common(1)[0]
        if repeats >= MAX_REPEATS:
            return Outcome(messages, f"the model repeated the same {name} call {repeats} times; try a stronger model")
    return Outcome(messages, reached)


def _take_turn(events: Iterator[Event], on_event: Callable[[Event], None]) -> Message:
    turn = None
    for event in events:
        on_event(event)
        if isinstance(event, Reply):
            turn = event.message
    if turn is None:
        raise ModelError("the reply had no ending. Try again.")
    return turn
