"""The form of the model's reply, and the check of each finding in it against the real file."""

import os
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from cc.agent.runtime import Runtime
from cc.core.errors import ToolError
from cc.tasks.review.findings import Finding, Severity
from cc.tasks.review.quotes import find_quote
from cc.tasks.review.source import ReviewedFile, whole_source
from cc.text.diffs.secrets import redact_sides

_TEXT = {"type": "string"}
_OPTIONAL_TEXT = {"type": ["string", "null"]}
_FINDING: dict[str, Any] = {
    "type": "object",
    "properties": {
        "path": _TEXT,
        "line": {"type": "integer"},
        "quote": _TEXT,
        "explanation": _TEXT,
        "severity": {"type": "string", "enum": [severity.value for severity in Severity]},
        "fix": _OPTIONAL_TEXT,
        "convention": _OPTIONAL_TEXT,
    },
    "required": ["path", "line", "quote", "explanation", "severity", "fix", "convention"],
    "additionalProperties": False,  # Only a closed schema is enforced by OpenAI and its like.
}
_QUOTE_CHARS = 2000
_SEVERITY_WORDS = {
    **dict.fromkeys(("error", "critical", "blocker", "fatal", "high", "major"), Severity.ERROR),
    **dict.fromkeys(("warning", "warn", "medium", "moderate"), Severity.WARNING),
    **dict.fromkeys(("note", "notice", "info", "low", "minor", "nit", "style", "suggestion"), Severity.NOTE),
}


def reply_schema(*, small: bool) -> dict[str, Any]:
    # A small model repeats its first finding until the schema stops it.
    findings = {"type": "array", "items": _FINDING, **({"maxItems": 3} if small else {})}
    return {
        "type": "object",
        "properties": {"findings": findings},
        "required": ["findings"],
        "additionalProperties": False,
    }


def mend_reply(reply: Any) -> Any:
    """Put right what can mean only one thing. Anything else is left for the schema to refuse."""
    findings = reply.get("findings") if isinstance(reply, dict) else reply
    # An empty bare list may be the end of an excuse, so it never stands for "clean".
    if not isinstance(findings, list) or not (findings or isinstance(reply, dict)):
        return reply
    return {"findings": [_mended(claim) if isinstance(claim, dict) else claim for claim in findings]}


def _mended(claim: dict[str, Any]) -> dict[str, Any]:
    mended = {"fix": None, "convention": None} | {key: claim[key] for key in _FINDING["required"] if key in claim}
    if line := re.fullmatch(r"L?([0-9]{1,9})(?: *- *L?[0-9]+)?", str(claim.get("line")).strip()):
        mended["line"] = int(line[1])
    if severity := _SEVERITY_WORDS.get(str(claim.get("severity")).strip().lower()):
        mended["severity"] = severity.value
    return mended


def check_claim(
    runtime: Runtime, claim: Mapping[str, Any], sources: Sequence[ReviewedFile], citations: Collection[str]
) -> Finding | None:
    """None if the quote is nowhere in the file. A citation counts only if the model was shown it."""
    # --no-redact is about what is sent. A report is read by many, and often kept.
    redactor = runtime.strict_redactor
    for source in _named(runtime, claim["path"].strip(), sources):
        if place := find_quote(source, claim["quote"], int(claim["line"])):
            safe = source.lines if runtime.settings.redact else redact_sides(source.lines, redactor)
            quote = textwrap.dedent("\n".join(safe[index].text for index in place.indexes))
            explanation, quote, fix = (
                redactor.redact(text).strip("\n").rstrip()
                for text in (claim["explanation"], quote, claim.get("fix") or "")
            )
            convention = _cited(claim.get("convention") or "", citations)
            severity = Severity(claim["severity"])
            return Finding(
                source.path, place.line, severity, explanation, quote[:_QUOTE_CHARS], fix or None, convention
            )
    return None


def _named(runtime: Runtime, path: str, sources: Sequence[ReviewedFile]) -> list[ReviewedFile]:
    """A file under review, one that the model looked up, or one whose folders it got wrong."""
    path = os.path.normpath(path)
    if exact := [source for source in sources if source.path == path]:
        return exact
    near = [source for source in sources if _ends_alike(source.path, path)]
    with suppress(ToolError):
        return [whole_source(runtime.guard, path), *near]
    return near


def _ends_alike(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _cited(claimed: str, citations: Collection[str]) -> str | None:
    exact = [citation for citation in citations if citation in claimed]
    same_file = [citation for citation in citations if citation.rpartition(":")[0] in claimed]
    return max(exact, key=len, default=None) or next(iter(same_file), None)
