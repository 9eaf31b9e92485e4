import time
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer import Argument, Option

from cc.agent.history.compaction import transcript
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error, Stopped
from cc.store import conversations as store

app = new_app("""List, search, show, export and delete conversations.

\b
Examples:
  cc history
  cc history show 12
""")

Limit = Annotated[int, Option("-n", "--limit", metavar="N", min=1, help="List at most N conversations.")]
Several = Annotated[list[str] | None, Argument(metavar="[ID|NAME]...", show_default=False)]


@app.callback(invoke_without_command=True)
def default(
    context: typer.Context, limit: Limit = 20, as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False
) -> None:
    if context.invoked_subcommand is None:
        list_(limit=limit, json=as_json)


@app.command("list")
@takes("json")
def list_(console: Console, limit: Limit = 20) -> None:
    """List conversations, the newest first.

    \b
    Example:
      cc history list -n 5
    """
    _print_list(console, (), limit)


@app.command()
@takes("json")
def search(console: Console, words: Annotated[list[str], Argument(show_default=False)], limit: Limit = 20) -> None:
    """List the conversations that contain all the words.

    \b
    Example:
      cc history search linker "undefined reference"
    """
    _print_list(console, words, limit)


@app.command()
@takes("json")
def show(console: Console, which: Annotated[str | None, Argument(metavar="[ID|NAME]")] = None) -> None:
    """Print a conversation as Markdown: the newest, unless one is named.

    \b
    Example:
      cc history show 12 > conversation.md
    """
    found = [_find(which)] if which else store.headers(limit=1)
    if not found:
        raise Error("there is no conversation yet.")
    if console.as_json:
        console.print_json(_export(found))
    else:
        console.print(transcript(store.messages(found[0].id)))


@app.command()
@takes()
def export(console: Console, which: Several = None) -> None:
    """Print conversations as JSON: all of them, unless some are named.

    \b
    Example:
      cc history export > conversations.json
    """
    console.print_json(_export([_find(one) for one in which] if which else store.headers()))


@app.command()
@takes("yes", "quiet")
def delete(
    console: Console, which: Several = None, everything: Annotated[bool, Option("--all", help="Delete all.")] = False
) -> None:
    """Delete conversations permanently.

    \b
    Examples:
      cc history delete 12 13
      cc history delete --all --yes
    """
    if bool(which) == everything:
        raise Error("name the conversations to delete, or give --all.")
    chosen = [_find(one) for one in which] if which else store.headers()
    if everything and chosen and not console.confirm(f"Delete all {len(chosen)} conversations?"):
        raise Stopped("nothing was deleted.")
    store.delete([header.id for header in chosen])
    console.note(f"deleted {len(chosen)}")


def _find(which: str) -> store.Header:
    if header := store.find(which):
        return header
    raise Error(f"there is no conversation '{which}'. See cc history.")


def _print_list(console: Console, words: Sequence[str], limit: int) -> None:
    found = store.headers(words, limit + 1)
    if console.as_json:
        console.print_json({"version": 1, "conversations": [_describe(header) for header in found[:limit]]})
    else:
        for header in found[:limit]:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(header.updated))
            console.print(f"{header.id:>5}  {when}  {f'[{header.name}] ' if header.name else ''}{header.title}")
    if len(found) > limit:
        console.note("there are more; raise --limit to list them")
    elif not found:
        console.note("no conversations")


def _describe(header: store.Header) -> dict[str, Any]:
    fields = {name: getattr(header, name) for name in ("id", "name", "title", "model", "folder")}
    return {**fields, "updated": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(header.updated))}


def _export(headers: Sequence[store.Header]) -> dict[str, Any]:
    def messages(header: store.Header) -> list[dict[str, Any]]:
        return [
            {
                "role": message.role,
                "text": message.text,
                "calls": [call._asdict() for call in message.calls],
                "answers": message.answers and message.answers.id,
            }
            for message in store.messages(header.id)
        ]

    return {"version": 1, "conversations": [{**_describe(header), "messages": messages(header)} for header in headers]}
