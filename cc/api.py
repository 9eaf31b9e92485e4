"""`cc.ask()`: the Python API."""

import io
import logging
import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from cc.agent.prompt import ToolScope
from cc.agent.request.inputs import Inputs, read_file, read_stream
from cc.agent.runtime import Runtime
from cc.base.folders import project_root, working_dir
from cc.base.settings.load import load_settings
from cc.core.tool import Tool
from cc.tasks import ask as task

_Path = str | os.PathLike[str]

_log = logging.getLogger("cc")
_log.addHandler(logging.NullHandler())


def ask(
    question: str = "",
    *,
    input: str | bytes | None = None,
    files: _Path | Iterable[_Path] = (),
    model: str | None = None,
    budget: int | None = None,
    tools: Iterable[Tool | Callable[..., object]] = (),
) -> str:
    """Answer a question as `cc ask` does, with the same settings, condensing and redaction.

    `tools` run unasked, unless their `judge` refuses. Any other call that needs approval is refused.
    Nothing is printed and no conversation is kept: notices go to the logger "cc".
    Raises `cc.Error`, whose `exit_code` is the command's.
    """
    user = _Unattended()
    own = [tool if isinstance(tool, Tool) else Tool.from_function(tool) for tool in tools]
    own = [replace(tool, judge=tool.judge or (lambda arguments: True)) for tool in own]
    flags = {"model": model, "budget": budget}
    given = {key: value for key, value in flags.items() if value not in (None, "")}
    with Runtime("ask", load_settings(project_root(working_dir()), given, user.warn), user) as runtime:
        inputs = Inputs()
        if input:
            data = input.encode(errors="replace") if isinstance(input, str) else input
            inputs = read_stream(runtime, io.BufferedReader(io.BytesIO(data)), "input")
        for path in [files] if isinstance(files, str | os.PathLike) else files:
            inputs = inputs.plus(read_file(runtime, os.fspath(path)))
        return task.ask(
            runtime, task.Question(question, inputs, tools=ToolScope(extra=own)), lambda event: None
        ).result.answer()


class _Unattended:
    assume_yes = False
    reachable = False

    def detail(self, text: str) -> None:
        self.note(text)

    def note(self, text: str) -> None:
        _log.info("%s", text)

    def warn(self, text: str) -> None:
        _log.warning("%s", text)

    show = note
    error = warn

    def confirm(self, question: str, *, detail: str = "", in_person: bool = False) -> bool:
        return False

    def prompt(self, question: str, *, detail: str = "") -> str:
        return ""

    def edit(self, data: bytes, suffix: str) -> bytes | None:
        return None

    def progress(self, label: str, total: int | None = None) -> AbstractContextManager[Callable[[int], None]]:
        return nullcontext(lambda amount: None)

    def watching(self, label: str, redact: Callable[[str], str]) -> AbstractContextManager[Callable[[bytes], object]]:
        return nullcontext(len)
