"""The flags that commands share, each defined once, and the decorator that gives a command its runtime."""

import functools
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from cc.cli.input.terminal_id import terminal_id
from cc.cli.output.console import Console
from cc.core.errors import DryRun, Error

if TYPE_CHECKING:
    from cc.agent.history.conversation import Conversation
    from cc.agent.runtime import Runtime

Command = Callable[..., None]
CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}

# For a command's own signature.
Files = Annotated[list[str] | None, Option("-f", "--file", metavar="FILE", help="Attach a file or image. Repeatable.")]
NoStdin = Annotated[bool, Option("--no-stdin", help="Do not read stdin.")]
NoScrollback = Annotated[bool, Option("--no-scrollback", help="Do not send the last shell command or its output.")]
Last = Annotated[int | None, Option("--last", metavar="N", min=1, help="Send the last N commands, failed or not.")]
Pane = Annotated[str | None, Option("--pane", metavar="PANE", help="Read commands and output from this tmux pane.")]
Summary = Annotated[Path | None, Option("--summary", metavar="FILE", help="Also add a Markdown report to this file.")]
Tee = Annotated[bool, Option("--tee", help="Copy stdin to stderr as it comes.")]
Listen = Annotated[
    float | None, Option("--listen", metavar="SECONDS", min=0, help="Stop reading stdin after this many seconds.")
]
Continue = Annotated[bool, Option("-c", "--continue", help="Continue the last conversation in this project.")]
Name = Annotated[
    str | None, Option("--name", metavar="NAME", help="Start or continue the conversation with this name.")
]

# For `takes`. A flag that is named after a setting overrides it, and no_X turns X off.
_SHARED: dict[str, tuple[Any, Any]] = {
    "model": (str | None, Option("-m", "--model", metavar="PROVIDER/NAME", help="Use this model or alias.")),
    "budget": (int | None, Option("--budget", metavar="TOKENS", help="Token limit for the first request.")),
    "max_cost": (float | None, Option("--max-cost", metavar="USD", help="Stop at this cost, in US dollars.")),
    "timeout": (float | None, Option("--timeout", metavar="SECONDS", help="Stop after this many seconds.")),
    "cache": (bool, Option("--cache", help="Reuse the answer to an identical request.")),
    "dry_run": (bool, Option("--dry-run", help="Print what would be sent, and send nothing.")),
    "no_redact": (bool, Option("--no-redact", help="Do not replace secrets with placeholders.")),
    "no_tools": (bool, Option("--no-tools", help="Do not let the model use tools.")),
    "read_only": (bool, Option("--read-only", help="Give the model read-only tools only.")),
    "auto": (bool, Option("--auto", help="Run commands in the sandbox without asking. Still ask before applying.")),
    "max_steps": (int | None, Option("--max-steps", metavar="N", help="Stop after N model turns.")),
    "skill": (list[str] | None, Option("--skill", metavar="NAME", help="Use this skill. Repeatable.")),
    "jobs": (int | None, Option("-j", "--jobs", metavar="N", help="Send up to N requests in parallel.")),
    "yes": (bool, Option("-y", "--yes", help="Approve commands and changes. High-risk ones still ask.")),
    "json": (bool, Option("--json", help="Print JSON.")),
    "events": (bool, Option("--events", help="Print a line of JSON for each thing that happens.")),
    "verbose": (bool, Option("-v", "--verbose", help="Also print routine notes, such as the skills in use.")),
    "quiet": (bool, Option("-q", "--quiet", help="Print only errors on stderr.")),
}
_NOT_SETTINGS = ("dry_run", "skill", "yes", "json", "events", "verbose", "quiet")
_NEED_NO_FOLDER = ("ask", "chat", "condense", "doctor", "models", "sh", "triage", "usage")
_MENDING = ("config", "doctor")  # They help to mend the settings, so a mistake there does not stop them.

MODEL_FLAGS = ("model", "budget", "max_cost", "timeout", "cache", "dry_run", "no_redact", "verbose", "quiet")
TOOL_FLAGS = ("no_tools", "read_only", "auto", "max_steps", "skill", "yes")


def new_app(help: str | None = None) -> typer.Typer:
    """Give `help` to an app that has subcommands. Help is plain text, so rich is never loaded for it."""
    return typer.Typer(help=help, add_completion=False, rich_markup_mode=None, context_settings=CONTEXT_SETTINGS)


def takes(*flags: str) -> Callable[[Command], Command]:
    """Add shared flags to a command. It gets them through its `console` and `runtime` parameters, if it has those."""

    def decorate(function: Command) -> Command:
        parameters = inspect.signature(function).parameters

        @functools.wraps(function)
        def command(**arguments: Any) -> None:
            given = {flag: arguments.pop(flag) for flag in flags}
            console = Console(
                quiet="quiet" in flags and given["quiet"],
                assume_yes=bool(given.get("yes")),
                as_json=bool(given.get("json")),
                events=bool(given.get("events")),
                verbose=bool(given.get("verbose") or given.get("dry_run")),
            )
            if "console" in parameters:
                arguments["console"] = console
            if "runtime" not in parameters:
                function(**arguments)
                return
            try:
                with _open_runtime(function.__module__.rpartition(".")[2], console, given) as runtime:
                    _call(function, runtime, console, arguments)
            except Error as error:
                from cc.base.settings.schema import Settings
                from cc.text.secrets.redactor import redactor_for

                console.event("error", text=redactor_for(Settings()).redact(str(error)), exit_code=error.exit_code)
                raise

        own = [parameter for name, parameter in parameters.items() if name not in ("console", "runtime")]
        everything = [*own, *map(_parameter, flags)]
        # Typer reads a command's options from these two.
        command.__signature__ = inspect.Signature(everything)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in everything}
        return command

    return decorate


def open_conversation(runtime: "Runtime", resume: bool, name: str | None) -> "Conversation":
    """What `--continue` and `--name` ask for, else a new one."""
    from cc.agent.history.conversation import Conversation

    conversation = Conversation(runtime, terminal_id, name)
    if resume or name:
        conversation.resume()
    return conversation


def _call(function: Command, runtime: "Runtime", console: Console, arguments: Mapping[str, Any]) -> None:
    try:
        with suppress(DryRun):
            function(runtime=runtime, **arguments)
    finally:
        console.end_status()
        if runtime.used_model and console.stderr_is_terminal and not console.quiet:
            console.note(runtime.model.summary(verbose=console.verbose))


def _parameter(flag: str) -> inspect.Parameter:
    kind, option = _SHARED[flag]
    default = False if kind is bool else None
    return inspect.Parameter(flag, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


def _open_runtime(command: str, console: Console, given: Mapping[str, Any]) -> "Runtime":
    from cc.agent.runtime import Runtime
    from cc.base.folders import project_root, working_dir
    from cc.base.settings.load import load_settings

    overrides = {
        flag.removeprefix("no_"): not value if flag.startswith("no_") else value
        for flag, value in given.items()
        if flag not in _NOT_SETTINGS and value is not None and value is not False
    }
    try:
        folder = working_dir()
    except Error:
        if command not in _NEED_NO_FOLDER:
            raise
        # / is no project, so nothing is gathered there. We do not move to it, and no tool is offered that could.
        console.warn("the current folder no longer exists")
        folder, overrides["tools"] = Path("/"), False
    settings = load_settings(project_root(folder), overrides, console.warn, go_on=command in _MENDING)
    preview = None
    if given.get("dry_run"):
        from cc.cli.output.preview import print_preview

        preview = functools.partial(print_preview, console)
    skills = given.get("skill") or ()
    return Runtime(command, settings, console, folder=folder, skills=skills, preview=preview, report=console.event)
