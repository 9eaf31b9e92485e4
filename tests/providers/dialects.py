"""One scripted turn, written out in each wire format. The official SDKs check these in test_official_sdks.py."""

import json
from dataclasses import dataclass, replace

from cc.core.messages import Image, Message, Request, Usage
from cc.core.tool import Tool
from tests.support.server import Raw, event

JSON = {"Content-Type": "application/json"}
SIGNATURE = "c2lnbmVkIHRoaW5raW5n"
PICTURE = Image("image/png", b"\x89PNG\r\n\x1a\n picture")
SCHEMA = {
    "type": "object",
    "properties": {"cause": {"type": "string"}},
    "required": ["cause"],
    "additionalProperties": False,
}


def read_file(path: str) -> str:
    """Read a file."""


QUESTION = Request("Be brief.", (Message("user", "why"),), (Tool.from_function(read_file),))


@dataclass
class Turn:
    pieces: tuple = ()
    calls: tuple = ()  # of (name, arguments)
    thinks: bool = False
    ending: str = "whole"  # or length, or blocked

    @property
    def text(self):
        return "".join(self.pieces)


RICH_TURN = Turn(
    ("Naïve ", "一\u2028二\x85", " 🙂\n"), (("read_file", {"path": "é.c"}), ("list_files", {})), thinks=True
)


def halves(arguments):
    text = json.dumps(arguments, ensure_ascii=False)
    return text[: len(text) // 2], text[len(text) // 2 :]


def named(kind, **fields):
    return f"event: {kind}\n" + event({"type": kind, **fields})


class Dialect:
    """`events` gives a stream. Its last `closing` events are the ending."""

    path = ""
    closing = 1
    usage = Usage(100, 10, 60)

    def stream(self, turn):
        return Raw(self.events(turn))

    def whole(self, turn):
        return Raw([json.dumps(self.document(turn), ensure_ascii=False, indent=1)], headers=JSON)

    def unfinished(self, turn):
        return self.events(turn)[: -self.closing]


class Chat(Dialect):
    provider, path, closing = "openai-compatible", "/v1", 3
    key_header = ("authorization", "Bearer {}")

    def _envelope(self, kind, choices, **more):
        return {"id": "c", "object": kind, "created": 1, "model": "m", "choices": choices, **more}

    def _finish(self, turn):
        return {"length": "length", "blocked": "content_filter"}.get(
            turn.ending, "tool_calls" if turn.calls else "stop"
        )

    def _usage(self):
        details = {"cached_tokens": 60}
        return {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110, "prompt_tokens_details": details}

    def _chunk(self, finish=None, **delta):
        return event(self._envelope("chat.completion.chunk", [{"index": 0, "delta": delta, "finish_reason": finish}]))

    def events(self, turn):
        events = [": comment\n\n", self._chunk(role="assistant")]
        events += [self._chunk(reasoning_content=SIGNATURE)] * turn.thinks
        events += [self._chunk(content=piece) for piece in turn.pieces]
        for index, (name, _) in enumerate(turn.calls):
            opening = {"index": index, "id": f"call_{index}", "type": "function"}
            events.append(self._chunk(tool_calls=[opening | {"function": {"name": name, "arguments": ""}}]))
        for half in (0, 1):  # interleaved
            for index, (_, arguments) in enumerate(turn.calls):
                fragment = {"index": index, "function": {"arguments": halves(arguments)[half]}}
                events.append(self._chunk(tool_calls=[fragment]))
        last = self._envelope("chat.completion.chunk", [], usage=self._usage())
        return [*events, self._chunk(self._finish(turn)), event(last), event("[DONE]")]

    def document(self, turn):
        calls = [
            {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for index, (name, arguments) in enumerate(turn.calls)
        ]
        message = {"role": "assistant", "content": turn.text, "tool_calls": calls}
        message |= {"reasoning_content": SIGNATURE} if turn.thinks else {}
        choice = {"index": 0, "message": message, "finish_reason": self._finish(turn)}
        return self._envelope("chat.completion", [choice], usage=self._usage())

    def error(self, message):
        return event({"error": {"message": message}})


class Responses(Dialect):
    provider, path = "openai", "/v1"
    key_header = ("authorization", "Bearer {}")

    def document(self, turn):
        output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}] * turn.thinks
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        output.append({"type": "message", "id": "m_1", "role": "assistant", "status": "completed", "content": content})
        for index, (name, arguments) in enumerate(turn.calls):
            call = {"type": "function_call", "id": f"fc_{index}", "call_id": f"call_{index}", "name": name}
            output.append(call | {"arguments": "".join(halves(arguments))})
        reason = {"length": "max_output_tokens", "blocked": "content_filter"}.get(turn.ending)
        details = {"cached_tokens": 60, "cache_write_tokens": 0}
        return {
            "id": "r",
            "object": "response",
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "error": None,
            "output": output,
            "usage": {"input_tokens": 100, "output_tokens": 10, "input_tokens_details": details},
        }

    def events(self, turn):
        response = self.document(turn)
        events = [named("response.created", response=response | {"output": [], "status": "in_progress"})]
        for index, item in enumerate(response["output"]):
            at = {"output_index": index, "item_id": item["id"], "sequence_number": 0}
            empty = {key: type(item[key])() for key in ("content", "arguments", "encrypted_content") if key in item}
            events.append(named("response.output_item.added", item=item | empty, **at))
            if item["type"] == "message":
                at |= {"content_index": 0, "logprobs": []}
                events.append(named("response.content_part.added", part=item["content"][0] | {"text": ""}, **at))
                events += [named("response.output_text.delta", delta=piece, **at) for piece in turn.pieces]
            elif item["type"] == "function_call":
                events.append(named("response.function_call_arguments.delta", delta=item["arguments"], **at))
            events.append(named("response.output_item.done", item=item, **at))
        return [*events, named(f"response.{response['status']}", response=response)]

    def error(self, message):
        return named("response.failed", response={"status": "failed", "error": {"code": "x", "message": message}})


class Anthropic(Dialect):
    provider, closing = "anthropic", 2
    key_header = ("x-api-key", "{}")
    usage = Usage(100, 10, 60, 15)

    def document(self, turn):
        content = [{"type": "thinking", "thinking": "", "signature": SIGNATURE}] * turn.thinks
        content.append({"type": "text", "text": turn.text})
        for index, (name, arguments) in enumerate(turn.calls):
            content.append({"type": "tool_use", "id": f"call_{index}", "name": name, "input": arguments})
        cache = {"cache_read_input_tokens": 60, "cache_creation_input_tokens": 15}
        endings = {"length": "max_tokens", "blocked": "refusal"}
        return {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "model": "m",
            "content": content,
            "stop_reason": endings.get(turn.ending, "tool_use" if turn.calls else "end_turn"),
            "usage": {"input_tokens": 25, "output_tokens": 10, **cache},
        }

    def events(self, turn):
        message = self.document(turn)
        opening = message | {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
        events = [named("message_start", message=opening), named("ping")]
        for index, block in enumerate(message["content"]):
            empty = {key: type(block[key])() for key in ("text", "signature", "input") if key in block}
            events.append(named("content_block_start", index=index, content_block=block | empty))
            events += [named("content_block_delta", index=index, delta=delta) for delta in self._deltas(block, turn)]
            events.append(named("content_block_stop", index=index))
        last = named("message_delta", delta={"stop_reason": message["stop_reason"]}, usage={"output_tokens": 10})
        return [*events, last, named("message_stop")]

    def _deltas(self, block, turn):
        if block["type"] == "thinking":
            return [{"type": "signature_delta", "signature": SIGNATURE}]
        if block["type"] == "text":
            return [{"type": "text_delta", "text": piece} for piece in turn.pieces]
        fragments = halves(block["input"]) if block["input"] else [""]
        return [{"type": "input_json_delta", "partial_json": fragment} for fragment in fragments]

    def error(self, message):
        return named("error", error={"type": "invalid_request_error", "message": message})


class Gemini(Dialect):
    provider = "gemini"
    key_header = ("x-goog-api-key", "{}")

    def _parts(self, turn):
        parts = [{"text": "musing", "thought": True}] * turn.thinks + [{"text": piece} for piece in turn.pieces]
        for index, (name, arguments) in enumerate(turn.calls):
            signature = {"thoughtSignature": SIGNATURE} if turn.thinks and not index else {}
            parts.append({"functionCall": {"name": name, "args": arguments}, **signature})
        return parts

    def document(self, turn):
        reason = {"length": "MAX_TOKENS", "blocked": "SAFETY"}.get(turn.ending, "STOP")
        usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60}
        return {
            "candidates": [{"content": {"role": "model", "parts": self._parts(turn)}, "finishReason": reason}],
            "usageMetadata": usage | {"candidatesTokenCount": 6, "thoughtsTokenCount": 4},
        }

    def events(self, turn):
        documents = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in self._parts(turn)]
        documents.append(self.document(Turn(("",), ending=turn.ending)))
        return [event(document).removesuffix("\n\n") + "\r\n\r\n" for document in documents]

    def error(self, message):
        return event({"error": {"code": 400, "message": message}})


class Ollama(Dialect):
    provider = "ollama"
    key_header = ("authorization", "Bearer {}")
    usage = Usage(100, 10)

    def _message(self, turn):
        calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in turn.calls]
        thinking = SIGNATURE if turn.thinks else ""
        return {"message": {"role": "assistant", "content": turn.text, "thinking": thinking, "tool_calls": calls}}

    def document(self, turn):
        reason = "length" if turn.ending == "length" else "stop"
        return self._message(turn) | {"done": True, "done_reason": reason, "prompt_eval_count": 100, "eval_count": 10}

    def events(self, turn):
        steps = [Turn(thinks=turn.thinks), *(Turn((piece,)) for piece in turn.pieces), Turn(calls=turn.calls)]
        last = self.document(replace(turn, pieces=(), calls=(), thinks=False))
        return [json.dumps(line, ensure_ascii=False) + "\n" for line in (*map(self._message, steps), last)]

    def error(self, message):
        return json.dumps({"error": message}) + "\n"


DIALECTS = {type(it).__name__.lower(): it for it in (Chat(), Responses(), Anthropic(), Gemini(), Ollama())}


def json_reply(document):
    return Raw([json.dumps(document)], headers=JSON)


def final(provider, request=QUESTION):
    """The `Reply` that ends a stream."""
    return list(provider.stream(request))[-1]


def after_calls(message, request=QUESTION):
    """The request that follows a turn with calls. The last call failed."""
    results = [Message("tool", f"result {n}", answers=call, failed=n > 0) for n, call in enumerate(message.calls)]
    return replace(request, messages=(*request.messages, message, *results))
