"""The findings of `cc debug` as JSON."""

from collections.abc import Sequence
from typing import Any

from cc.cli.reports.record import describe_id, describe_test
from cc.debug.experiments import Experiments
from cc.debug.findings import FunctionCall, StackFrame, Variable
from cc.debug.report import looked_up

_MAX_FRAMES = 30


def describe_findings(experiments: Experiments, text: str) -> dict[str, Any]:
    found, redact = experiments.found, experiments.frames.values.redact
    chance = found.chance if found.chance and found.chance.runs else None
    return {
        "version": 1,
        "failed": bool(found.run),
        "kind": found.kind.value if found.run else None,
        "report": text,
        "test": found.test and describe_test(found.test._replace(message=redact(found.test.message))),
        "signal": found.signal or None,
        "running": found.running,
        "spins": found.spins,
        "stacks": [
            {"title": stack.title, "frames": [_frame(frame) for frame in stack.own_frames[:_MAX_FRAMES]]}
            for stack in found.stacks
        ],
        "calls": [_call(call) for call in sorted(found.calls, key=lambda call: call.steps)],
        "passing_test": found.passing_test or None,
        "passing_calls": [_call(call) for call in found.passing_calls],
        "polluters": [describe_id(test) for test in found.polluters],
        "decider": found.decider or None,
        "failures": chance and {"failed": chance.failures, "of": chance.runs},
        "command": found.command or None,
        "runs": experiments.runner.runs,
        "notes": found.notes,
        "looked_up": looked_up(experiments),
    }


def _frame(frame: StackFrame) -> dict[str, Any]:
    place = {"path": frame.path, "line": frame.line or None}
    return {"function": frame.function, **place, "variables": _variables(frame.variables)}


def _call(call: FunctionCall) -> dict[str, Any]:
    return {
        "function": call.function,
        "path": call.path,
        "line": call.line,
        "arguments": None if call.arguments is None else _variables(call.arguments),
        "ending": call.ending,
        "result": call.result.shown(),
    }


def _variables(variables: Sequence[Variable]) -> dict[str, str]:
    return {name: value.shown() for name, value in variables}
