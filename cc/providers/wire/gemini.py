"""Gemini's generateContent."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any
from urllib.parse import quote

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

# In base64, "skip_thought_signature_validator": what Google asks for on a call that another model made.
_FOREIGN_CALL = {"thoughtSignature": "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="}
_FILTERS = ("safety", "recitation", "blocklist", "prohibited_content", "spii", "image_safety", "model_armor")
_ENDINGS: dict[str, Ending] = {
    "stop": "whole",
    "max_tokens": "length",
    **dict.fromkeys(_FILTERS, "filter"),
    **dict.fromkeys(("malformed_function_call", "unexpected_tool_call"), "botched"),
}


class GeminiReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[Document] = []

    def read(self, document: Document) -> str:
        if document.get("error"):
            raise ServerError(document)
        if usage := document.get("usageMetadata"):
            output = count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount")
            self.usage = Usage(count(usage, "promptTokenCount"), output, count(usage, "cachedContentTokenCount"))
        if blocked := (document.get("promptFeedback") or {}).get("blockReason"):
            self.end("filter", blocked)
        candidate = (document.get("candidates") or [{}])[0]
        if candidate.get("finishReason") == "CONTINUATION" and candidate.get("continuationToken"):
            self.continuation = {"continuationToken": candidate["continuationToken"]}
        elif reason := candidate.get("finishReason"):
            self.end_by(_ENDINGS, reason)
        parts = (candidate.get("content") or {}).get("parts") or []
        self._parts += parts
        return "".join(part.get("text", "") for part in parts if not part.get("thought"))

    def calls(self) -> list[ToolCall]:
        calls = (part["functionCall"] for part in self._parts if "functionCall" in part)
        return [ToolCall(call.get("id", ""), call["name"], arguments_text(call.get("args"))) for call in calls]

    def blocks(self) -> list[Document]:
        parts: list[Document] = []
        for is_plain, run in groupby(self._parts, lambda part: part.keys() == {"text"}):
            same = list(run)
            parts += [{"text": "".join(part["text"] for part in same)}] if is_plain else same
        parts = [part for part in parts if part != {"text": ""}]
        return parts if any("thoughtSignature" in part or "functionCall" in part for part in parts) else []


class GeminiWire(Wire):
    def reader(self) -> Reader:
        return GeminiReader()

    def headers(self, key: str | None) -> dict[str, str]:
        return given(**{"x-goog-api-key": key})

    @property
    def method(self) -> str:
        return "streamGenerateContent?alt=sse" if self.settings.stream else "generateContent"

    def url(self) -> str:
        model = quote(self.endpoint.model.removeprefix("models/"))
        return self.endpoint.url(f"/models/{model}:{self.method}", version="v1beta")

    def models(self, fetch: Fetch) -> list[ModelInfo]:
        listed = fetch(self.endpoint.url("/models?pageSize=1000", version="v1beta"), None)["models"]
        return [
            self.listed(model["name"].removeprefix("models/"), model.get("inputTokenLimit"))
            for model in listed
            if "generateContent" in model.get("supportedGenerationMethods", ())
        ]

    def body(self, request: Request, info: ModelInfo) -> Document:
        settings = self.settings
        # An id is answered only if Gemini gave it.
        own_ids = {
            part.get("functionCall", {}).get("id") for message in request.messages for part in self.own_blocks(message)
        }
        contents = [
            {"role": role, "parts": [part for message in run for part in self._parts(message, own_ids)]}
            for role, run in groupby(request.messages, lambda turn: "model" if turn.role == "assistant" else "user")
        ]
        functions = [tool_fields(tool, "parametersJsonSchema") for tool in request.tools]
        return given(
            systemInstruction=request.system and {"parts": [{"text": request.system}]},
            contents=contents,
            tools=functions and [{"functionDeclarations": functions}],
            generationConfig=given(
                responseMimeType=request.schema and "application/json",
                responseJsonSchema=request.schema,
                maxOutputTokens=settings.max_output_tokens,
                temperature=settings.temperature,
                topP=settings.top_p,
                # Without its thoughts, a model that thinks for long would look like a dead server.
                thinkingConfig=given(thinkingLevel=(settings.reasoning_effort or "").upper(), includeThoughts=True),
            ),
        )

    def _parts(self, message: Message, own_ids: set[str]) -> Sequence[Mapping[str, Any]]:
        if call := message.answers:
            response = {"name": call.name, "response": {"error" if message.failed else "output": message.text}}
            return [{"functionResponse": {"id": call.id, **response} if call.id in own_ids else response}]
        images = [{"inlineData": {"mimeType": image.media_type, "data": encoded(image)}} for image in message.images]
        text = [{"text": message.text}] if message.text else []
        calls: list[Document] = [
            {"functionCall": {"name": call.name, "args": arguments_object(call)}} for call in message.calls
        ]
        for unsigned in calls[:1]:
            unsigned |= _FOREIGN_CALL
        return self.own_blocks(message) or [*images, *text, *calls]


WIRE = GeminiWire
