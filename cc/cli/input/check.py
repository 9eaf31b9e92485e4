"""The arguments that several commands share, above all the check after `--`."""

import os
import select
import shutil
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from cc.agent.prefetch import Prefetch
from cc.agent.request.inputs import Inputs
from cc.agent.runtime import Runtime
from cc.cli.input.files import read_files, read_stdin
from cc.cli.input.stdin import STDIN, TO_THE_END, Listening, stdin_is_piped
from cc.core.errors import Error
from cc.core.user import User
from cc.text.command_line import join_command

PIPE_SECONDS = 5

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


class SplitTakesCheck(TakesCheck):
    """Without `--split`, `--` has its usual meaning, so that a hint may begin with a dash."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args and "--split" in args[: args.index("--")]:
            return super().parse_args(ctx, args)
        return TyperCommand.parse_args(self, ctx, args)


class TakesCheckOrPaths(TakesCheck):
    """What follows `--` is a list of paths if they all exist, as with git. A program among them begins with `./`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = args[args.index("--") + 1 :] if "--" in args else []
        if words and words[0].startswith("./") and shutil.which(words[0]):
            return super().parse_args(ctx, args)
        if all(word == "-" or os.path.lexists(word) for word in words):
            return TyperCommand.parse_args(self, ctx, args)
        return super().parse_args(ctx, args)


def read_task(
    runtime: Runtime,
    prefetch: Prefetch,
    words: list[str],
    files: list[str],
    check: str,
    *,
    no_stdin: bool,
    can_do_without: bool,
) -> tuple[str, Inputs]:
    """The text and the inputs. A job that has a check, or otherwise `can_do_without` stdin, never hangs on it."""
    inputs = read_files(runtime, [path for path in files if path != "-"])
    how: Listening | None = None
    if "-" in (*words, *files):
        how = TO_THE_END
    elif not no_stdin and stdin_is_piped():
        how = how_to_listen(runtime.user, has_check=bool(check)) if check or can_do_without else TO_THE_END
    if how is not None:
        inputs = read_stdin(runtime, prefetch.start, how).plus(inputs)
        prefetch.wait()
    return " ".join(word for word in words if word != "-").strip(), inputs


def how_to_listen(user: User, *, has_check: bool) -> Listening | None:
    """For a stdin that nobody has asked us to read. With None, it is left unread, and the user has been told."""
    from cc.cli.input.pipes import PipeOrigin, origin_of_stdin

    origin = origin_of_stdin()
    if origin == PipeOrigin.TYPED or (not has_check and origin in (PipeOrigin.PIPELINE, PipeOrigin.UNKNOWN)):
        return TO_THE_END
    if not has_check:
        if select.select((STDIN,), (), (), PIPE_SECONDS)[0]:
            return TO_THE_END
        user.warn(f"stdin was not read, since it was silent for {PIPE_SECONDS} s. To wait for it, add -")
    elif origin in (PipeOrigin.INHERITED, PipeOrigin.UNKNOWN):
        # It may hold the next lines of a loop such as `while read task`.
        user.warn("stdin was not read, since it may be the calling script's. Add - to read it, or else --no-stdin")
    else:
        return Listening(seconds=PIPE_SECONDS, unasked=True)
    return None
