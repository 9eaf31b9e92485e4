"""Tells an error that a program survived from one that ended it. Test runs are full of the first."""

import re
from collections.abc import Sequence

from cc.text.logs.scan import kinds

_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_NEAR = 5
_IGNORED_LINES = 30
_OF_AN_ERROR = kinds.BAD | kinds.INDENTED | kinds.LOCATION | kinds.FRAME | kinds.QUOTE
_FAILED = kinds.FAILED_TEST | kinds.GAVE_UP
_LOGGED = kinds.LOGGED_ERROR | kinds.WARNING


def demote_handled(found: list[int], texts: Sequence[str]) -> None:
    """A stack trace under a logger's line, or just before a test passes, counts only as a logged error."""
    end = 0
    for start in [at for at, kind in enumerate(found[:-1]) if kind & kinds.DIAGNOSTIC and found[at + 1] & kinds.FRAME]:
        if start < end or any(kind & kinds.FAILED_TEST for kind in found[max(start - _NEAR, 0) : start]):
            continue
        end = start + 1
        while end < len(found) and (found[end] & kinds.FRAME or texts[end].startswith("Caused by")):
            end += 1
        is_logged = start > 0 and found[start - 1] & _LOGGED and _CLOCK.search(texts[start - 1], 0, 60)
        outcomes = (kind for kind in found[end : end + _NEAR] if kind == kinds.SUCCESS or kind & _FAILED)
        then_passed = next(outcomes, 0) == kinds.SUCCESS
        if end < len(found) and (is_logged or then_passed):
            for at in range(start, end):
                found[at] = kinds.LOGGED_ERROR if found[at] & kinds.DIAGNOSTIC else kinds.INDENTED


def demote_ignored(found: list[int], texts: Sequence[str]) -> None:
    """When make says that it ignores a command's failure, the errors of that command count only as complaints."""
    for end in [at for at, kind in enumerate(found) if kind & kinds.IGNORED and texts[at].endswith("(ignored)")]:
        for at in range(end - 1, max(end - _IGNORED_LINES, -1), -1):
            if found[at] & kinds.GAVE_UP or not found[at] & _OF_AN_ERROR:
                break
            found[at] = kinds.IGNORED
