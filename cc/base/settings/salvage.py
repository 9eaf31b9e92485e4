"""What can still be read from a settings file with a mistake in it, for the commands that must go on."""

import difflib
import re
from collections.abc import Callable
from typing import Any

from cc.base.text_files import decode_text
from cc.core.errors import Error

_ENTRY_START = r"(?m)^(?=[^\s#-])"


def salvage(content: bytes, read: Callable[[bytes], dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    """The entries that are sound by themselves, and whether one of the others may be meant as `redact_patterns`."""
    layer: dict[str, Any] = {}
    patterns: tuple[str, ...] = ()
    is_lost, after_patterns = False, False
    for entry in re.split(_ENTRY_START, decode_text(content).replace("\0", "").replace("\r", "\n")):
        try:
            found = read(entry.encode())
        except Error:
            # A pattern may have slipped out of its list.
            is_lost = is_lost or _mentions_patterns(entry) or (after_patterns and not re.match(r"\w+:\s", entry))
            found = {}
        is_lost = is_lost or (bool(found.get("redact_patterns")) and "\ufffd" in entry)
        patterns += found.get("redact_patterns", ())
        after_patterns = _mentions_patterns(entry)
        layer |= found
    return layer | {"redact_patterns": patterns}, is_lost


def _mentions_patterns(entry: str) -> bool:
    words = re.findall(r"[\w-]+", re.sub(r"(?m)^\s*#.*", "", entry).lower())
    return any("pattern" in word or "redact" in word for word in words) or bool(
        difflib.get_close_matches("redact_patterns", words)
    )
