"""Regular expressions that a model or a cloned project wrote. This library can stop one that takes too long."""

from functools import lru_cache

import regex

from cc.core.errors import Error

_MAX_REPEATS = 1_000_000


@lru_cache
def compile_foreign(expression: str) -> regex.Pattern[str]:
    # The library unrolls counted repeats, so that a few characters could take gigabytes.
    repeats = 1
    for count in regex.findall(r"\{(\d{1,20})", expression):
        repeats *= max(1, int(count))
    if repeats > _MAX_REPEATS:
        raise Error(f"{expression!r} has too many repetitions. Use smaller counts, or + and *.")
    try:
        return regex.compile(expression, regex.MULTILINE)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise Error(f"{expression!r} is not a regular expression: {error}.") from None
