"""The Typer program. Only the command that was called is imported and built."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from cc.cli.options import CONTEXT_SETTINGS

# By job, as in `cc --help`. The launcher has the same names, but for `why`, which only `cli.routing` knows.
JOBS = {
    "Understand a failure": ("ask", "why", "run", "debug", "bisect", "condense", "triage"),
    "Change the code": ("fix", "do", "undo", "verify"),
    "Review and commit": ("review", "commit"),
    "At the prompt": ("sh", "chat", "history"),
    "Set up": ("doctor", "init", "config", "models", "usage", "index", "skills", "mcp", "help", "version"),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names if name != "why")
_NEED_A_MODEL = ("ask", "why", "fix", "do", "review", "commit", "sh", "chat")
_WHY = "Explain the command that has just failed. It is short for: cc ask why"

HELP = """An AI assistant that behaves like a Unix tool.

\b
Examples:
  make 2>&1 | cc ask "why"
  git diff --staged | cc commit
  cc why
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

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, names in JOBS.items():
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                mark = " " if name in _NEED_A_MODEL else "*"
                rows.append((f"{mark} {name:8}", command.short_help if command else _WHY))
            with formatter.section(job):
                formatter.write_dl(rows)
        formatter.write_paragraph()
        formatter.write_text("A command marked * needs no model, and so no key or download.")


def root_command() -> TyperGroup:
    return _LazyCommands(name="cc", help=HELP, rich_markup_mode=None, context_settings=CONTEXT_SETTINGS)
