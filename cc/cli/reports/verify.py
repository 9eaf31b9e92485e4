"""The verdict of `cc verify` as text, Markdown or GitHub annotations."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Literal

from cc.cli.reports.github import MAX_ANNOTATIONS, annotation
from cc.cli.reports.markdown import literal
from cc.core.wording import fenced
from cc.proof.telling import finding_lines, limit_lines, verdict_lines, warning_lines
from cc.proof.verdict import Proof, Remark

_TITLE = "cc verify"


def as_text(proof: Proof, excerpt: str) -> str:
    lines = [*verdict_lines(proof), *_remarks(proof)]
    if excerpt:
        lines.append(textwrap.indent(excerpt, "  | ", lambda line: True))
    return "\n".join(lines)


def as_markdown(proof: Proof, excerpt: str) -> str:
    items = [*(finding_lines(proof) if len(proof.findings) > 1 else ()), *_remarks(proof)]
    heading = f"## Verify: {literal(verdict_lines(proof)[0])}"
    blocks = (heading, "\n".join(f"- {literal(item)}" for item in items), excerpt and fenced(excerpt))
    return "\n\n".join(filter(None, blocks))


def as_annotations(proof: Proof) -> Iterator[str]:
    yield from _annotations("error", proof.findings)
    yield from _annotations("warning", proof.warnings)
    yield annotation("notice", "\n".join((verdict_lines(proof)[0], *limit_lines(proof))), title=_TITLE)


def _remarks(proof: Proof) -> list[str]:
    return [*(f"warning: {line}" for line in warning_lines(proof)), *limit_lines(proof)]


def _annotations(level: Literal["error", "warning"], remarks: Sequence[Remark]) -> Iterator[str]:
    for remark in remarks:
        file = remark.place.path if remark.place else remark.test and remark.test.file
        line = remark.place and remark.place.line
        yield annotation(level, remark.message, title=_TITLE, file=file or None, line=line or None)
    if len(remarks) > MAX_ANNOTATIONS:
        over = len(remarks) - MAX_ANNOTATIONS
        yield annotation("notice", f"{over:,} more of the {level}s are only in this step's log.", title=_TITLE)
