"""A change, and what helps to understand it, as parts of a prompt."""

from cc.core.errors import ToolError
from cc.core.excerpt import Part, Priority
from cc.core.user import User
from cc.core.wording import first_names
from cc.knowledge.text_part import text_part
from cc.text.diffs.condense import condense_diff
from cc.text.diffs.model import Diff, FileDiff, one_line
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard

_BACKGROUND_SHARE = 0.15


def diff_part(diff: Diff, guard: Guard, user: User, *, most_tokens: int | None = None) -> Part:
    """The condensed diff. The user is told which files are only named."""
    if withheld := [file.path for file in diff.files if file.withheld]:
        user.note(f"only named, because they are secret or ignored: {first_names(withheld)}")
    shown = sorted((file for file in diff.files if not (file.withheld or file.noise)), key=lambda file: file.size)
    safe_change = guard.changes(shown)
    done: dict[int, FileDiff | None] = {}

    def safe(file: FileDiff) -> FileDiff | None:
        if id(file) not in done:
            try:
                done[id(file)] = safe_change(file).file
            except ToolError as error:
                done[id(file)] = None
                user.note(f"{one_line(file.path)} is only named: {error}")
        return done[id(file)]

    return Part(
        "The change", lambda tokens: condense_diff(diff, guard.redactor, min(tokens, most_tokens or tokens), safe)
    )


def background_part(title: str, text: str, priority: Priority, redactor: Redactor) -> Part | None:
    """Something that helps to understand a change. None if it is blank."""
    return text_part(title, redactor.redact(text), priority, _BACKGROUND_SHARE) if text.strip() else None
