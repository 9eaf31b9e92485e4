"""What the user is told about an unfinished merge: what is left to them, and which commands remain."""

import os
import shlex
from collections.abc import Iterator, Sequence

from cc.workspace.conflicts import BINARY, LOCK_FILE, ONE_SIDED, Conflicts, has_markers, read_conflicts
from cc.workspace.project import Project

_ADVICE = {
    LOCK_FILE: "Once its manifest is resolved, have its package manager write it again",
    BINARY: "Choose a side with git checkout --ours or --theirs, or merge it with its own tool",
    ONE_SIDED: "Keep it with git add, or remove it with git rm",
}


def left_to_user(conflicts: Conflicts) -> Iterator[str]:
    for file in conflicts.files:
        if reason := file.left_alone:
            advice = _ADVICE.get(reason, "Resolve it in your editor")
            if reason == BINARY and conflicts.incoming == "REBASE_HEAD":
                advice += ". In a rebase, --theirs is your own commit"
            yield f"{file.path} is left to you ({reason}). {advice}"


def remaining_steps(project: Project, patched: Sequence[str] = ()) -> str:
    """From the files as they are now. It is empty if there is no conflict."""
    conflicts = read_conflicts(project)
    if not conflicts.files:
        return ""
    # A lock file that has lost its markers was written again.
    still_open = [
        file.path for file in conflicts.files if has_markers(project, file) or file.left_alone in (BINARY, ONE_SIDED)
    ]
    ready = sorted({*patched, *(file.path for file in conflicts.files)}.difference(still_open))
    commands = [f"git add {_quoted(project, ready)}"] if ready else []
    finish = {"": "", "merge --squash": "git commit"}.get(conflicts.operation, f"git {conflicts.operation} --continue")
    if not still_open:
        return f"what remains: {' && '.join(filter(None, (*commands, finish)))}"
    commands.append(f"resolve and add {_quoted(project, still_open)}")
    return f"what remains: {'; then '.join(filter(None, (*commands, finish)))}"


def _quoted(project: Project, paths: Sequence[str]) -> str:
    relative = (os.path.relpath(project.root / path, project.cwd) for path in paths)
    return shlex.join(f"./{path}" if path.startswith(("-", ":")) else path for path in relative)
