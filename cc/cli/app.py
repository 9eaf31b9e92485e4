"""The Typer program. Only the command that was called is imported and built."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from cc.cli.options import CONTEXT_SETTINGS

# In the order of `cc --help`. The launcher has the same list.
COMMANDS = (
    *("ask", "run", "debug", "fix", "do", "undo", "verify", "bisect", "review", "commit", "condense", "triage", "sh"),
    *("chat", "history", "usage", "models", "index", "skills", "mcp", "init", "config", "doctor", "help", "version"),
)

HELP = """An AI assistant that behaves like a Unix tool.

\b
Examples:
  make 2>&1 | cc ask "why"
  git diff --staged | cc commit
  cc fix -- pytest
  cc "add a test for parse()"

C compiler arguments are passed to the next cc on PATH. `cc help` shows the manual."""


class _LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        command = typer.main.get_command(import_module(f"cc.cli.commands.{cmd_name}").app)
        command.name = cmd_name
        command.short_help = (command.help or "").partition("\n")[0]  # which would otherwise be cut to fit a line
        return command


def root_command() -> TyperGroup:
    return _LazyCommands(name="cc", help=HELP, rich_markup_mode=None, context_settings=CONTEXT_SETTINGS)
