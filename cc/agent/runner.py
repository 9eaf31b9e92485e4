"""Puts a prompt to the model and runs the tool loop within the limits. Every request passes through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from cc.agent.limits import Limits
from cc.agent.request.assemble import Assembly, Prompt, assemble
from cc.agent.runtime import Runtime
from cc.agent.window import Window
from cc.core.errors import DryRun, Stopped, ToolsUnsupported
from cc.core.excerpt import Part
from cc.core.loop import Outcome, run_loop
from cc.core.messages import Event, Message, Reply, Request, ToolCall
from cc.text.budget import usable_window
from cc.tools.builtin.finish import FINISH, explanation_in
from cc.tools.gate import Gate

NOT_RUN = "Not run: a limit was reached."


class RunResult(NamedTuple):
    outcome: Outcome
    assembly: Assembly
    prompt: Prompt  # as it was run
    declined: int  # calls that the user did not approve

    @property
    def turn(self) -> tuple[Message, ...]:
        """The question and everything after it."""
        return self.outcome.messages[len(self.assembly.request.messages) - 1 :]

    def answer(self) -> str:
        """The model's final text. Raises `Stopped` if a limit came first."""
        if self.outcome.stopped:
            raise Stopped(f"stopped: {self.outcome.stopped}.")
        return self.outcome.answer

    def follow_up(self, question: str, *parts: Part) -> Prompt:
        """The prompt for the next turn of the same conversation."""
        return self.prompt._replace(question=question, parts=parts, images=(), history=self.outcome.messages)


def run_prompt(
    runtime: Runtime,
    prompt: Prompt,
    *,
    on_event: Callable[[Event], None] = lambda event: None,
    on_step: Callable[[Sequence[Message]], None] = lambda messages: None,
    limits: Limits | None = None,
    announce: bool = True,
) -> RunResult:
    """With `announce`, the user hears what was left out and redacted. A dry run raises `DryRun`.

    `on_step` gets the new messages as they come, the question first.
    """
    options = runtime.user, runtime.redactor, runtime.budget
    gate = prompt.tools.open_gate(*options) if prompt.tools else Gate((), runtime.settings, *options)
    assembly = assemble(prompt, prompt.declared or gate.tools, runtime.budget, runtime.redactor)
    if announce:
        for notice in assembly.notices():
            runtime.user.note(notice)
    if runtime.preview:
        runtime.preview(assembly, runtime.info)
        raise DryRun
    limits = limits or Limits(runtime.settings)
    turns = _Turns(runtime, gate, limits, whole=prompt.whole)
    on_step(assembly.request.messages[-1:])
    try:
        outcome = run_loop(
            turns.stream,
            assembly.request,
            turns.execute,
            limit=turns.limit,
            on_event=on_event,
            on_step=on_step,
            notice=limits.notice,
            conclude=explanation_in if FINISH in gate.tools else None,
        )
    except ToolsUnsupported:
        if prompt.tools is None or prompt.tools.required:
            raise
        runtime.user.note(f"{runtime.info.name} does not support tools, so it answers without them")
        plain = prompt._replace(tools=None, declared=None)
        return run_prompt(runtime, plain, on_event=on_event, limits=limits, announce=False)
    return RunResult(outcome, assembly, prompt, gate.declined)


class _Turns:
    def __init__(self, runtime: Runtime, gate: Gate, limits: Limits, *, whole: bool) -> None:
        self._model = runtime.model
        self._report = runtime.report
        self._gate = gate
        self._limits = limits
        window = runtime.info.window
        usable = window and usable_window(window, runtime.settings.max_output_tokens)
        self._window = Window(usable, runtime.redactor, runtime.user, whole=whole)

    def stream(self, request: Request) -> Iterator[Event]:
        if limit := self._limits.step_limit():
            raise Stopped(limit)
        for event in self._window.stream(self._model.stream, replace(request, deadline=self._limits.deadline)):
            if isinstance(event, Reply):
                self._limits.count(event)
                self._report("turn", text=event.message.text, calls=[call._asdict() for call in event.message.calls])
            elif limit := self._limits.time_limit():
                raise Stopped(limit)
            elif event.text:
                self._report("text", text=event.text)
            yield event

    def execute(self, calls: Sequence[ToolCall]) -> Iterator[Message]:
        for call, result in zip(calls, self._results(calls), strict=True):
            self._report("tool_result", id=call.id, name=call.name, text=result.text, failed=result.failed)
            yield result

    def _results(self, calls: Sequence[ToolCall]) -> Iterator[Message]:
        for reads, group in groupby(calls, self._gate.only_reads):
            for batch in [list(group)] if reads else ([call] for call in group):
                waited = self._gate.seconds_waited
                if self.limit():
                    yield from (Message("tool", NOT_RUN, answers=call, failed=True) for call in batch)
                else:
                    yield from self._gate.execute_together(batch) if batch[1:] else map(self._gate.execute, batch)
                self._limits.extend(self._gate.seconds_waited - waited)

    def limit(self) -> str:
        return self._limits.limit() or self._model.cost_limit()
