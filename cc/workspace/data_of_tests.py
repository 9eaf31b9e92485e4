"""Finds a test's data that lies outside the usual folders."""

import os
from collections.abc import Callable, Iterable

from cc.base.languages import language_of
from cc.workspace.kinds import is_test

_MAX_SEARCHED = 5_000


def only_tests_name(path: str, paths: Iterable[str], read: Callable[[str], str]) -> bool:
    """Whether it is a data file whose name stands in a test, and in no other code among the `paths`."""
    name = os.path.basename(path)
    if language_of(path).kind in ("code", "prose") or "." not in name:
        return False
    sources = [other for other in paths if language_of(other).kind == "code"][:_MAX_SEARCHED]
    if not any(name in read(other) for other in filter(is_test, sources)):
        return False
    return not any(name in read(other) for other in sources if not is_test(other))
