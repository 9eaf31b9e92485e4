"""Reads a line of a JSON log as the plain line that it stands for, whatever the logger calls its fields."""

import json
from collections.abc import Iterator
from typing import Any

_MAX_CHARS = 200_000
_MAX_DEPTH = 4
_LEVEL_KEYS = ("level", "severity", "levelname", "lvl", "loglevel", "log.level", "@l", "@level", "s", "level_name")
_TEXT_KEYS = ("rendered", "output", "log", "msg", "message", "@message", "@m", "@mt", "text", "textpayload", "event")
_OUTCOME_KEYS = ("action", "status", "outcome", "result", "event", "state")
_ERROR_KEYS = ("err", "error", "exception", "exc_info", "stack", "stacktrace", "stack_trace", "@x")
_ERROR_LEVELS = ("e", "f", "err", "error", "fatal", "crit", "critical", "severe", "panic", "alert", "emergency")
_WARNING_LEVELS = ("w", "warn", "warning")
_FAILED = ("fail", "failed", "failure", "error", "build-fail")
_NUMBERED_ERRORS = range(50, 61)  # pino and Bunyan
# What the block filter looks for, since these levels spell no word.
LEVEL_MARKS = ('"level":5', '"level":6', '"level": 5', '"level": 6', '"s":"e"', '"s":"f"')


def is_json_line(text: str) -> bool:
    return text.startswith('{"') and text.endswith("}")


def as_plain(line: str) -> str:
    """Any other line stays as it is."""
    if not is_json_line(line) or len(line) > _MAX_CHARS:
        return line
    try:
        fields = dict(reversed(list(_fields(json.loads(line), 0))))
    except (ValueError, RecursionError):
        return line
    texts = [value for key in _TEXT_KEYS if isinstance(value := fields.get(key), str)]
    text = (texts[0] if texts else " ".join(value for value in fields.values() if isinstance(value, str))).strip("\n")
    text = as_plain(text) if len(text) < len(line) and is_json_line(text) else text.partition("\n")[0]  # Docker wraps.
    levels = [fields[key] for key in _LEVEL_KEYS if key in fields]
    outcomes = {str(fields.get(key)).lower() for key in _OUTCOME_KEYS}
    if any(level in _NUMBERED_ERRORS or str(level).lower() in _ERROR_LEVELS for level in levels):
        return f"[ERROR] {text}" if text.lower().startswith("error") else f"[ERROR] error: {text}"
    if any(level == 40 or str(level).lower() in _WARNING_LEVELS for level in levels):
        return f"[WARN] {text}"
    if not outcomes.isdisjoint(_FAILED) or fields.get("success") is False:
        return f"FAIL {text}"
    return f"[ERROR] {text}" if any(fields.get(key) for key in _ERROR_KEYS) else text


def _fields(record: dict[str, Any], depth: int) -> Iterator[tuple[str, Any]]:
    """The outer ones come first."""
    yield from ((key.lower(), value) for key, value in record.items() if key.lower() in _ERROR_KEYS or _is_plain(value))
    for value in record.values() if depth < _MAX_DEPTH else ():
        if isinstance(value, dict):
            yield from _fields(value, depth + 1)


def _is_plain(value: object) -> bool:
    return not isinstance(value, dict | list)
