"""Decides from the first word which command is meant. Any other first word begins a task for `cc do`."""

import os

from cc.cli.app import COMMANDS
from cc.core.errors import Error

TASK_ADVICE = "A task that begins with a command's name must be quoted, or follow 'cc do'."
_TAKE_PATHS = ("condense", "index", "review", "triage")


def route(arguments: list[str]) -> list[str]:
    """The arguments for the parser, with the command's name first."""
    if not arguments:
        if not os.isatty(0):
            raise Error("no command was given. To ask about piped input: ... | cc ask. For the others: cc --help")
        return ["chat"] if os.isatty(1) else ["--help"]
    first = arguments[0]
    if first == "run":
        from cc.tasks.run.arguments import split_run_arguments

        options, command = split_run_arguments(arguments[1:])
        return ["run", *options, "--", *command] if command else ["run", *options]
    if first in COMMANDS or first in ("-h", "--help"):
        return arguments
    if first == "--version":
        return ["version"]
    if first.startswith("-"):
        raise Error(f"options come after the command or the task: cc ask {first} ...")
    if first.lower().rstrip("?") == "why":
        return ["ask", *arguments]
    if nearest := _nearest_command(first):
        raise Error(
            f"there is no command '{first}'. Did you mean 'cc {nearest}'?\n"
            "If this was meant as a task, quote it or put it after 'cc do'."
        )
    return ["do", *arguments]


def may_be_task(arguments: list[str], error: Exception) -> bool:
    """Whether the words that a command refused with this error could be the rest of an unquoted task."""
    if len(arguments) < 2:
        return False
    name, word = arguments[:2]
    if name not in COMMANDS or name == "do" or not word.isalpha() or hasattr(error, "option_name"):
        return False
    if name in _TAKE_PATHS:
        return not os.path.lexists(word)
    # Only the parser's errors have a context. One that is deeper shows that the word was a subcommand.
    context = getattr(error, "ctx", None)
    return context is not None and context.command_path == f"cc {name}"


def _nearest_command(word: str) -> str | None:
    """A slip of the keys must not reach a model as a task."""
    if len(word.split()) != 1:
        return None
    import difflib

    return next(iter(difflib.get_close_matches(word.lower(), COMMANDS, n=1, cutoff=0.65)), None)
