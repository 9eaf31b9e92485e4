"""A proof in a few lines, for a person or a model."""

from collections.abc import Sequence

from cc.core.wording import clip, counted
from cc.proof.verdict import Kind, Proof
from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten_text

MOST_FINDINGS = 10
MOST_OTHERS = 5
_LINE_CHARS = 400
_EXCERPT_CHARS = 1500


def summary(proof: Proof) -> str:
    """What was shown, or why the patch is refused, in one line."""
    if proof.proven:
        return proof.shown
    if not proof.findings:
        return "no check was run on a patch"
    first, *others = proof.findings
    return _line(first.message) + (f" (and {counted(len(others), 'more finding')})" if others else "")


def verdict_lines(proof: Proof) -> list[str]:
    if len(proof.findings) > 1:
        return [f"not proven: {len(proof.findings):,} findings", *(f"  {line}" for line in finding_lines(proof))]
    return [f"{'proven' if proof.proven else 'not proven'}: {summary(proof)}"]


def finding_lines(proof: Proof) -> list[str]:
    return _capped([finding.message for finding in proof.findings], MOST_FINDINGS)


def warning_lines(proof: Proof) -> list[str]:
    return _capped([warning.message for warning in proof.warnings], MOST_OTHERS)


def limit_lines(proof: Proof) -> list[str]:
    """What the verdict does not cover."""
    return [
        *(f"not checked: {line}" for line in _capped(proof.unchecked, MOST_OTHERS)),
        *(f"accepted: {line}" for line in _capped(proof.test_changes, MOST_FINDINGS)),
    ]


def advice(proof: Proof) -> str:
    """For a person only, since a model must not be shown a way round."""
    if any(finding.kind in (Kind.TEST_LOST, Kind.TESTS_CHANGED) for finding in proof.findings):
        return "if the tests are meant to change, add --accept-test-changes"
    return ""


def failure_excerpt(proof: Proof, redactor: Redactor, chars: int = _EXCERPT_CHARS) -> str:
    """Empty unless the check fails."""
    if not proof.run or proof.run.passed:
        return ""
    return shorten_text(proof.run.output, redactor, Limit(chars), lines_only=True).rstrip()


def _capped(texts: Sequence[str], most: int) -> list[str]:
    lines = [_line(text) for text in texts[:most]]
    return [*lines, f"and {len(texts) - most:,} more"] if len(texts) > most else lines


def _line(text: str) -> str:
    return clip(" ".join(text.split()), _LINE_CHARS)
