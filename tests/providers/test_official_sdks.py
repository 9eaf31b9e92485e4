"""The providers' own SDKs are the oracle: our requests fit their types, and they read our scripts as we do."""

import json
from collections.abc import Iterator
from dataclasses import replace

import pytest

from cc.core.messages import Message
from tests.providers.dialects import DIALECTS, PICTURE, QUESTION, RICH_TURN, SCHEMA, Turn, after_calls, final

ASKED = [{"role": "user", "content": "why"}]


def read_by_openai_chat(server):
    import openai

    with (
        openai.OpenAI(base_url=server.url, api_key="k") as client,
        client.chat.completions.stream(model="m", messages=ASKED) as stream,
    ):
        done = stream.get_final_completion()
    message, usage = done.choices[0].message, done.usage
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls]
    return message.content, calls, (usage.prompt_tokens, usage.completion_tokens)


def read_by_openai_responses(server):
    import openai

    with (
        openai.OpenAI(base_url=server.url, api_key="k") as client,
        client.responses.stream(model="m", input="why") as stream,
    ):
        text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
        done = stream.get_final_response()
    calls = [(item.name, json.loads(item.arguments)) for item in done.output if item.type == "function_call"]
    return text, calls, (done.usage.input_tokens, done.usage.output_tokens)


def read_by_anthropic(server):
    import anthropic

    with (
        anthropic.Anthropic(base_url=server.origin, api_key="k") as client,
        client.messages.stream(model="m", max_tokens=9, messages=ASKED) as stream,
    ):
        done = stream.get_final_message()
    text = "".join(block.text for block in done.content if block.type == "text")
    calls = [(block.name, block.input) for block in done.content if block.type == "tool_use"]
    usage = done.usage
    sent = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
    return text, calls, (sent, usage.output_tokens)


def read_by_google(server):
    from google import genai

    with genai.Client(api_key="k", http_options={"base_url": server.origin, "api_version": "v1beta"}) as client:
        chunks = list(client.models.generate_content_stream(model="m", contents="why"))
    parts = [part for chunk in chunks for part in chunk.parts]
    text = "".join(part.text or "" for part in parts if not part.thought)
    calls = [(part.function_call.name, part.function_call.args) for part in parts if part.function_call]
    usage = chunks[-1].usage_metadata
    return text, calls, (usage.prompt_token_count, usage.candidates_token_count + usage.thoughts_token_count)


def read_by_ollama(server):
    import ollama

    chunks = list(ollama.Client(server.origin).chat("m", ASKED, stream=True))
    functions = [call.function for chunk in chunks for call in chunk.message.tool_calls]
    text = "".join(chunk.message.content for chunk in chunks)
    calls = [(function.name, function.arguments) for function in functions]
    return text, calls, (chunks[-1].prompt_eval_count, chunks[-1].eval_count)


READERS = {
    "chat": read_by_openai_chat,
    "responses": read_by_openai_responses,
    "anthropic": read_by_anthropic,
    "gemini": read_by_google,
    "ollama": read_by_ollama,
}


@pytest.mark.parametrize("name", DIALECTS)
def test_the_sdk_reads_our_scripted_stream_as_we_do(name, connect, server):
    dialect = DIALECTS[name]
    provider = connect(dialect)
    # Without U+2028, on which some of the SDKs break.
    server.default = dialect.stream(replace(RICH_TURN, pieces=("Naïve ", "一二")))
    message, usage = final(provider)
    calls = [(call.name, json.loads(call.arguments)) for call in message.calls]
    assert READERS[name](server) == (message.text, calls, usage[:2])
    ours, theirs = server.requests
    assert ours.path == theirs.path
    assert ours.headers.get("anthropic-version") == theirs.headers.get("anthropic-version")


def drained(value):
    """pydantic checks an iterable only as it is read."""
    if isinstance(value, dict):
        return {key: drained(inner) for key, inner in value.items()}
    return [drained(inner) for inner in value] if isinstance(value, list | Iterator) else value


def assert_fits(body, request_type):
    from pydantic import TypeAdapter

    adapter = TypeAdapter(request_type)
    assert drained(adapter.validate_python(body)) == body  # an unknown field would have been dropped


def check_chat(body):
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

    for message in body["messages"]:
        message.pop("reasoning_content", None)  # DeepSeek's addition
    assert_fits(body, CompletionCreateParamsStreaming)


def check_responses(body):
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    assert_fits(body, ResponseCreateParamsStreaming)
    assert body["store"] is False


def check_anthropic(body):
    from anthropic import transform_schema
    from anthropic.types.message_create_params import MessageCreateParamsStreaming

    assert_fits(body, MessageCreateParamsStreaming)
    assert body["output_config"]["format"]["schema"] == transform_schema(SCHEMA)


def check_gemini(body):
    from google.genai import types  # Its types refuse unknown fields.

    for content in (body.pop("systemInstruction"), *body.pop("contents")):
        types.Content.model_validate_json(json.dumps(content))
    types.Tool.model_validate(*body.pop("tools"))
    types.GenerationConfig.model_validate(body.pop("generationConfig"))
    assert not body


def check_ollama(body):
    from ollama._types import ChatRequest

    # The server has these two, and the SDK does not yet.
    assert (body.pop("truncate"), body.pop("shift")) == (False, False)
    body["tools"][0]["function"]["parameters"].pop("additionalProperties")
    assert ChatRequest.model_validate(body).model_dump(exclude_none=True) == body


CHECKS = {
    "chat": check_chat,
    "responses": check_responses,
    "anthropic": check_anthropic,
    "gemini": check_gemini,
    "ollama": check_ollama,
}


@pytest.mark.parametrize("name", DIALECTS)
def test_our_request_fits_the_types_of_the_sdk(name, connect, server):
    dialect = DIALECTS[name]
    provider = connect(dialect, max_output_tokens=500, reasoning_effort="low")
    server.script(dialect.stream(RICH_TURN), dialect.stream(Turn(("ok",))))
    request = replace(QUESTION, messages=(Message("user", "why", (PICTURE,)),), schema=SCHEMA)
    signed = final(provider, request).message
    request = after_calls(signed, after_calls(replace(signed, opaque=None), request))
    final(provider, request)
    CHECKS[name](server.requests[1].body)
