from datetime import datetime
from typing import Annotated, Any

from typer import Argument, Option

from cc.agent.editing.patch import summary
from cc.agent.runtime import Runtime
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.cli.output.patches import file_reports, print_patch
from cc.tasks import undo as task
from cc.workspace.patch.apply import reverse
from cc.workspace.patch.journal import JournalEntry

app = new_app()


@app.command()
@takes("yes", "json", "quiet")
def undo(
    runtime: Runtime,
    console: Console,
    number: Annotated[int | None, Argument(metavar="[NUMBER]", min=1, show_default=False)] = None,
    listing: Annotated[bool, Option("-l", "--list", help="List the changes that can be undone.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the reverse patch, and change nothing.")] = False,
    forget: Annotated[bool, Option("--forget", help="Drop the change from the list, and leave the files.")] = False,
) -> None:
    """Undo the last change that cc applied to this project. NUMBER picks an earlier one from --list.

    \b
    Examples:
      cc undo
      cc undo --list
      cc undo 3 --yes
    """
    if listing:
        entries = task.history(runtime)
        _list(console, entries)
    elif dry_run:
        entries = [task.find(runtime, number)]
        if not console.as_json:
            print_patch(runtime, console, reverse(entries[0].changes))
    elif forget:
        entries = [task.forget(runtime, number)]
    else:
        entries = [entry] if (entry := task.undo(runtime, number)) else []
    if console.as_json:
        undone = not (listing or dry_run or forget)
        console.print_json({"version": 1, "undone": undone, "changes": list(map(_report, entries))})


def _list(console: Console, entries: list[JournalEntry]) -> None:
    if not entries:
        console.note("there is nothing to undo in this project")
    for entry in () if console.as_json else entries:
        time = datetime.fromisoformat(entry.time).astimezone()
        paths = ", ".join(change.path for change in entry.changes)
        console.print(f"{entry.number:>3}  {time:%Y-%m-%d %H:%M}  {entry.title}  ({summary(entry.changes)}: {paths})")


def _report(entry: JournalEntry) -> dict[str, Any]:
    return {"number": entry.number, "time": entry.time, "title": entry.title, "files": file_reports(entry.changes)}
