"""The entry point: sets the process up, routes the arguments, and turns every ending into an exit code."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from cc.providers.http.httpx_internals import skip_httpx_command_line


def main() -> NoReturn:
    # Start-up makes many objects and no garbage.
    gc.set_threshold(100_000)
    skip_httpx_command_line()
    ended: list[int] = []
    atexit.register(_skip_teardown, ended)  # The first to be registered runs last.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _unwind)
    try:
        has_work = _fill_closed_streams() or sys.argv[1:2] == ["run"]
        status = run(sys.argv[1:]) if has_work else 141
    except KeyboardInterrupt:
        # A shell stops its script only if we die of the signal. The leader of a session has no shell above it.
        status = 130 if os.getsid(0) == os.getpid() else -signal.SIGINT
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # From here on, Python would answer it with a traceback.
    ended.append(status)
    sys.exit(status if status >= 0 else 128 - status)


def run(arguments: list[str]) -> int:
    """The exit code, or the negated number of the signal to die of."""
    child = _start_early(arguments)

    import typer

    from cc.base.folders import ensure_home
    from cc.cli.app import root_command
    from cc.cli.output.console import Console, OutputClosed
    from cc.cli.routing import TASK_ADVICE, may_be_task, route
    from cc.core.errors import Error

    try:
        try:
            ensure_home()
        except (OSError, Error):
            if arguments[:1] != ["run"]:  # That needs a home only for its log.
                raise
        command = root_command()
        with command.make_context("cc", route(arguments), obj=child) as context:
            command.invoke(context)
    except (OutputClosed, BrokenPipeError):
        # Python would complain about help text that it still holds for the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except Exception as error:
        sentences = []
        if not isinstance(error, typer.Exit):
            if os.environ.get("CC_DEBUG") == "1":
                import traceback

                traceback.print_exc()
            sentences.append(_explain(error))
        status = error.exit_code if isinstance(error, (Error, typer.Exit)) else Error.exit_code
        if status == Error.exit_code and may_be_task(arguments, error):
            if arguments[0] in ("bisect", "debug", "verify") and "--" not in arguments:
                sentences.append(f"The check follows --, as in: cc {arguments[0]} -- pytest.")
            sentences.append(TASK_ADVICE)
        if sentences:
            Console().error(" ".join(sentences))
        return status
    return 0


def _start_early(arguments: list[str]) -> object:
    """The command of `cc run` does not wait for our imports. With options it must, since they may be wrong."""
    if arguments[:1] != ["run"]:
        return None
    from cc.tasks.run.arguments import split_run_arguments
    from cc.tasks.run.child import Child

    options, command = split_run_arguments(arguments[1:])
    return Child(command) if command and not options else None


def _skip_teardown(ended: list[int]) -> None:
    """Threads and exit handlers have finished by now, and freeing every module would only delay the exit."""
    if ended:
        with suppress(OSError, AttributeError):  # Python reports a failed flush itself. A closed stream is None.
            sys.stdout.flush()
            sys.stderr.flush()
            if ended[0] >= 0:
                os._exit(ended[0])
        if ended[0] < 0:
            from cc.base.signals import die_of

            die_of(-ended[0])


def _explain(error: Exception) -> str:
    from cc.base.settings.schema import Settings
    from cc.core.errors import Error
    from cc.text.secrets.redactor import redactor_for

    if isinstance(error, Error):
        text = str(error)
    elif hasattr(error, "format_message"):  # Typer keeps the class of its usage errors private.
        context = getattr(error, "ctx", None)
        text = f"{error.format_message()}\nSee '{context.command_path if context else 'cc'} --help'."
    elif isinstance(error, OSError):
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    else:
        text = f"internal error: {type(error).__name__}: {error}\nSet CC_DEBUG=1 for a traceback."
    return redactor_for(Settings()).redact(text)


def _fill_closed_streams() -> bool:
    """Keep a socket or a spool from taking a closed stream's number. False if stdout was closed."""
    filled = []
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
        filled.append(descriptor)
    os.close(descriptor)
    return 1 not in filled


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    """End by way of every `finally`, so that no child or scratch folder is left."""
    raise SystemExit(128 + number)
