"""Describes values and frames for `cc/debug/values.py`, without running any of the project's code.

So it never calls `repr`, `isinstance`, `len` or `getattr` on a value whose class could have changed them.
"""

from __future__ import annotations

import os
import sys
from itertools import islice
from types import BuiltinFunctionType, FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType

from cc_paths import Paths  # type: ignore[import-not-found]

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType
    from typing import Any

MAX_CHARS = 4000  # A secret must be whole to be recognised, so `cc` does the real cutting.
MAX_ITEMS = 12
MAX_PARTS = 40  # of one value
MAX_FRAMES = 60
MAX_VARIABLES = 40
FRAMES_WITH_LOCALS = 8
# The classes of these modules print themselves without the help of what they hold.
PRINTABLE = ("datetime", "decimal", "fractions", "pathlib", "pathlib._local", "re", "uuid", "ipaddress", "zoneinfo")
BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
NAME, MEMBERS, BASES, MODULE = (
    type.__dict__[name].__get__ for name in ("__name__", "__dict__", "__mro__", "__module__")
)

paths = Paths()
# Taken now, since tests replace them.
_open, _write, _close = os.open, os.write, os.close


def write(path: str, text: str, flag: int = os.O_APPEND) -> None:
    """It holds no file open, since tests close them, and count them."""
    try:
        file = _open(path, os.O_WRONLY | os.O_CREAT | flag, 0o600)
        _write(file, text.encode(errors="replace"))
        _close(file)
    except Exception:  # A test must not fail for the sake of a probe.
        return


def describe(value: Any, depth: int = 3) -> Any:
    try:
        return _describe(value, depth, [MAX_PARTS])
    except Exception:  # Another thread may be changing it.
        return f"<{NAME(type(value))}>"


def _describe(value: Any, depth: int, room: list[int]) -> Any:
    kind = type(value)
    if (simple := _simple(value, kind)) is not None:
        return simple
    opening, closing, pairs, count = _parts(value, kind)
    shown = list(islice(pairs, min(MAX_ITEMS, room[0]) if depth else 0))
    room[0] -= len(shown)
    items = [[_key(key, room) if opening[-1] == ":" else key, _describe(item, depth - 1, room)] for key, item in shown]
    closing = ",)" if kind is tuple and count == len(items) == 1 else closing
    return {"open": opening.rstrip(":"), "items": items, "close": closing, "more": count - len(items)}


def _key(key: Any, room: list[int]) -> Any:
    """A plain string would pass for the name of a field."""
    described = _describe(key, 1, room)
    return {"text": described, "bare": True} if type(described) is str else described


def _simple(value: Any, kind: type) -> Any:
    """None for a value that has parts."""
    if value is None or kind is bool or kind is range or kind is complex:
        return repr(value)
    if _member(kind, "_member_map_") is not None:  # an enum
        return f"{NAME(kind)}.{dict(_fields(value, kind)).get('_name_')}"
    if issubclass(kind, str):
        return {"text": str.__getitem__(value, slice(MAX_CHARS))}
    for base in (bytes, bytearray):
        if issubclass(kind, base):
            return {"text": base.__getitem__(value, slice(MAX_CHARS)).decode("latin-1"), "prefix": "b"}
    for number in (int, float):
        if issubclass(kind, number):
            return number.__repr__(value)
    if is_definition(value):
        return f"<{_definition_name(value, kind)}>"
    if MODULE(kind) in PRINTABLE and MODULE(type(getattr(value, "tzinfo", None))) in ("builtins", *PRINTABLE):
        return {"text": repr(value)[:MAX_CHARS], "bare": True}
    return "<environ>" if value is os.environ else None


def is_definition(value: Any) -> bool:
    return issubclass(type(value), (type, ModuleType, FunctionType, BuiltinFunctionType, MethodType))


def _definition_name(value: Any, kind: type) -> str:
    if issubclass(kind, type):
        return f"class {NAME(value)}"
    if kind is MethodType:
        return _definition_name(value.__func__, type(value.__func__))
    return f"function {value.__name__}" if kind is FunctionType or kind is BuiltinFunctionType else NAME(kind)


def _parts(value: Any, kind: type) -> tuple[str, str, Iterable[tuple[Any, Any]], int]:
    """What opens and closes it, its keys and items, and their number. A mapping's opening ends in a colon."""
    name = NAME(kind)
    if issubclass(kind, dict):
        return "{:" if kind is dict else f"{name}{{:", "}", dict.items(value), dict.__len__(value)
    names = _member(kind, "_fields")
    if issubclass(kind, tuple) and type(names) is tuple:
        return f"{name}(", ")", zip(names, tuple.__iter__(value)), len(names)  # noqa: B905
    deque = getattr(sys.modules.get("collections"), "deque", list)
    base: Any
    for base, brackets in {**BRACKETS, deque: "[]"}.items():
        if issubclass(kind, base):
            size = base.__len__(value)
            is_plain = kind is list or kind is tuple or (kind is set and size)
            opening = brackets[0] if is_plain else name + brackets[0]
            return opening, brackets[1], ((None, item) for item in base.__iter__(value)), size
    fields: list[tuple[Any, Any]] = _fields(value, kind)
    if issubclass(kind, BaseException):
        fields = [(None, item) for item in BaseException.__dict__["args"].__get__(value)] or fields
    return f"{name}(", ")", fields, len(fields)


def _fields(value: Any, kind: type) -> list[tuple[str, Any]]:
    fields: list[tuple[Any, Any]] = []
    holder = _member(kind, "__dict__")
    if type(holder) is GetSetDescriptorType or type(holder) is MemberDescriptorType:
        fields += dict.items(holder.__get__(value))
    for base in BASES(kind):
        if "__slots__" in MEMBERS(base):
            for name, member in MEMBERS(base).items():
                try:
                    fields += [(name, member.__get__(value))] if type(member) is MemberDescriptorType else []
                except AttributeError:  # It has not been set.
                    continue
    hidden = "_" if _member(kind, "assertEqual") else "__"  # A test case keeps its machinery there.
    fields = [(name, item) for name, item in fields if type(name) is str and not name.startswith(hidden)]
    # Few will be shown, and a text says more than a flag.
    return sorted(fields, key=lambda field: (field[1] is None or type(field[1]) is bool) - (type(field[1]) is str))


def _member(kind: type, name: str) -> Any:
    for base in BASES(kind):
        if name in MEMBERS(base):
            return MEMBERS(base)[name]
    return None


def function_name(frame: FrameType) -> str:
    code = frame.f_code
    return str(getattr(code, "co_qualname", code.co_name)).rpartition("<locals>.")[2]


def variables_of(frame: FrameType) -> list[list[Any]]:
    if type(frame.f_locals).__module__ != "builtins":
        return []
    own = (
        (name, value)
        for name, value in list(frame.f_locals.items())
        if name.isidentifier() and not name.startswith("__") and not is_definition(value)
    )
    return [[name, describe(value)] for name, value in islice(own, MAX_VARIABLES)]


def describe_frames(
    frames: Iterable[tuple[FrameType, int]], earlier: dict[int, Any] | None = None
) -> list[dict[str, Any]]:
    """They come with their lines, the innermost first. Of other people's, only the innermost is kept.

    `earlier` has variables that were read before, by the frame's id.
    """
    described: list[dict[str, Any]] = []
    for frame, line in frames:
        path = paths[frame.f_code.co_filename]
        if (described and not path) or len(described) == MAX_FRAMES:
            continue
        variables = (earlier or {}).get(id(frame))
        if variables is None:
            variables = variables_of(frame) if path and len(described) < FRAMES_WITH_LOCALS else []
        place = {"path": path or frame.f_code.co_filename, "line": line or 0}
        described.append({"function": function_name(frame), **place, "variables": variables})
    return described
