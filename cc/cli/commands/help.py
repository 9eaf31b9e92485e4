from typing import Annotated, Any

import typer
from typer import Argument
from typer.core import TyperGroup

from cc.cli.app import root_command
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error

app = new_app()


@app.command("help")
@takes()
def help_(
    console: Console, command: Annotated[list[str] | None, Argument(metavar="[COMMAND]", show_default=False)] = None
) -> None:
    """Show the manual, or the help of one command.

    \b
    Examples:
      cc help
      cc help history show
    """
    if command:
        console.print(_help_of(command))
        return
    import pydoc

    from cc.cli.reference.layout import as_text
    from cc.cli.reference.manual import manual
    from cc.cli.reference.tree import read_tree

    # Not through man: isolated installs keep the page off its path, and containers often lack the program.
    text = as_text(manual(read_tree()))
    if console.stdout_is_terminal:
        pydoc.pager(text)
    else:
        console.write(text)


def _help_of(path: list[str]) -> str:
    command: Any = root_command()
    context = typer.Context(command, info_name="cc", **command.context_settings)
    for word in path:
        command = isinstance(command, TyperGroup) and command.get_command(context, word)
        if not command:
            raise Error(f"there is no command '{' '.join(path)}'. See cc --help.")
        context = typer.Context(command, context, info_name=word)
    return context.get_help()
