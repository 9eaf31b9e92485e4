"""`cc undo`: takes back a change that cc applied."""

from cc.core.changes import Change, ChangeSet
from cc.core.errors import Error, Stopped
from cc.tasks.session import Session
from cc.workspace.apply import recover, refuse_if_edited, undo_entry
from cc.workspace.journal import Entry, open_journal


def history(session: Session) -> list[Entry]:
    """The project's changes that can be undone, the newest first."""
    with open_journal(session.project.root) as journal:
        return [journal.read(number) for number in journal.applied()]


def find(session: Session, number: int | None) -> Entry:
    """Without a number, the last change."""
    with open_journal(session.project.root) as journal:
        numbers = journal.applied()
        if not numbers:
            raise Error(f"there is nothing to undo in {session.project.root}.")
        if number is not None and number not in numbers:
            raise Error(f"there is no change {number}. See: cc undo --list")
        return journal.read(number or numbers[0])


def undo(session: Session, number: int | None = None) -> Entry | None:
    """Asks first. None if an interrupted change was taken back instead: that one was the last."""
    root, user = session.project.root, session.user
    if recover(root, user) and number is None:
        return None
    entry = find(session, number)
    refuse_if_edited(root, entry)
    files = "\n".join(f"{change.kind} {change.path}" for change in entry.changes)
    if not user.confirm(f"Undo change {entry.number} ({entry.title})?", detail=files):
        raise Stopped("nothing was undone.")
    undo_entry(root, entry)
    user.note(f"undid change {entry.number}: {', '.join(change.path for change in entry.changes)}")
    return entry


def reverse(entry: Entry) -> ChangeSet:
    return tuple(Change(path, after, before) for path, before, after in entry.changes)
