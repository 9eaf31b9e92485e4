"""Run by gdb. Prints the stacks of the process as `cc/debug/frames.py` reads them, and calls none of its functions."""

from __future__ import annotations

import json
import os
from typing import Any

import gdb

MAX_CHARS = 4000  # A secret must be whole to be recognised, so `cc` does the real cutting.
MAX_ITEMS = 12
MAX_FRAMES = 120
MAX_THREADS = 40
FRAMES_WITH_LOCALS = 10
ROOT = os.environ["CC_ROOT"]


def describe(value: Any, depth: int) -> Any:
    try:
        if value.is_optimized_out:
            return "<optimized out>"
        return _describe(value, depth)
    except (gdb.error, UnicodeError, ValueError):
        return "<unreadable>"


def _describe(value: Any, depth: int) -> Any:
    kind = value.type.strip_typedefs()
    if kind.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        return describe(value.referenced_value(), depth)
    if gdb.default_visualizer(value):
        return printed(value)
    if kind.code == gdb.TYPE_CODE_PTR:
        return pointed_to(value, kind.target().strip_typedefs(), depth)
    if kind.code == gdb.TYPE_CODE_STRUCT and not kind.dynamic and kind.name != "&str" and not is_rust_enum(kind):
        fields = [field for field in kind.fields() if hasattr(field, "bitpos") and not field.artificial]
        items = [[field.name, describe(value[field], depth - 1)] for field in fields[: MAX_ITEMS if depth else 0]]
        return {"open": "{", "items": items, "close": "}", "more": len(fields) - len(items)}
    if kind.code == gdb.TYPE_CODE_ARRAY and is_character(kind.target().strip_typedefs()):
        return {"text": value.string("utf-8", "replace", min(kind.sizeof, MAX_CHARS)).partition("\0")[0]}
    return printed(value)


def pointed_to(value: Any, target: Any, depth: int) -> Any:
    if not int(value):
        return "NULL"
    try:
        if is_character(target):
            return {"text": value.string("utf-8", "replace")[:MAX_CHARS]}
        if target.code == gdb.TYPE_CODE_STRUCT and target.sizeof and depth:
            value.dereference().fetch_lazy()
            inner = describe(value.dereference(), depth - 1)
            return {**inner, "open": "&{"} if "open" in inner else inner
    except gdb.MemoryError:
        return f"{int(value):#x} (not mapped)"
    return f"{int(value):#x}"


def is_rust_enum(kind: Any) -> bool:
    return any(field.artificial and not field.name for field in kind.fields())


def is_character(kind: Any) -> bool:
    return bool(kind.sizeof == 1 and kind.name and kind.name.endswith("char"))


def printed(value: Any) -> Any:
    is_number = value.type.strip_typedefs().code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_BOOL)
    text = value.format_string(max_elements=MAX_CHARS, max_depth=2)[:MAX_CHARS]
    return text if is_number else {"text": text, "bare": True}


def variables(frame: Any, line: int) -> list[list[Any]]:
    """A variable that is declared further down holds no value yet."""
    found: dict[str, Any] = {}
    block = frame.block()
    while block:
        for symbol in block:
            if symbol.is_argument or (symbol.is_variable and 0 < symbol.line < line):
                found.setdefault(symbol.name, symbol)
        block = None if block.function else block.superblock
    symbols = sorted(found.values(), key=lambda symbol: not symbol.is_argument)[:40]
    return [[symbol.name, describe(symbol.value(frame), 2)] for symbol in symbols if symbol.name[:2] != "__"]


def walk(has_crashed: bool) -> list[Any]:
    frames: list[Any] = []
    frame = gdb.newest_frame()
    try:
        while frame and len(frames) < MAX_FRAMES:
            frames.append(frame)
            frame = frame.older()
    except gdb.error:  # The stack is damaged from here on.
        pass
    handlers = [at for at, one in enumerate(frames) if one.type() == gdb.SIGTRAMP_FRAME]
    return frames[handlers[-1] + 1 :] if has_crashed and handlers else frames


def describe_frames(frames: list[Any]) -> list[dict[str, Any]]:
    described, with_locals = [], 0
    for frame in frames:
        place = frame.find_sal()
        path = place.symtab.fullname() if place.symtab else ""
        binary = gdb.solib_name(frame.pc()) or gdb.current_progspace().filename or ""
        fields = {"function": frame.name() or "??", "path": path, "line": place.line, "binary": binary}
        if os.path.realpath(path or "/").startswith(f"{ROOT}/") and with_locals < FRAMES_WITH_LOCALS:
            with_locals += 1
            try:
                frame.select()  # Its language says how values are printed.
                fields["variables"] = variables(frame, place.line)
            except RuntimeError:  # It has lines, but no blocks.
                fields["variables"] = []
        described.append(fields)
    return described


def main() -> None:
    crashed = int(os.environ["CC_THREAD"])
    stacks = []
    threads = [thread for thread in gdb.selected_inferior().threads() if crashed in (0, thread.ptid[1])]
    for thread in sorted(threads, key=lambda thread: thread.num)[:MAX_THREADS]:
        thread.switch()
        stacks.append({"title": f"thread {thread.num}", "frames": describe_frames(walk(bool(crashed)))})
    print(f"\ncc stacks: {json.dumps(stacks)}")


main()
