"""OpenAI's Responses. Nothing is stored at the provider, so its encrypted reasoning travels with each request."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from cc.core.messages import Message, Request, ToolCall, Usage
from cc.core.provider import ModelInfo
from cc.providers.http.framing import Document
from cc.providers.provider_errors import ServerError
from cc.providers.wire import Ending, Reader, arguments_text, count, data_url, given, replayed_arguments, tool_fields
from cc.providers.wire.openai import OpenAIWire, schema_format

_ENDINGS: dict[str, Ending] = {"completed": "whole", "max_output_tokens": "length", "content_filter": "filter"}
_COMMENTARY = "commentary"
_BILLS_CACHE_WRITES = r"gpt-(?:5\.(?:[6-9]|\d\d)|[6-9])"


class ResponsesReader(Reader):
    def __init__(self, output_limit: int | None) -> None:
        super().__init__()
        self._output_limit = output_limit
        self._items: list[Document] = []
        self._streamed = False
        self._phase = ""  # of the item that is being streamed

    def read(self, document: Document) -> str:
        kind = document.get("type")
        if kind == "response.output_text.delta":
            self._streamed |= self._phase != _COMMENTARY
            return "" if self._phase == _COMMENTARY else document["delta"] or ""
        if kind == "error" or document.get("error"):
            raise ServerError(document)
        if kind == "response.output_item.added":
            self._phase = document["item"].get("phase")
        elif kind == "response.output_item.done":
            self._items.append(document["item"])
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            return self._finish(document["response"], kind.removeprefix("response."))
        elif kind is None and "output" in document:
            return self._finish(document, document.get("status") or "completed")
        return ""

    def _finish(self, response: Document, status: str) -> str:
        self.exhausted = True
        if usage := response.get("usage"):
            details = usage.get("input_tokens_details")
            cached, written = count(details, "cached_tokens"), count(details, "cache_write_tokens")
            self.usage = Usage(count(usage, "input_tokens"), count(usage, "output_tokens"), cached, written)
        if response.get("error"):
            raise ServerError(response)
        self._items = self._items or response.get("output") or []
        content = [part for item in self._of("message") for part in item.get("content") or ()]
        if refusal := "".join(part.get("refusal") or "" for part in content):
            self.end("refusal", refusal)
        if reason := (response.get("incomplete_details") or {}).get("reason"):
            self.end_by(_ENDINGS, reason)
        self.end_by(_ENDINGS, status)
        self.end_by(_ENDINGS, response.get("status") or status)
        if self._at_limit() or any(item.get("status") == "incomplete" for item in self._items):
            self.end("length")
        texts = [
            (item.get("phase") == _COMMENTARY, part.get("text") or "")
            for item in self._of("message")
            for part in item.get("content") or ()
        ]
        self.commentary = [text for is_aside, text in texts if is_aside]
        return "" if self._streamed else "".join(text for is_aside, text in texts if not is_aside)

    def _at_limit(self) -> bool:
        """llama.cpp calls a reply complete even when the limit cut it."""
        return bool(self._output_limit and self.usage and self.usage.output_tokens >= self._output_limit)

    def _of(self, kind: str) -> list[Document]:
        return [item for item in self._items if item["type"] == kind]

    def calls(self) -> list[ToolCall]:
        return [
            ToolCall(call["call_id"], call["name"], arguments_text(call.get("arguments")))
            for call in self._of("function_call")
        ]

    def blocks(self) -> list[Document]:
        # A reasoning item is only accepted together with the items that followed it. A phase must go back too.
        return self._items if self._of("reasoning") or any(item.get("phase") for item in self._items) else []


class ResponsesWire(OpenAIWire):
    def reader(self) -> Reader:
        return ResponsesReader(self.settings.max_output_tokens)

    def url(self) -> str:
        return self.endpoint.url("/responses")

    def body(self, request: Request, info: ModelInfo) -> Document:
        settings = self.settings
        # Unless told otherwise, these write every request to the cache, at a price.
        is_lone = not (request.tools or request.messages[1:]) and re.match(_BILLS_CACHE_WRITES, self.endpoint.model)
        return given(
            model=self.endpoint.model,
            instructions=request.system,
            input=[item for message in request.messages for item in self._items(message)],
            tools=[{"type": "function", **tool_fields(tool), "strict": False} for tool in request.tools],
            text=request.schema and {"format": {"type": "json_schema", **schema_format(request.schema)}},
            store=False,
            prompt_cache_options={"mode": "explicit"} if is_lone else None,
            include=["reasoning.encrypted_content"],
            stream=settings.stream,
            max_output_tokens=settings.max_output_tokens,
            temperature=settings.temperature,
            top_p=settings.top_p,
            reasoning=given(effort=settings.reasoning_effort),
        )

    def _items(self, message: Message) -> Sequence[Mapping[str, Any]]:
        if message.answers:
            return [{"type": "function_call_output", "call_id": message.answers.id, "output": message.text}]
        if message.images:
            images = [{"type": "input_image", "image_url": data_url(it), "detail": "auto"} for it in message.images]
            return [{"role": message.role, "content": [*images, {"type": "input_text", "text": message.text}]}]
        text = [{"role": message.role, "content": message.text}] if message.text else []
        calls = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": replayed_arguments(call)}
            for call in message.calls
        ]
        return self.own_blocks(message) or [*text, *calls]


WIRE = ResponsesWire
