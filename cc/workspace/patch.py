"""Writes changes as a patch that `git apply` takes, byte for byte."""

import difflib
import os
from collections.abc import Iterator

from cc.core.changes import Change, ChangeSet, Content
from cc.workspace.edits import split_lines

_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\"} | {code: f"\\{code:03o}" for code in (*range(32), *range(127, 256))}


def format_patch(changes: ChangeSet) -> bytes:
    # Latin-1 maps each byte to one character and back.
    return "".join(line for change in changes for line in _file_patch(change)).encode("latin-1")


def changed_lines(change: Change) -> tuple[int, int]:
    """How many lines were added, and how many removed."""
    signs = [line[0] for line in _hunks(change)]
    return signs.count("+"), signs.count("-")


def _file_patch(change: Change) -> Iterator[str]:
    old, new = _quoted(f"a/{change.path}"), _quoted(f"b/{change.path}")
    before, after = _mode(change.before), _mode(change.after)
    yield f"diff --git {old} {new}\n"
    if not before:
        yield f"new file mode {after}\n"
    elif not after:
        yield f"deleted file mode {before}\n"
    elif before != after:
        yield f"old mode {before}\nnew mode {after}\n"
    if hunks := list(_hunks(change)):
        end = "\t\n" if " " in change.path else "\n"
        yield f"--- {old}{end}" if before else "--- /dev/null\n"
        yield f"+++ {new}{end}" if after else "+++ /dev/null\n"
        yield from hunks


def _hunks(change: Change) -> Iterator[str]:
    for line in list(difflib.unified_diff(_lines(change.before), _lines(change.after)))[2:]:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(content: Content | None) -> list[str]:
    return split_lines(content.data.decode("latin-1")) if content else []


def _mode(content: Content | None) -> str:
    return "" if content is None else "100755" if content.executable else "100644"


def _quoted(path: str) -> str:
    name = os.fsencode(path).decode("latin-1")
    escaped = name.translate(_ESCAPES)
    return name if escaped == name else f'"{escaped}"'
