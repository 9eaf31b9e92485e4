"""Lists a run's errors so that each keeps its place, however many there are."""

from collections.abc import Sequence

from cc.core.excerpt import Excerpt
from cc.core.results import Diagnostic
from cc.core.wording import clip, counted
from cc.text.tokens import estimate_tokens

_MESSAGE_CHARS = 200


def list_errors(errors: Sequence[Diagnostic], tokens: int) -> Excerpt:
    """Each with its message if that fits, or else each file with its lines, or else with its count."""
    files: dict[str, list[Diagnostic]] = {}
    for error in errors:
        files.setdefault(error.place.path, []).append(error)
    forms = (
        [
            f"{one.place.path}:{one.place.line}: {clip(f'{one.code} {one.message}'.strip(), _MESSAGE_CHARS)}"
            for one in errors
        ],
        [f"{path}: {_lines_by_code(own)}" for path, own in files.items()],
        [f"{path}: {counted(len(own), 'error')}" for path, own in files.items()],
    )
    for rows in forms:
        if len(rows) < tokens and estimate_tokens(text := "\n".join(rows)) <= tokens:
            return Excerpt(text)
    rows = forms[-1][: tokens // 4]
    while rows and estimate_tokens("\n".join(rows)) > tokens - 15:
        rows = rows[: len(rows) * 9 // 10]
    return Excerpt("\n".join((*rows, f"[and {len(files) - len(rows):,} more files]")) if rows else "")


def _lines_by_code(errors: Sequence[Diagnostic]) -> str:
    lines: dict[str, list[str]] = {}
    for error in errors:
        lines.setdefault(error.code or "error", []).append(str(error.place.line))
    return "; ".join(f"{code} at {', '.join(dict.fromkeys(own))}" for code, own in lines.items())
