"""A change, and what helps to understand it, as parts of a prompt."""

from cc.core.excerpt import Part, Priority
from cc.core.user import User
from cc.core.wording import first_names
from cc.knowledge.text_part import text_part
from cc.text.diffs.condense import condense_diff
from cc.text.diffs.model import Diff
from cc.text.secrets.redactor import Redactor

_BACKGROUND_SHARE = 0.15


def diff_part(diff: Diff, redactor: Redactor, user: User, *, most_tokens: int | None = None) -> Part:
    """The condensed diff. The user is told which files are only named."""
    if withheld := [file.path for file in diff.files if file.withheld]:
        user.note(f"only named, because they are secret or ignored: {first_names(withheld)}")
    return Part("The change", lambda tokens: condense_diff(diff, redactor, min(tokens, most_tokens or tokens)))


def background_part(title: str, text: str, priority: Priority, redactor: Redactor) -> Part | None:
    """Something that helps to understand a change. None if it is blank."""
    return text_part(title, redactor.redact(text), priority, _BACKGROUND_SHARE) if text.strip() else None
