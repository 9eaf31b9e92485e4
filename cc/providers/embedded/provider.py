"""The embedded model behind the provider seam."""

import atexit
import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from cc.base.background import background
from cc.base.prompts import render_prompt
from cc.base.settings.schema import Settings
from cc.core.errors import ContextOverflow, Error, ModelError, ToolsUnsupported
from cc.core.messages import Event, Message, Reply, Request, Text, ToolCall, Usage
from cc.core.provider import ModelInfo
from cc.core.tool import Tool
from cc.core.user import User
from cc.providers.embedded.architecture import read_architecture
from cc.providers.embedded.chatml import ChatFormat
from cc.providers.embedded.install import CONFIG, GRAPH, TOKENIZER, converted_folder, install

if TYPE_CHECKING:
    from cc.providers.embedded.decoder import Decoder

WINDOW = 4096  # Models offer more, but a CPU would take many minutes to read it.
MAX_OUTPUT_TOKENS = 768
LONGEST_REPEAT = 16  # tokens
EDIT_REPEAT = 120  # An edit repeats most of the text that it replaces.
NOTICE = "the embedded model is a small fallback; for a stronger one, set a provider's key or start Ollama"


class Embedded:
    def __init__(self, name: str, settings: Settings, user: User) -> None:
        calls_tools = "smollm3" in name.lower()
        self.info = ModelInfo(f"embedded/{name}", settings.window or WINDOW, calls_tools, images=False, small=True)
        self._name = name
        self._settings = settings
        self._user = user
        self._lock = threading.Lock()
        self._loaded: tuple[ChatFormat, Decoder] | None = None
        self._introduced = not (settings.model or settings.models)  # Falling back to it has said the same.

    def prepare(self) -> None:
        """A download waits for a real request: this may be a dry run, or the input may turn out to be empty."""
        if os.path.exists(converted_folder(self._name)):
            # This runs in the background, and the runtime aborts if Ctrl+C ends the interpreter while it is loading.
            atexit.register(self._lock.acquire)
            background(self._load)

    def stream(self, request: Request) -> Iterator[Event]:
        if any(message.images for message in request.messages):
            raise Error(f"{self.info.name} cannot see images. Name another model with -m.")
        if request.tools[1:]:
            raise ToolsUnsupported(f"{self.info.name} can use only one tool, which is enough for cc fix alone.")
        if not self._introduced:
            self._introduced = True
            self._user.note(NOTICE)
        request = replace(request, system=request.system or render_prompt("small_system"))
        prompt = self._load()[0].encode(request)
        last, pieces = request.messages[-1], list[str]()
        if not request.tools:
            for piece in self._write(prompt, pieces):
                yield Text(piece)
            yield Reply(Message("assistant", "".join(pieces)), Usage(len(prompt), len(pieces) + 1))
        elif last.answers and not last.failed:  # It has said why it made the call, and more would only be slow.
            yield Reply(Message("assistant", request.messages[-2].text), Usage())
        else:
            yield from self._call(prompt, request.tools[0])

    def _call(self, prompt: list[int], tool: Tool) -> Iterator[Event]:
        """Left to itself, so small a model seldom gets a call's frame right. So it writes a line, and the arguments."""
        chat, line, written = self._load()[0], list[str](), list[str]()
        for piece in self._write(prompt, line):
            yield Text("")
            if "\n" in piece and "".join(line).strip():
                break
        said = "".join(line).strip().partition("\n")[0]
        arguments = ""
        for piece in self._write([*prompt, *chat.call_opening(said, tool)], written, EDIT_REPEAT):
            yield Text("")
            with suppress(ValueError):
                if "}" in piece:
                    arguments = json.dumps(json.JSONDecoder(strict=False).raw_decode('{"' + "".join(written))[0])
                    break
        call = ToolCall(os.urandom(5).hex()[:9], tool.name, arguments or '{"' + "".join(written))
        yield Text(said)
        yield Reply(Message("assistant", said, calls=(call,)), Usage(len(prompt), len(line) + len(written)))

    def _write(self, prompt: list[int], pieces: list[str], longest_repeat: int = LONGEST_REPEAT) -> Iterator[str]:
        """Each token's text is also added to `pieces`."""
        chat, decoder = self._load()
        # Only now, since `prepare` may have been importing it on another thread.
        from tokenizers.decoders import DecodeStream

        from cc.providers.embedded.decoder import TOKENS_AT_ONCE

        limit = self._room_for_reply(len(prompt), decoder.shape.positions)
        decoding = DecodeStream(skip_special_tokens=True)
        tokens = decoder.generate(prompt, limit, self._settings.temperature, self._settings.top_p, longest_repeat)
        # On a CPU, this takes most of the time before the first word.
        with self._user.progress("the model is reading", len(prompt)) as advance:
            unread = len(prompt)
            while (first := next(tokens)) is None:
                advance(min(unread, TOKENS_AT_ONCE))
                unread = max(0, unread - TOKENS_AT_ONCE)
                yield ""
        for token in chain([first], tokens):
            if token is None or token in chat.endings:
                return
            pieces.append(decoding.step(chat.tokenizer, token) or "")
            yield pieces[-1]
        raise ModelError(
            f"the answer was cut off at {limit:,} tokens. Raise max_output_tokens, or use a stronger model.",
            usage=Usage(len(prompt), limit),
        )

    def _room_for_reply(self, prompt_tokens: int, positions: int) -> int:
        window = min(self._settings.window or WINDOW, positions)
        if prompt_tokens >= window:
            raise ContextOverflow(
                f"the request has {prompt_tokens:,} tokens, and {self.info.name} takes {window:,}. Lower --budget.",
                window=window,
            )
        return min(self._settings.max_output_tokens or MAX_OUTPUT_TOKENS, window - prompt_tokens)

    def _load(self) -> tuple[ChatFormat, "Decoder"]:
        with self._lock:
            from cc.providers.embedded.decoder import Decoder

            if self._loaded is None:
                folder = install(self._name, self._settings, self._user)
                shape = read_architecture(folder / CONFIG)
                self._loaded = (
                    ChatFormat(folder / TOKENIZER, is_smollm3=bool(shape.rotates)),
                    Decoder(folder / GRAPH, shape),
                )
            return self._loaded
