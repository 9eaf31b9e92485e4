"""Whether the code of a failure hints that it may not fail every time, or everywhere."""

import re
from collections.abc import Iterator
from enum import Flag, auto

from cc.debug.experiments import Experiments
from cc.debug.victim import Victim
from cc.knowledge.outline import definitions
from cc.proof.chance import failing_code, looks_unsteady
from cc.proof.tree import PatchedTree

_UNORDERED = re.compile(r"\b(?:frozen)?set\(|\{[^{}:\n]+(?:,| for )[^{}:\n]+\}|\.pop\(\)|Promise\.(?:race|any)|\bmap\[")
_RANDOM = re.compile(r"\bMath\.random\(|\brand(?:om)?\.(?![Ss]eed|Random|New)\w+\(|\brand\(")
_OF_TIME = re.compile(
    r"(?i)timestamp\b|localtime|mktime|astimezone|\btoday\(|\bnow\("
    r"|new Date\(|Date\.parse|time\.(?:Local|Unix)|strftime"
)
_SMALL_CHARS = 20_000


class Suspicion(Flag):
    NONE = 0
    CHANCE = auto()
    TIME_ZONE = auto()
    LIKELY_CHANCE = auto()  # It draws random numbers, or has passed under a probe.


def suspicion_of(experiments: Experiments, victim: Victim) -> Suspicion:
    suspicion = Suspicion.NONE
    for path, code in _involved_code(experiments, victim):
        if looks_unsteady(code) or (not path.endswith("js") and _UNORDERED.search(code)):
            suspicion |= Suspicion.CHANCE
        if _RANDOM.search(code):
            suspicion |= Suspicion.LIKELY_CHANCE
        if _OF_TIME.search(code):
            suspicion |= Suspicion.TIME_ZONE
    return suspicion


def _involved_code(experiments: Experiments, victim: Victim) -> Iterator[tuple[str, str]]:
    """The check, the test, and the functions that were seen. Where none was, all of a small project."""
    found, tree = experiments.found, PatchedTree(experiments.project, ())
    yield "", experiments.check
    for code in failing_code(victim.failure.record.failed[:1], tree):
        yield (victim.test.file if victim.test else ""), code
    places = {(call.path, call.line) for call in found.calls}
    places |= {(frame.path, frame.line) for stack in found.stacks for frame in stack.own_frames}
    for path in {path for path, _ in places}:
        text = tree.before(path)
        lines = text.split("\n")
        spans = [(one.first_line, one.last_line) for one in definitions(path, text) if one.is_function]
        for line in (line for own, line in places if own == path):
            first, last = max((span for span in spans if span[0] <= line <= span[1]), default=(line - 10, line + 10))
            yield path, "\n".join(lines[max(first, 1) - 1 : last])
    if not found.calls and len(experiments.frames.paths) < 50:
        texts = {path: tree.before(path) for path in experiments.frames.paths}
        if sum(map(len, texts.values())) < _SMALL_CHARS:
            yield from texts.items()
