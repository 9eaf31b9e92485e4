"""Settings that arrive as one piece of text: from the environment, a YAML scalar or `cc config set`."""

import math
import re
import types
import typing
from collections.abc import Iterable
from typing import Any, Literal

from cc.base.settings.schema import FORMAT_VERSION, KEYS

_LAST_PORT = 65535
_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def without_none(hint: Any) -> Any:
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return typing.get_args(hint)[0]
    return hint


def is_scalar(hint: Any) -> bool:
    hint = without_none(hint)
    return hint in (str, bool, int, float) or typing.get_origin(hint) is Literal


def normal_key(written: str) -> str:
    return written.strip().lower().replace("-", "_")


def parse_scalar(text: str, hint: Any) -> Any:
    """Raises `ValueError` with what was expected."""
    hint = without_none(hint)
    if hint is str:
        return text
    word = text.strip().lower()
    if hint is bool:
        if word not in _TRUTH:
            raise ValueError(f"must be true or false, not {text!r}")
        return _TRUTH[word]
    if typing.get_origin(hint) is Literal:
        if word not in typing.get_args(hint):
            raise ValueError(f"must be one of {', '.join(typing.get_args(hint))}, not {text!r}")
        return word
    try:
        number = hint(word)
    except ValueError:
        number = -1
    if not 0 <= number < math.inf:
        raise ValueError(
            f"must be {'a whole number' if hint is int else 'a number'} that is not negative, not {text!r}"
        )
    return number


def check_range(key: str, value: object) -> None:
    """Raises `ValueError` for a value of the right type that still makes no sense."""
    if key == "version" and value != FORMAT_VERSION:
        raise ValueError(f"is {value}, but this cc reads version {FORMAT_VERSION}. Upgrade cc")
    if key == "redact_patterns" and isinstance(value, tuple):
        _check_patterns(value)
    if key == "sandbox_ports" and isinstance(value, tuple):
        for port in value:
            if not 0 < port <= _LAST_PORT:
                raise ValueError(f"holds {port}, but a port is a number from 1 to {_LAST_PORT}")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return
    if not 0 <= value < math.inf or (value == 0 and not KEYS[key].metadata["zero"]):
        raise ValueError(f"must be above 0, not {value}")


def _check_patterns(patterns: Iterable[str]) -> None:
    for pattern in patterns:
        try:
            re.compile(pattern, re.MULTILINE)
        except (re.error, OverflowError) as error:
            raise ValueError(f"holds {pattern!r}, which is not a regular expression: {error}") from None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest of the choices."""
    import difflib

    (nearest,) = difflib.get_close_matches(word.lower(), list(choices), n=1, cutoff=0)
    return f"Did you mean '{nearest}'?"
