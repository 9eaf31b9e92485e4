"""The places that the findings point to, for the ranking of suspects."""

from cc.checks.run import CheckRun
from cc.core.results import Place
from cc.debug.findings import FailureKind, Findings
from cc.knowledge.suspects.clues import Observed, Witnessed
from cc.workspace.kinds import is_test

_FRAMES = 4
_STACKS = 4
_TESTS = 20
_REASONS = {FailureKind.CRASH: "it is on the stack of the crash", FailureKind.HANG: "it is on the stack of the hang"}


def with_findings(observed: Observed, run: CheckRun, found: Findings) -> Observed:
    if found.chance and found.chance.runs:
        observed = observed._replace(blamed={})  # Without those lines, it may have passed by luck.
    failed = tuple(test.id for test in run.record.failed)
    is_explained = bool(found.test and found.test.message and found.stacks)
    places = [Place(frame.path, frame.line) for stack in found.stacks[:1] for frame in stack.own_frames]
    places += (test.place for test in run.record.failed[:_TESTS] if test.place)
    warnings = tuple(one.place for one in run.record.diagnostics if one.severity == "warning")
    observed = observed._replace(places=tuple(places), warnings=warnings)
    observed = observed._replace(failed=failed, polluters=tuple(found.polluters), is_explained=is_explained)
    if found.kind == FailureKind.EXCEPTION:
        return observed._replace(raised=_frames(found, "it is on the stack of the exception"))
    return observed._replace(witnessed=_frames(found, _REASONS[found.kind])) if found.kind in _REASONS else observed


def _frames(found: Findings, reason: str) -> tuple[Witnessed, ...]:
    return tuple(
        Witnessed(frame.path, frame.line, 0.7**depth * (0.5 if is_test(frame.path) else 1), reason)
        for stack in found.stacks[:_STACKS]
        for depth, frame in enumerate(stack.own_frames[:_FRAMES])
        if frame.line
    )
