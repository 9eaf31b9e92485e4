"""OpenAI's Chat Completions, as its many imitators speak it."""

import json
from collections.abc import Mapping
from typing import Any

from cc.core.messages import Message, Request, ToolCall, Usage
from cc.core.provider import ModelInfo
from cc.providers.http.framing import DONE, Document
from cc.providers.provider_errors import ServerError
from cc.providers.wire import (
    MAX_COUNT,
    Ending,
    Reader,
    arguments_text,
    count,
    data_url,
    given,
    replayed_arguments,
    tool_fields,
)
from cc.providers.wire.openai import OpenAIWire, schema_format

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"), "whole"),
    **dict.fromkeys(("tool_calls", "tool_call", "tool_use", "function_call"), "calls"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens"), "length"),
    **dict.fromkeys(("model_length", "model_context_window_exceeded"), "window"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "sensitive", "guardrail_intervened"), "filter"),
    **dict.fromkeys(("malformed_function_call", "unexpected_tool_call"), "botched"),
    "refusal": "refusal",
}


class ChatReader(Reader):
    def __init__(self, *, keeps_all_reasoning: bool) -> None:
        super().__init__()
        self._keeps_all_reasoning = keeps_all_reasoning
        self._calls: list[Document] = []
        self._by_index: dict[int | None, Document] = {}
        self._reasoning: list[str] = []
        self._details: list[Document] = []
        self._refusal = ""

    def read(self, document: Document) -> str:
        if document is DONE:
            self.exhausted = True
            self._end("stop")
            return ""
        if _is_error(document):
            raise ServerError(document)
        if usage := document.get("usage"):
            self.usage = _usage(usage)
        if not document.get("choices"):
            return ""
        choice = document["choices"][0]
        if choice.get("error"):
            raise ServerError(choice)
        delta = choice.get("delta") or choice.get("message") or {}
        for fragment in delta.get("tool_calls") or ():
            self._add_fragment(fragment, streamed="delta" in choice)
        if delta.get("reasoning_content") is not None:
            self._reasoning.append(delta["reasoning_content"])
        for detail in delta.get("reasoning_details") or ():
            self._add_detail(detail)
        self._refusal += delta.get("refusal") or ""
        if reason := choice.get("finish_reason"):
            # OpenRouter passes on the model's own reason, which may be worse than the one that it chose.
            if (native := str(choice.get("native_finish_reason")).lower()) in _ENDINGS:
                self._end(native)
            self._end(reason)
        elif document.get("object") == "chat.completion" and "delta" not in choice:  # whole, as its JSON is
            self._end("stop")
        return _text(delta.get("content"))

    def _end(self, reason: str) -> None:
        if self._refusal:
            self.end("refusal", self._refusal)
        self.end_by(_ENDINGS, reason)

    def _add_detail(self, fragment: Document) -> None:
        """A signature holds for the whole text, so the fragments of one are joined. Encrypted ones come whole."""
        last = self._details[-1] if self._details else {}
        if "data" in fragment or any(last.get(key) != fragment.get(key) for key in ("type", "index")) or not last:
            self._details.append(dict(fragment))
            return
        for key, value in given(**fragment).items():
            last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def _add_fragment(self, fragment: Document, *, streamed: bool) -> None:
        function = fragment.get("function") or {}
        index, identity, name = fragment.get("index"), fragment.get("id"), function.get("name")
        call = self._by_index.get(index) if streamed else None
        if identity and call and call["id"] not in ("", identity):
            # Some servers give every call the same index, or none; a few give each fragment an id of its own.
            call = next((known for known in self._calls if known["id"] == identity), None if name else call)
        elif name and call and call["name"] and index is None and not identity:
            call = None
        if call is None:
            call = {"id": "", "name": "", "arguments": []}
            self._calls.append(call)
        self._by_index[index] = call
        call["id"] = call["id"] or identity or ""
        call["name"] = call["name"] or name or ""
        if arguments := function.get("arguments"):
            call["arguments"].append(arguments if isinstance(arguments, str) else arguments_text(arguments))
        call.update(given(extra_content=fragment.get("extra_content")))

    def calls(self) -> list[ToolCall]:
        return [ToolCall(call["id"], call["name"], _arguments(call["arguments"])) for call in self._calls]

    def blocks(self) -> list[Document]:
        """One block: more fields for the message, and under `calls`, more for each of its calls."""
        if not (self._calls or self._details or self._keeps_all_reasoning):
            return []
        extras = [given(extra_content=call.get("extra_content")) for call in self._calls]
        fields = given(reasoning_details=self._details, calls=extras if any(extras) else None)
        if self._reasoning:  # DeepSeek wants it back even when it is empty.
            fields["reasoning_content"] = "".join(self._reasoning)
        return [fields] if fields else []


def _arguments(fragments: list[str]) -> str:
    """Some servers end with the whole of the arguments, after `{}`, their fragments, or ever longer beginnings."""
    if len(fragments) > 1:
        *earlier, last = fragments
        whole = _parsed(last)
        repeats = _parsed("".join(earlier)) in ({}, whole) or all(map(last.startswith, earlier))
        if isinstance(whole, dict) and repeats:
            return last
    return arguments_text("".join(fragments))


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _is_error(document: Document) -> bool:
    """Gateways and web frameworks report a failure in words of their own, in place of a chunk."""
    if document.get("error") or "error" in (document.get("object"), document.get("type")):
        return True
    return "choices" not in document and any(isinstance(document.get(key), str) for key in ("message", "detail"))


def _text(content: Any) -> str:
    if isinstance(content, list):  # Mistral's reasoning models
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _usage(usage: Document) -> Usage:
    details = usage.get("prompt_tokens_details")
    sent = count(usage, "prompt_tokens")
    # Gemini and xAI count reasoning in the total alone.
    received = max(count(usage, "completion_tokens"), count(usage, "total_tokens") - sent)
    cached = count(details, "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
    cost = usage.get("cost")
    billed = float(cost) if isinstance(cost, int | float) and 0 <= cost < MAX_COUNT else None
    return Usage(sent, received, cached, count(details, "cache_write_tokens"), cost=billed)


def _cached(message: Document) -> Document:
    content = message["content"]
    *parts, last = content if isinstance(content, list) else [{"type": "text", "text": content}]
    return message | {"content": [*parts, last | {"cache_control": {"type": "ephemeral"}}]}


class ChatWire(OpenAIWire):
    def reader(self) -> Reader:
        return ChatReader(keeps_all_reasoning="reasoning_content" in self.endpoint.preset.quirks)

    def url(self) -> str:
        return self.endpoint.url("/chat/completions")

    def body(self, request: Request, info: ModelInfo) -> Document:
        settings, preset = self.settings, self.endpoint.preset
        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, *map(self._message, request.messages)]
        # Writing to the cache costs extra, so a lone question that no turn can follow is left out of it.
        if self.endpoint.model.startswith(preset.caches_when_asked) and (request.tools or request.messages[1:]):
            messages[0], messages[-1] = _cached(messages[0]), _cached(messages[-1])
        return given(
            model=self.endpoint.model,
            messages=messages,
            tools=[{"type": "function", "function": tool_fields(tool)} for tool in request.tools],
            response_format=request.schema and self._response_format(request.schema),
            stream=settings.stream,
            stream_options={"include_usage": True} if settings.stream else None,
            temperature=settings.temperature,
            top_p=settings.top_p,
            reasoning_effort=settings.reasoning_effort,
            **{preset.output_limit: settings.max_output_tokens},
        )

    def _response_format(self, schema: Mapping[str, Any]) -> Document:
        if self.endpoint.preset.enforces_schemas:
            return {"type": "json_schema", "json_schema": schema_format(schema)}
        return {"type": "json_object"} if schema.get("type") == "object" else {}

    def _message(self, message: Message) -> Document:
        if message.answers:
            return {"role": "tool", "tool_call_id": message.answers.id, "content": message.text}
        if message.images:
            images = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in message.images]
            return {"role": message.role, "content": [*images, {"type": "text", "text": message.text}]}
        fields = self.own_fields(message)
        extras = fields.pop("calls", [{}] * len(message.calls))
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": replayed_arguments(call)}}
            | extra
            for call, extra in zip(message.calls, extras, strict=True)
        ]
        return {"role": message.role, "content": message.text, **given(tool_calls=calls), **fields}


WIRE = ChatWire
