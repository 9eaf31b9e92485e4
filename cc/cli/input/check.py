"""The arguments that several commands share, above all the check after `--`."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from cc.agent.prefetch import Prefetch
from cc.agent.request.inputs import Inputs
from cc.agent.runtime import Runtime
from cc.cli.input.files import read_files, read_stdin
from cc.cli.input.stdin import stdin_is_piped
from cc.core.errors import Error
from cc.text.command_line import join_command

Plan = Annotated[
    bool, typer.Option("--plan", help="Show a plan for approval first, and have the model review the patch.")
]
TrustSandbox = Annotated[
    bool, typer.Option("--trust-sandbox", help="Go on even if the check fails differently in the sandbox.")
]
AcceptTestChanges = Annotated[
    bool, typer.Option("--accept-test-changes", help="Let the patch change or remove tests, and list what it changed.")
]
Check = Annotated[str, typer.Option("--check", hidden=True)]


class TakesCheck(TyperCommand):
    """The parser drops `--` without a trace, so what follows it is made into an option first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            args, words = args[: args.index("--")], args[args.index("--") + 1 :]
            if not "".join(words).strip():
                raise Error(f"a check must follow --, as in: cc {self.name} ... -- pytest")
            args += ["--check", join_command(words)]
        return super().parse_args(ctx, args)


class MayTakeCheck(TakesCheck):
    """With no words before it, `--` has its usual meaning. A script's `cc ask -- "$text"` must not run the text."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args and self.make_parser(ctx).parse_args(args[: args.index("--")])[0].get("question"):
            return super().parse_args(ctx, args)
        return TyperCommand.parse_args(self, ctx, args)


def read_task(
    runtime: Runtime, prefetch: Prefetch, words: list[str], files: list[str], check: str, *, no_stdin: bool
) -> tuple[str, Inputs]:
    """The text and the inputs. With a check, a pipe is read only if `-` asks for it."""
    inputs = read_files(runtime, [path for path in files if path != "-"])
    if "-" in (*words, *files) or (not (check or no_stdin) and stdin_is_piped()):
        inputs = read_stdin(runtime, prefetch.start).plus(inputs)
        prefetch.wait()
    return " ".join(word for word in words if word != "-").strip(), inputs
