"""A program as the model: it reads the prompt on stdin and prints the answer. This is how a subscription is used."""

import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from cc.base.process import Captured, capture
from cc.base.prompts import render_prompt
from cc.base.scratch import Scratch
from cc.base.settings.schema import NOTHING, Settings
from cc.base.settings.values import suggestion
from cc.base.text_files import decode_text
from cc.core.errors import Error, ModelError, Stopped
from cc.core.messages import Event, Message, Reply, Request, Text
from cc.core.provider import ModelInfo
from cc.providers.presets import COMMAND
from cc.providers.reply import ReplyText

MAX_ANSWER_BYTES = 4_000_000
_QUOTED_CHARS = 300
_MENTION = re.compile(r"(?<!\w)@(?=[\w~./\"'])")


class Program(NamedTuple):
    line: str
    files: Mapping[str, str] = NOTHING  # written to the folder in which it runs
    reads_mentions: bool = False  # it would attach any file that the prompt names after an @
    key: str = ""  # a variable with which it would bill an API account in place of the subscription
    variables: Mapping[str, str] = NOTHING


_CODEX_FEATURES = (
    "shell_tool",
    "unified_exec",
    "view_image",
    "apps",
    "plugins",
    "browser_use",
    "multi_agent",
    "multi_agent_v2",
)
PROGRAMS = {
    "claude": Program(
        "claude --tools '' --strict-mcp-config --disable-slash-commands --no-session-persistence --print",
        reads_mentions=True,
        key="ANTHROPIC_API_KEY",
        # It turns off the user's hooks, plugins and CLAUDE.md. An older version passes over it, unlike the flag.
        variables={"CLAUDE_CODE_SAFE_MODE": "1"},
    ),
    "codex": Program(
        "codex exec --ephemeral --ignore-user-config --skip-git-repo-check --sandbox read-only --color never "
        + "".join(f"-c features.{feature}=false " for feature in _CODEX_FEATURES)
        + """-c agents.enabled=false -c 'web_search="disabled"'""",
        key="CODEX_API_KEY",
    ),
    "gemini": Program(
        "gemini --admin-policy no-tools.toml --policy no-tools.toml --extensions none --skip-trust "
        "--allowed-mcp-server-names=none",
        {"no-tools.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'},
        reads_mentions=True,
    ),
    "llm": Program("llm prompt --no-log"),
}


class CommandProvider:
    def __init__(self, name: str, settings: Settings) -> None:
        """`name` is that of a program, and for a built-in one may go on with /MODEL."""
        self.info = ModelInfo(f"{COMMAND}/{name}", settings.window, tools=False, images=False)
        self._settings = settings
        preset, _, model = name.partition("/")
        if settings.local_only:
            raise Error(f"local_only is set, and cc cannot tell where {self.info.name} sends its input. Unset it.")
        if line := settings.model_commands.get(name):
            self._program = Program(line)
        elif program := PROGRAMS.get(preset):
            if not shutil.which(preset):
                raise Error(f"{self.info.name} needs the program {preset}, which is not on PATH.")
            option = f" --model={shlex.quote(model)}" if model else ""
            self._program = program._replace(line=f"exec {program.line}{option}")
        else:
            hint = suggestion(name, [*settings.model_commands, *PROGRAMS])
            raise Error(f"there is no model command '{name}'. {hint} Add your own under model_commands.")

    def prepare(self) -> None:
        """It starts only with its input."""

    def stream(self, request: Request) -> Iterator[Event]:
        """Nothing is shown before it has ended well, since such programs print their errors as answers."""
        prompt = _as_text(request)
        if self._program.reads_mentions and _MENTION.search(prompt):
            prompt = "\n\n".join((render_prompt("command_mentions"), _MENTION.sub(r"\\@", prompt)))
        run = self._run(prompt, request.deadline or time.monotonic() + self._settings.timeout)
        if run.timed_out:
            raise Stopped(f"the time limit of {self._settings.timeout:g} s was reached; raise it with --timeout")
        if run.stopped:
            raise ModelError(f"{self.info.name} printed more than the limit of {MAX_ANSWER_BYTES:,} bytes.")
        answer = decode_text(run.stdout)
        if self._program.reads_mentions:  # The model may copy the backslash into a quote, or into JSON.
            answer = re.sub(r"\\{1,2}@", "@", answer) if "\\@" not in _as_text(request) else answer
        if run.status:
            said = " ".join((decode_text(run.stderr).strip() or answer).split())[-_QUOTED_CHARS:].rstrip(".")
            ending = f"exited with {run.status}: {said}" if said else f"exited with {run.status}"
            raise ModelError(f"{self.info.name} {ending}. Run it yourself to see why.")
        text = ReplyText(request)
        text.feed(answer.replace("\r\n", "\n").strip())
        message: Message = text.finish(has_calls=False)[1]
        yield Text(message.text)
        yield Reply(message)

    def _run(self, prompt: str, deadline: float) -> Captured:
        # An empty folder, so that the program finds none of a repository's hooks or settings.
        with closing(Scratch(Path(tempfile.gettempdir()), "model")) as scratch:
            for name, content in self._program.files.items():
                (scratch.path / name).write_text(content)
            return capture(
                ["/bin/sh", "-c", self._program.line],
                timeout=deadline - time.monotonic(),
                cwd=scratch.path,
                env={name: value for name, value in os.environ.items() if name != self._program.key}
                | dict(self._program.variables),
                max_output=MAX_ANSWER_BYTES,
                stdin=prompt.encode(errors="replace"),
            )


def _as_text(request: Request) -> str:
    *earlier, last = request.messages
    turns = (f"<{message.role}>\n{message.text}\n</{message.role}>" for message in earlier if message.text)
    return "\n\n".join(filter(None, (request.system, *turns, last.text))) + "\n"
