"""A failure as a small model can take it in: its cause, and a few lines of the code."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cc.agent.runtime import Runtime
from cc.core.errors import Error
from cc.core.excerpt import Part, Priority
from cc.knowledge.gather.locate import locate
from cc.knowledge.gather.snapshot import ProjectSnapshot
from cc.knowledge.references import FileReference, find_references
from cc.knowledge.suspects.clues import Observed
from cc.knowledge.suspects.parts import suspect_parts
from cc.knowledge.text_part import text_part
from cc.text.failures.record import failed_tests
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool

CAUSE_CHARS = 900
_SOURCE_CHARS = 1100
_PLACES = 2
_ABOVE, _BELOW = 8, 3
_SHORT_FILE_LINES = 22


class ShortFailure(NamedTuple):
    causes: list[str]  # the lines that name it
    parts: list[Part]


def short_failure(runtime: Runtime, log: Spool, status: int | None = None) -> ShortFailure:
    limit = Limit(CAUSE_CHARS)
    shown = shorten(log, runtime.redactor, limit, brief=True, lines_only=True, with_list=False, status=status or 1)
    lines = [(number, line) for number, line in shown.numbered_lines() if number]
    text = "\n".join(line for _, line in lines)
    parts = [text_part("Output", text, Priority.INPUT, 1)]
    if runtime.settings.project_context and not runtime.project.is_broad:
        with suppress(Error):  # A broken ignore file leaves it open what may be sent.
            parts += _sources(runtime, text)
    return ShortFailure([line for number, line in lines if number in shown.causes], parts)


def _sources(runtime: Runtime, evidence: str) -> Iterator[Part]:
    room = _SOURCE_CHARS
    seen: set[str] = set()
    for path, first, last in _places(runtime, evidence):
        if path not in seen and len(seen) < _PLACES:
            seen.add(path)
            lines = runtime.guard.read(path).rstrip().split("\n")
            text = "\n".join(lines if len(lines) <= _SHORT_FILE_LINES else lines[max(0, first - 1) : last])
            if len(text) <= room:
                room -= len(text)
                yield text_part(path, text, Priority.NAMED, 1)


def _places(runtime: Runtime, evidence: str) -> Sequence[tuple[str, int, int]]:
    """A compiler's error is at the line that it names. A failed test's seldom is, and a linker's is in no source."""
    snapshot, references = ProjectSnapshot(runtime.project), find_references("", evidence)
    files = locate(snapshot, references)
    found = [(files[one.path], one) for one in references if one.path in files]
    at_lines = [(path, max(1, one.line - _ABOVE), max(one.line, _ABOVE) + _BELOW) for path, one in found if one.line]
    if not failed_tests(evidence):
        return at_lines
    named: dict[str, list[FileReference]] = {}
    for path, reference in found:
        named.setdefault(path, []).append(reference)
    parts = suspect_parts(runtime.guard, snapshot.files, evidence, named, Observed(), set())
    suspects = [(one.path, one.first_line, one.last_line) for part in parts for one in part.suspects]
    return [*suspects[:1], *at_lines]
