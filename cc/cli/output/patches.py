"""Shows a patch, and offers to apply it."""

import base64
from typing import Any

from cc.agent.editing.patch import holds_secret, masked_patch
from cc.agent.runtime import Runtime
from cc.cli.output import escape
from cc.cli.output.console import Console
from cc.core.changes import ChangeSet
from cc.workspace.patch.format import changed_lines, format_patch

_STYLES = (("diff --git", "1"), ("pick ", "1"), ("@@", "36"), ("+", "32"), ("-", "31"))


def print_patch(runtime: Runtime, console: Console, changes: ChangeSet, *, applied: bool = False) -> None:
    """Masked and escaped for a person, and byte for byte for a program."""
    if console.stdout_is_terminal:
        console.write(coloured_patch(console, masked_patch(changes, runtime.redactor)))
    else:
        warn_of_secret(runtime, changes)
        root, cwd = runtime.project.root, runtime.project.cwd
        if not applied and not all((root / change.path).is_relative_to(cwd) for change in changes):
            console.note(f"git apply skips files outside the current folder, so apply the patch in {root}")
        console.write(format_patch(changes, is_safe=lambda hunks: escape.defused(hunks) == hunks))


def show_patch(runtime: Runtime, console: Console, changes: ChangeSet, *, asking: bool) -> str:
    """For a person. Returns what the question must show, because stdout is not the screen."""
    patch = masked_patch(changes, runtime.redactor)
    if asking and console.page(coloured_patch(console, patch)):
        return ""
    if console.stdout_is_terminal and not console.as_json:
        console.write(coloured_patch(console, patch))
        return ""
    return patch


def coloured_patch(console: Console, patch: str) -> str:
    lines = escape.exact(patch).split("\n")
    return "\n".join(map(_coloured, lines) if console.colour else lines)


def warn_of_secret(runtime: Runtime, changes: ChangeSet) -> None:
    if holds_secret(changes, runtime.strict_redactor):
        runtime.user.warn("the patch contains a secret, left unmasked so that the patch still applies")


def patch_report(runtime: Runtime, console: Console, changes: ChangeSet) -> dict[str, Any]:
    """For JSON. As with `print_patch`, it is exact only for a program."""
    if console.stdout_is_terminal:
        patch = masked_patch(changes, runtime.redactor).encode()
    else:
        patch = format_patch(changes)
        warn_of_secret(runtime, changes)
    text = patch.decode(errors="replace")
    exact = None if text.encode() == patch else base64.b64encode(patch).decode()
    return {"patch": text, "patch_base64": exact, "files": file_reports(changes)}


def file_reports(changes: ChangeSet) -> list[dict[str, Any]]:
    """For JSON."""
    return [
        {"path": change.path, "change": change.kind, "added": added, "removed": removed}
        for change, (added, removed) in zip(changes, map(changed_lines, changes), strict=True)
    ]


def _coloured(line: str) -> str:
    return next((f"\x1b[{style}m{line}\x1b[0m" for start, style in _STYLES if line.startswith(start)), line)
