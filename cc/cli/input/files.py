"""Reads stdin and the files that the user names."""

import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from cc.agent.request.inputs import Inputs, read_file, read_stream
from cc.agent.runtime import Runtime
from cc.cli.input.stdin import STDIN_NAME, TO_THE_END, Listening, open_stdin
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.text.spool.spool import Spool

if TYPE_CHECKING:
    from cc.text.diffs.model import Diff


def read_stdin(runtime: Runtime, on_wait: Callable[[], None] = lambda: None, how: Listening = TO_THE_END) -> Inputs:
    """Empty if only white space came."""
    with open_stdin(cast(Console, runtime.user), runtime.redactor, how, on_wait) as stream:
        inputs = read_stream(runtime, stream, STDIN_NAME)
    if any(spool.is_blank for spool in inputs.texts):
        if not how.unasked:
            runtime.user.note("stdin was empty (a command's errors reach a pipe only with 2>&1)")
        return Inputs()
    return inputs


def read_piped_diff(runtime: Runtime, already_read: bytes = b"") -> "Diff":
    from cc.workspace.diffs import piped_change

    console = cast(Console, runtime.user)
    stream = io.BytesIO(already_read) if already_read else open_stdin(console, runtime.redactor)
    with stream, Spool.read(stream, STDIN_NAME) as spool:
        return piped_change(runtime.project, spool.raw(), STDIN_NAME)


def read_files(runtime: Runtime, paths: Sequence[str]) -> Inputs:
    """`-` is stdin."""
    inputs = Inputs()
    for path in dict.fromkeys(paths):
        inputs = inputs.plus(read_stdin(runtime) if path == "-" else read_file(runtime, path))
    return inputs


def read_schema(path: str) -> dict[str, Any]:
    from cc.base.json_schema import check_schema

    try:
        schema = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Error(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(schema, dict):
        raise Error(f'{path} must hold a JSON Schema, such as {{"type": "object"}}.')
    check_schema(schema, path)
    return schema
