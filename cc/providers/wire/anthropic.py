"""Anthropic's Messages."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any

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

VERSION = "2026-10-21"
VERSION_WITH_SAMPLING = "2023-06-01"  # the last that takes temperature and top_p
DEFAULT_OUTPUT_TOKENS = 32_000  # The API demands a limit, and thinking counts against it.

_CACHED = {"cache_control": {"type": "ephemeral"}}
_ENDINGS: dict[str, Ending] = {
    "end_turn": "whole",
    "stop_sequence": "whole",
    "tool_use": "calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "window",
    "refusal": "refusal",
    "schema_enforcement_failed": "botched",
}
_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")


class AnthropicReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: dict[int, Document] = {}
        self._deltas: dict[tuple[int, str], list[str]] = {}
        self._calls: dict[int, ToolCall] = {}
        self._counts: dict[str, int] = {}

    def read(self, document: Document) -> str:
        kind = document.get("type")
        if kind == "content_block_delta":
            index, delta = document["index"], document["delta"]
            for field in _DELTA_FIELDS:
                if field in delta:
                    self._deltas.setdefault((index, field), [self._blocks[index].get(field) or ""]).append(delta[field])
            return delta.get("text") or ""
        if kind == "error" or document.get("error"):
            raise ServerError(document)
        if kind == "content_block_start":
            return self._begin(document["index"], document["content_block"])
        if kind == "message_start":
            self._count(document["message"].get("usage"))
        elif kind == "message_delta":
            self._count(document.get("usage"))
            self._stop(document["delta"])
        elif kind == "message_stop":
            self.exhausted = True
        elif kind == "message":
            self._count(document.get("usage"))
            text = "".join(self._begin(*numbered) for numbered in enumerate(document["content"]))
            self._stop(document)
            return text
        return ""

    def _begin(self, index: int, block: Document) -> str:
        self._blocks[index] = block
        return block.get("text") or ""

    def _count(self, usage: Document | None) -> None:
        self._counts |= {name: number for name in usage or () if (number := count(usage, name))}
        fresh, output, cached, written = (
            self._counts.get(f"{name}_tokens", 0)
            for name in ("input", "output", "cache_read_input", "cache_creation_input")
        )
        self.usage = Usage(fresh + cached + written, output, cached, written)

    def _stop(self, fields: Document) -> None:
        if not (reason := fields.get("stop_reason")):
            return
        self.end_by(_ENDINGS, reason)
        self.detail = (fields.get("stop_details") or {}).get("explanation") or self.detail
        for (index, field), pieces in self._deltas.items():
            self._blocks[index][field] = "".join(pieces)
        for index, block in self._blocks.items():
            if block["type"] == "tool_use" and index not in self._calls:
                self._deltas.pop((index, "partial_json"), None)
                arguments = arguments_text(block.pop("partial_json", "") or block.get("input"))
                self._calls[index] = ToolCall(block["id"], block["name"], arguments)
                block["input"] = arguments_object(self._calls[index])

    def calls(self) -> list[ToolCall]:
        return list(self._calls.values())

    def blocks(self) -> list[Document]:
        blocks = [block for block in self._blocks.values() if block["type"] != "text" or block["text"].strip()]
        return blocks if any("thinking" in block["type"] for block in blocks) else []


class AnthropicWire(Wire):
    def reader(self) -> Reader:
        return AnthropicReader()

    @property
    def version(self) -> str:
        samples = self.settings.temperature is not None or self.settings.top_p is not None
        return VERSION_WITH_SAMPLING if samples else VERSION

    def headers(self, key: str | None) -> dict[str, str]:
        names = ("x-api-key", "api-key") if self.endpoint.preset.cloud else ("x-api-key",)
        credential = super().headers(key) if not key or self.endpoint.is_token(key) else dict.fromkeys(names, key)
        return credential | {"anthropic-version": self.version}

    def url(self) -> str:
        return self.endpoint.url("/messages", version="v1")

    def models(self, fetch: Fetch) -> list[ModelInfo]:
        listed = fetch(self.endpoint.url("/models?limit=1000", version="v1"), None)["data"]
        return [self.listed(model["id"], model.get("max_input_tokens")) for model in listed]

    def body(self, request: Request, info: ModelInfo) -> Document:
        settings = self.settings
        # All the results of one turn go in one user message.
        messages: list[Document] = [
            {"role": role, "content": [block for message in run for block in self._content(message)]}
            for role, run in groupby(request.messages, lambda turn: "user" if turn.answers else turn.role)
        ]
        # Writing to the cache costs extra, so a lone question that no turn can follow is left out of it.
        if (request.tools or len(messages) > 1) and messages[-1]["content"]:
            messages[-1]["content"][-1] |= _CACHED
        schema = request.schema and {"type": "json_schema", "schema": _enforceable(request.schema)}
        return given(
            model=self.endpoint.model,
            max_tokens=settings.max_output_tokens or DEFAULT_OUTPUT_TOKENS,
            system=request.system and [{"type": "text", "text": request.system, **_CACHED}],
            messages=messages,
            tools=[tool_fields(tool, "input_schema") for tool in request.tools],
            output_config=given(format=schema, effort=settings.reasoning_effort),
            stream=settings.stream,
            temperature=settings.temperature,
            top_p=settings.top_p,
        )

    def _content(self, message: Message) -> list[Document]:
        if message.answers:
            result = given(content=message.text, is_error=message.failed or None)
            return [{"type": "tool_result", "tool_use_id": _safe_id(message.answers), **result}]
        images: list[Document] = [
            {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": encoded(image)}}
            for image in message.images
        ]
        text = [{"type": "text", "text": message.text}] if message.text.strip() else []
        calls = [
            {"type": "tool_use", "id": _safe_id(call), "name": call.name, "input": arguments_object(call)}
            for call in message.calls
        ]
        return [dict(block) for block in self.own_blocks(message)] or [*images, *text, *calls]


def _safe_id(call: ToolCall) -> str:
    """The call may have been made by another provider's model."""
    return re.sub(r"[^\w-]", "_", call.id, flags=re.ASCII)


def _enforceable(schema: Any) -> Any:
    """The part of a schema that the API accepts. The reply is still checked against the whole."""
    if not isinstance(schema, Mapping):
        return schema
    kept = {key: schema[key] for key in ("type", "description", "enum", "const", "required", "$ref") if key in schema}
    for key, value in schema.items():
        if key in ("properties", "$defs", "definitions"):
            kept[key] = {name: _enforceable(inner) for name, inner in value.items()}
        elif key in ("anyOf", "oneOf", "allOf"):
            kept[key.replace("oneOf", "anyOf")] = list(map(_enforceable, value))
        elif key == "items":
            kept[key] = _enforceable(value)
    if "properties" in schema:
        kept["additionalProperties"] = schema.get("additionalProperties", False)
    return kept


WIRE = AnthropicWire
