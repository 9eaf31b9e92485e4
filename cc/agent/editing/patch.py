"""What the user is shown and told about a patch, and merging and applying it."""

import re
from collections import Counter

from cc.base.settings.schema import Settings
from cc.core.changes import Change, ChangeSet, Content
from cc.core.user import User
from cc.core.wording import counted
from cc.text.secrets.redactor import Redactor, placeholders_in
from cc.tools.lsp.check import diagnose
from cc.workspace.guard import Guard
from cc.workspace.patch.apply import apply_changes
from cc.workspace.patch.format import changed_lines, format_patch
from cc.workspace.text_edits import TextFile, as_shown
from cc.workspace.trial.trial import Trial

_MAX_DIAGNOSTICS = 10
_TITLE_CHARS = 80


def masked_patch(changes: ChangeSet, redactor: Redactor) -> str:
    """For reading, not for applying. Whole files are redacted, since a hunk may start in the middle of a key."""
    return format_patch(tuple(masked(change, redactor) for change in changes)).decode(errors="replace")


def holds_secret(changes: ChangeSet, redactor: Redactor) -> bool:
    raw = format_patch(changes).decode(errors="replace")
    return bool(placeholders_in(masked_patch(changes, redactor)) - placeholders_in(raw))


def newly_broken(trial: Trial, settings: Settings, user: User, redactor: Redactor) -> list[str]:
    """What language servers report for the changed files, and did not before. Lines move, so they do not count."""
    paths = [change.path for change in trial.changes]
    after = diagnose(Guard(trial, redactor), settings, user, paths)
    before = diagnose(Guard(trial.original, redactor), settings, user, {found.path for found in after})
    known = Counter((found.path, found.message) for found in before)
    new = []
    for found in after:
        known[found.path, found.message] -= 1
        if known[found.path, found.message] < 0:
            new.append(str(found))
    if len(new) > _MAX_DIAGNOSTICS:
        new[_MAX_DIAGNOSTICS:] = [f"{len(new) - _MAX_DIAGNOSTICS} more"]
    return new


def apply_patch(trial: Trial, title: str, user: User, redactor: Redactor) -> None:
    """`title` names it in `cc undo`."""
    apply_changes(trial.root, trial.changes, " ".join(redactor.redact(title).split())[:_TITLE_CHARS])
    user.note(f"applied to {', '.join(change.path for change in trial.changes)}; cc undo takes it back")


def summary(changes: ChangeSet) -> str:
    added, removed = map(sum, zip(*map(changed_lines, changes), strict=True))
    return f"{counted(len(changes), 'file')}, +{added} -{removed}"


def masked(change: Change, redactor: Redactor) -> Change:
    files = [TextFile.decode(content.data) if content else None for content in (change.before, change.after)]
    # A carriage return is shown only where it may be what changed.
    all_crlf = not any(file and re.search(r"(?<!\r)\n", file.text) for file in files)

    def mask(content: Content | None, file: TextFile | None) -> Content | None:
        if content is None or file is None:
            return content
        text = as_shown(file.text) if all_crlf else file.text
        return content._replace(data=redactor.redact(text).encode(errors="surrogateescape"))

    return Change(change.path, mask(change.before, files[0]), mask(change.after, files[1]))
