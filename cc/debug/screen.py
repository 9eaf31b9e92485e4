"""Puts the findings on one screen. Where they do not fit, the least telling lines go."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cc.core.wording import clip, counted, first_names
from cc.debug.findings import FailureKind, Findings, FunctionCall, Stack, StackFrame, Variable
from cc.workspace.kinds import is_test

WIDTH = 200
_MESSAGE_LINES = 12
_FRAMES = 12
_FRAMES_WITH_LOCALS = 4
_STACKS = 6


class ScreenLine(NamedTuple):
    rank: float  # The lowest are kept.
    text: str
    heading: "ScreenLine | None" = None  # shown with it, and only with one of its lines


def screen(found: Findings, chars: int, output: str = "") -> str:
    """`output` is what matters of the check's own, for where the experiments do not explain it."""
    width = min(WIDTH, max(60, chars // 3))
    lines = [*_summary(found, width)]
    lines += (ScreenLine(3.5 + at / 4, clip(line, width)) for at, line in enumerate(output.splitlines()))
    shows_calls = found.kind != FailureKind.EXCEPTION and bool(found.calls)
    for at, stack in enumerate(found.stacks[:_STACKS]):
        lines += _stack(stack, found, 1.5 * at + (4 if shows_calls else 0), width)
    lines += _calls(found, 2 if shows_calls else 9, width)
    lines += (ScreenLine(3, clip(note, width)) for note in found.notes)
    kept: set[int] = set()
    headings: set[ScreenLine] = set()
    for at in sorted(range(len(lines)), key=lambda at: lines[at].rank):
        heading = lines[at].heading
        size = len(lines[at].text) + 1 + (len(heading.text) + 1 if heading and heading not in headings else 0)
        if size <= chars:
            chars -= size
            kept.add(at)
            headings.update(filter(None, [heading]))
    texts = []
    for line in (lines[at] for at in sorted(kept)):
        if line.heading in headings:
            headings.remove(line.heading)
            texts.append(line.heading.text)
        texts.append(line.text)
    return "\n".join(texts)


def call_text(call: FunctionCall, width: int) -> str:
    place = f"  ({call.path}:{call.line})"
    room = max(40, width - len(call.function) - len(place) - 12)
    result = call.result.shown(room * 3 // 5)
    outcome = f"-> {result}" if call.ending == "returns" else f"{call.ending} {result or 'nothing'}"
    if call.changed:
        outcome += f", and {call.changed.name} is now {call.changed.value.shown(room // 2)}"
    given = "..." if call.arguments is None else _listed(call.arguments, max(30, room - len(outcome)), "=")
    return f"{call.function}({given}) {outcome}{place}"


def _summary(found: Findings, width: int) -> Iterator[ScreenLine]:
    run, test = found.run, found.test
    if run:
        yield ScreenLine(0, clip(f"{'On one run, the' if found.passes else 'The'} check {run.summary}.", width))
    elif found.passes:
        yield ScreenLine(0, f"The check never failed in {counted(found.passes, 'run')}.")
    if test and found.kind != FailureKind.HANG:
        yield ScreenLine(0.5, clip(f"Failed: {test.id}", width))
        for at, line in enumerate([line for line in test.message.splitlines() if line.strip()][:_MESSAGE_LINES]):
            is_change = line.lstrip().startswith(("-", "+")) and "where " not in line  # of a diff
            yield ScreenLine(1 + (0.25 if is_change else 1.5) * at, f"  {clip(line, width)}")
    if run and (others := [str(other.id) for other in run.record.failed[1:]]):
        yield ScreenLine(2.5, clip(f"Not examined: {first_names(others, 3)}", width))
    for sentence in (*found.facts, *_sentences(found)):
        yield ScreenLine(0.2, clip(sentence, 2 * width))
    if found.command:
        yield ScreenLine(0.8, f"  {found.command}", ScreenLine(0, "This makes it fail:"))


def _sentences(found: Findings) -> Iterator[str]:
    if found.running:
        yield f"Running: {first_names(found.running, 3)}"
    if found.spins is not None:
        yield "It spins: it keeps the processor busy." if found.spins else "It waits: it leaves the processor idle."
    if found.polluters:
        names = [str(test) if test.name else f"{test.file} is imported" for test in found.polluters]
        yield f"It passes alone, and fails after {' and '.join(names)}."
    if found.chance and found.chance.runs:
        yield f"It failed in {found.chance.failures} of {counted(found.chance.runs, 'run')}."
    if found.kind == FailureKind.FLAKY and found.decider:
        yield f"What decides it: {'' if found.decider.endswith('s') else 'the '}{found.decider}."
    elif found.kind == FailureKind.FLAKY:
        yield "It is flaky, and nothing was found that decides it." if found.has_sought_cause else "It is flaky."


def _stack(stack: Stack, found: Findings, rank: float, width: int) -> Iterator[ScreenLine]:
    title = stack.title
    if found.kind not in (FailureKind.HANG, FailureKind.CRASH) and not title.startswith("It came of"):
        title = "The stack, from the innermost frame" if len(stack.own_frames) > 1 else "Where it failed"
    heading = ScreenLine(0, f"{clip(title, width) or 'The stack, from the innermost frame'}:")
    if not stack.frames:
        yield ScreenLine(rank + 1, clip(title, width))
        return
    # The library function that the project has called, which says what it waits for or what has failed.
    first_own = next((at for at, frame in enumerate(stack.frames) if frame.is_own), None)
    outside = stack.frames[:8] if first_own is None else stack.frames[max(0, first_own - 1) : first_own]
    if found.kind in (FailureKind.HANG, FailureKind.CRASH, FailureKind.EXCEPTION):
        yield from (
            ScreenLine(rank + 3, f"  {_place(frame, width)}", heading) for frame in outside if frame.function != "??"
        )
    # A recursion repeats its frames.
    frames = list({(frame.function, frame.path, frame.line): frame for frame in reversed(stack.own_frames)}.values())
    frames.sort(key=stack.own_frames.index)
    for at, frame in enumerate(frames[:_FRAMES]):
        yield ScreenLine(rank + 1 + 0.6 * at, f"  {_place(frame, width)}", heading)
        if at < _FRAMES_WITH_LOCALS:
            if frame.source:
                yield ScreenLine(rank + 1.7 + 1.5 * at, f"      | {clip(frame.source, width)}", heading)
            for number, text in enumerate(_variable_lines(frame, width - 6)):
                late = 2 if is_test(frame.path) and at else 0
                yield ScreenLine(rank + 1.5 + 1.5 * at + 1.2 * number + late, f"      {text}", heading)
    if len(stack.own_frames) > min(len(frames), _FRAMES) + 2:
        how = "It is deep in recursion." if len(frames) < len(stack.own_frames) / 2 else "More frames are left out."
        yield ScreenLine(rank + 2.5, f"  {how}", heading)


def _place(frame: StackFrame, width: int) -> str:
    where = f" at {frame.path}:{frame.line}" if frame.line else f" ({frame.path})" if frame.path else ""
    return f"in {clip(frame.function, width // 2)}{where}"


def _variable_lines(frame: StackFrame, width: int) -> list[str]:
    """Those that its line names come first."""
    named = set(re.findall(r"[\w$]+", frame.source))
    lines: list[str] = []
    for name, value in sorted(frame.variables, key=lambda variable: variable.name not in named):
        text = f"{name} = {value.shown(width - len(name) - 3 if name in named else width // 2)}"
        if lines and len(lines[-1]) + len(text) + 2 <= min(width, 110):
            lines[-1] += f", {text}"
        else:
            lines.append(text)
    return lines[:6]


def _calls(found: Findings, rank: float, width: int) -> Iterator[ScreenLine]:
    heading = ScreenLine(0, "Calls in the failing test, in order:")
    if found.calls_are_early:
        yield ScreenLine(3, "The test is long, so only its first calls were recorded.")
    ranks = {call: rank + 0.4 * at for at, call in enumerate(found.calls)}
    for call in sorted(found.calls, key=lambda call: call.steps):
        depth = sum(other.steps[0] < call.steps[0] < other.steps[1] for other in found.calls)
        yield ScreenLine(ranks[call], f"  {' ' * min(depth, 6)}{call_text(call, width - 20)}", heading)
    heading = ScreenLine(0, clip(f"In a test that passes, {found.passing_test}", width) + ":")
    for at, call in enumerate(found.passing_calls):
        yield ScreenLine(rank + 3 + 1.5 * at, f"  {call_text(call, width - 20)}", heading)


def _listed(variables: Sequence[Variable], chars: int, sign: str) -> str:
    """The shortest get all that they need, and the others share the rest."""
    texts = {}
    waiting = sorted(variables, key=lambda variable: len(variable.value.shown()))
    for at, (name, value) in enumerate(waiting):
        texts[name] = f"{name}{sign}{value.shown(chars // (len(waiting) - at) - len(name) - 3)}"
        chars -= len(texts[name]) + 2
    return ", ".join(texts[name] for name, _ in variables)
