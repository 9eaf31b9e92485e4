"""Pairs the names and values of an assignment to several names, such as `user, password = "app", "..."`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cc.text.secrets.assignments import assigned_secrets, secret_kind
from cc.text.secrets.patterns import Span
from cc.text.secrets.sides import sides

_REACH = 4000  # how far the values may run
_MAX_DEPTH = 8
_TOKEN = (
    r"""(?P<comment>(?:#|//|-- )[^\n]*+)|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`]*+`"""
    r"|(?P<gap>\\?\r?\n(?: *+\d{1,9}[\t:])?)|[=!<>]=+|=>|\w++|\S"
)
_OPENING = r"[\w.:]{0,30}+[(\[{]"  # also array(, Pair( and std::make_tuple(

Place = tuple[int, int]


class Pairing(NamedTuple):
    secrets: list[Span]
    settled: set[int]  # the ends of the names that do not get the value which follows them


def paired(targets: re.Match[str]) -> Pairing:
    """`targets` is a match of `forms.TARGETS`."""
    text, pairing = targets.string, Pairing([], set())
    names = [(name[1], targets.start() + name.end(1)) for name in re.finditer(r"(\w*)[ ]*(?:,|$)", targets["names"])]
    names = names[: targets["names"].count(",") + 1]
    if not any(secret_kind(name) for name, _ in names):
        return pairing
    offset = targets.end()
    for side in sides("=" + text[offset : offset + _REACH]):
        values = _values(side[1:], has_brackets=bool(targets["bracket"]))
        if len(values) < 2 or (len(values) != len(names) and not targets["bracket"]):
            continue
        for (name, name_end), (start, end) in zip(names, values, strict=False):
            value = side[1:][start:end]
            if re.search(r"""["'`(]|^\d+$""", value):
                pairing.secrets.extend(_assigned(name, value, offset + start))
                pairing.settled.add(name_end)
    return pairing


def _assigned(name: str, value: str, offset: int) -> Iterator[Span]:
    """Judged as if it were assigned alone."""
    line = f"{name} = {value};"
    shift = offset - len(f"{name} = ")
    return (Span(start + shift, end + shift, kind) for start, end, kind in assigned_secrets(line, 0, len(line)))


def _values(text: str, *, has_brackets: bool) -> list[Place]:
    opening = re.match(r"\s*+[(\[]", text) if has_brackets else None
    if opening and len(values := _items(text, opening.end(), is_enclosed=True)) > 1:
        return values
    values = _items(text, 0, is_enclosed=False)
    if len(values) == 1 and (opening := re.compile(_OPENING).match(text, values[0][0])):
        is_call = opening[0][:-1] and not re.search(r"(?i)(?:array|pair|triple|tuple|list|of)\($", opening[0])
        return [] if is_call else _items(text, opening.end(), is_enclosed=True)
    return values


def _items(text: str, position: int, *, is_enclosed: bool) -> list[Place]:
    """Nothing if they turn out to be the arguments of a call, or separate assignments."""
    items: list[Place] = []
    depth, is_due = 0, True
    for token in re.compile(_TOKEN).finditer(text, position):
        sign = token[0]
        if token["gap"] and not (depth or is_enclosed or is_due or sign.startswith("\\")):
            break
        if token["gap"] or token["comment"]:
            continue
        if not depth:
            if sign == "=" or (sign in (")", "]") and not is_enclosed):
                return []
            if sign in (";", ")", "]", "}"):
                break
            if sign == ",":
                is_due = True
                continue
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        if depth > _MAX_DEPTH:
            break
        items.append((token.start() if is_due else items.pop()[0], token.end()))
        is_due = False
    return items
