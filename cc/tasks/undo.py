"""`cc undo`: takes back a change that cc applied."""

from cc.agent.runtime import Runtime
from cc.core.errors import Error, Stopped
from cc.core.wording import first_names
from cc.workspace.patch.apply import forget_entry, recover, undo_entry, undoing
from cc.workspace.patch.journal import JournalEntry, open_journal


def history(runtime: Runtime) -> list[JournalEntry]:
    """The project's changes that can be undone, the newest first."""
    with open_journal(runtime.project.root) as journal:
        return [journal.read(number) for number in journal.applied()]


def find(runtime: Runtime, number: int | None) -> JournalEntry:
    """Without a number, the last change."""
    with open_journal(runtime.project.root) as journal:
        numbers = journal.applied()
        if not numbers:
            raise Error(f"there is nothing to undo in {runtime.project.root}.")
        if number is not None and number not in numbers:
            raise Error(f"there is no change {number}. See: cc undo --list")
        return journal.read(number or numbers[0])


def undo(runtime: Runtime, number: int | None = None) -> JournalEntry | None:
    """Asks first. None if an interrupted change was taken back instead: that one was the last."""
    root, user = runtime.project.root, runtime.user
    if recover(root, user) and number is None:
        return None
    entry = find(runtime, number)
    known = {change.after for change in entry.changes}
    changes = undoing(root, entry)
    merged = [change.path for change in changes if change.before not in known]
    if not user.confirm(f"Undo change {entry.number} ({entry.title})?", detail=_files(entry)):
        raise Stopped("nothing was undone.")
    absent = undo_entry(root, entry)
    user.note(f"undid change {entry.number}: {', '.join(change.path for change in changes)}")
    if merged:
        user.note(f"kept your later edits to {first_names(merged)}")
    if absent:
        user.warn(
            f"not all of it was in {first_names([change.path for change in absent])}, so that part can still be "
            f"undone. If you have taken it back yourself: cc undo {entry.number} --forget"
        )
    undone = {change.path for change in changes}
    return entry._replace(changes=tuple(change for change in entry.changes if change.path in undone))


def forget(runtime: Runtime, number: int | None) -> JournalEntry:
    """Asks first."""
    entry = find(runtime, number)
    question = f"Forget change {entry.number} ({entry.title}), so that it can no longer be undone?"
    if not runtime.user.confirm(question, detail=_files(entry)):
        raise Stopped("nothing was forgotten.")
    forget_entry(runtime.project.root, entry)
    runtime.user.note(f"forgot change {entry.number}; your files are as they were")
    return entry


def _files(entry: JournalEntry) -> str:
    return "\n".join(f"{change.kind} {change.path}" for change in entry.changes)
