"""Ollama's own API. Unlike its Chat Completions, it lets us set the window and forbid silent truncation."""

import os
import re
from contextlib import suppress

from cc.core.errors import Error, ModelError
from cc.core.messages import Message, Request, ToolCall, Usage
from cc.core.provider import ModelInfo
from cc.providers.http.framing import Document
from cc.providers.provider_errors import ServerError
from cc.providers.wire import (
    Ending,
    Fetch,
    Reader,
    Wire,
    arguments_object,
    arguments_text,
    count,
    encoded,
    given,
    tool_fields,
)

# Ollama reserves memory for the whole window, so it gets the budget and this much more, not the model's maximum.
ROOM_TOKENS = 8192
SMALL_PARAMETERS = 1e9
SMALL_PARAMETERS_WITHOUT_TOOLS = 2e9  # A small model gets no tools, so one that has them is spared.

_ENDINGS: dict[str, Ending] = {"stop": "whole", "length": "length"}


class OllamaReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._calls: list[ToolCall] = []
        self._thinking: list[str] = []

    def read(self, document: Document) -> str:
        if document.get("error"):
            raise ServerError(document)
        message = document.get("message") or {}
        self._thinking.append(message.get("thinking") or "")
        for call in message.get("tool_calls") or ():
            function = call["function"]
            self._calls.append(
                ToolCall(call.get("id", ""), function["name"], arguments_text(function.get("arguments")))
            )
        if document.get("done"):
            self.exhausted = True
            self.end_by(_ENDINGS, document.get("done_reason") or "stop")
            self.usage = Usage(count(document, "prompt_eval_count"), count(document, "eval_count"))
        return message.get("content") or ""

    def calls(self) -> list[ToolCall]:
        return self._calls

    def blocks(self) -> list[Document]:
        thinking = "".join(self._thinking)
        return [{"thinking": thinking}] if thinking and self._calls else []


class OllamaWire(Wire):
    def reader(self) -> Reader:
        return OllamaReader()

    def url(self) -> str:
        return self._api("chat")

    def _api(self, name: str) -> str:
        # People give the address of its Chat Completions, too.
        return f"{self.endpoint.base_url.removesuffix('/v1')}/api/{name}"

    def models(self, fetch: Fetch) -> list[ModelInfo]:
        """Those that chat, newest first, and before any that run in Ollama's cloud."""
        listed = [model for model in fetch(self._api("tags"), None)["models"] or () if _chats(model)]
        local = [model for model in listed if not model.get("remote_host")]
        cloud = [] if self.settings.local_only else [model for model in listed if model.get("remote_host")]
        return [self.listed(model["name"]) for model in (*local, *cloud)]

    def describe(self, fetch: Fetch) -> ModelInfo:
        try:
            shown = fetch(self._api("show"), {"model": self.endpoint.model})
        except ModelError:
            shown = {}  # The request itself will report what is wrong.
        if self.settings.local_only and (
            shown.get("remote_host") or self.endpoint.model.endswith((":cloud", "-cloud"))
        ):
            raise Error(f"local_only is set, and {self.endpoint.name} runs in Ollama's cloud. Choose a local model.")
        facts = shown.get("model_info") or {}
        most = next((value for key, value in facts.items() if key.endswith(".context_length")), None)
        # A window that changed with each small budget would make Ollama load the model again.
        wanted = self.settings.window or max(
            max(self.settings.budget, 16_384) + ROOM_TOKENS, self._own_window(fetch, shown, most)
        )
        abilities = shown.get("capabilities")
        tools = abilities is None or "tools" in abilities
        parameters = facts.get("general.parameter_count", 0)
        return ModelInfo(
            self.endpoint.name,
            window=min(wanted, most or wanted),
            tools=tools,
            images=None if abilities is None else "vision" in abilities,
            small=0 < parameters < (SMALL_PARAMETERS if tools else SMALL_PARAMETERS_WITHOUT_TOOLS),
        )

    def _own_window(self, fetch: Fetch, shown: Document, most: int | None) -> int:
        """A request's window overrides the user's own, so it is never smaller."""
        if shown.get("remote_host"):
            return most or 0
        sizes = re.findall(r"(?m)^num_ctx +(\d+)", str(shown.get("parameters")))
        sizes += re.findall(r"^\d+$", os.environ.get("OLLAMA_CONTEXT_LENGTH", ""))
        if shown.get("modelfile"):  # Imitations of Ollama have neither that nor this.
            with suppress(ModelError, LookupError, TypeError):
                names = (self.endpoint.model, f"{self.endpoint.model}:latest")
                sizes += (
                    one["context_length"] for one in fetch(self._api("ps"), None)["models"] if one["name"] in names
                )
        return max(map(int, sizes), default=0)

    def body(self, request: Request, info: ModelInfo) -> Document:
        settings = self.settings
        system = [{"role": "system", "content": request.system}] if request.system else []
        return given(
            model=self.endpoint.model,
            messages=[*system, *map(self._message, request.messages)],
            tools=[{"type": "function", "function": tool_fields(tool)} for tool in request.tools],
            format=request.schema,
            stream=settings.stream,
            truncate=False,
            shift=False,
            think=False if settings.reasoning_effort == "none" else settings.reasoning_effort,
            options=given(
                num_ctx=info.window,
                num_predict=settings.max_output_tokens,
                temperature=settings.temperature,
                top_p=settings.top_p,
            ),
        )

    def _message(self, message: Message) -> Document:
        calls = [{"function": {"name": call.name, "arguments": arguments_object(call)}} for call in message.calls]
        return {
            "role": message.role,
            "content": message.text,
            **given(images=list(map(encoded, message.images)), tool_calls=calls),
            **given(tool_name=message.answers and message.answers.name),
            **self.own_fields(message),
        }


def _chats(model: Document) -> bool:
    if abilities := model.get("capabilities"):
        return "completion" in abilities
    return "embed" not in model["name"] and "bert" not in model.get("details", {}).get("family", "")


WIRE = OllamaWire
