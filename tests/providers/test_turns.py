"""What the tasks add round a provider: the cache, schemas, images and the window."""

import json
import shutil
from dataclasses import replace

import pytest

from cc.agent.json_reply import read_json_reply
from cc.agent.request.assemble import Prompt
from cc.agent.runner import run_prompt
from cc.agent.structured import run_structured
from cc.agent.window import Window
from cc.core.errors import ContextOverflow, Error, ModelError
from cc.core.messages import Message, Request, ToolCall
from cc.store import cache
from cc.text.secrets.redactor import Redactor
from tests.providers.dialects import PICTURE, QUESTION, SCHEMA, after_calls, final, json_reply
from tests.support.paths import FORMATS
from tests.support.server import Raw, call, delta, event, fail, say

SAMPLE = FORMATS / "answers-1.db"
OVERFLOW = fail(400, "too long", code="context_length_exceeded")
LOG = "\n".join(f"step {n} went {'very ' * (n % 7)}well" if n != 400 else "error: no disk" for n in range(900))


def test_an_identical_request_is_replayed_and_says_so(open_runtime, server, user):
    server.script("first", "second")
    final(open_runtime(cache=True).model)
    model = open_runtime(cache=True).model
    assert final(model).message.text == "first"
    assert "replayed" in user.told[0]
    assert (model.usage.input_tokens, model.report()["usage"]["replayed"]) == (0, True)
    assert final(open_runtime().model).message.text == "second"


def test_any_difference_in_the_request_misses_the_cache(open_runtime, server, bare_server):
    server.default = bare_server.default = "ok"
    seeing = replace(QUESTION, messages=(Message("user", "why", (PICTURE,)),))
    for request in QUESTION, replace(QUESTION, system=""), replace(QUESTION, tools=()), seeing:
        final(open_runtime(cache=True).model, request)
    for flags in {"model": "openai-compatible/b"}, {"temperature": 1}, {"base_url": bare_server.url}:
        final(open_runtime(cache=True, **flags).model)
    assert len(server.requests + bare_server.requests) == 7


@pytest.mark.parametrize("broken", [say("Hel", finish="length"), Raw([delta(content="Hel")]), say("")])
def test_a_partial_answer_is_never_cached(open_runtime, server, broken):
    server.script(broken, "whole")
    model = open_runtime(cache=True).model
    with pytest.raises(ModelError):
        final(model)
    assert final(model).message.text == "whole"


def test_nothing_that_used_a_tool_broke_its_schema_or_was_not_redacted_is_cached(open_runtime, server):
    model = open_runtime(cache=True).model
    server.script(call("read_file", lead_in="Looking."))
    server.default = "ok"
    looked = after_calls(final(model).message)
    for _ in range(2):
        final(model, looked)
        final(model, replace(QUESTION, schema=SCHEMA))
        final(open_runtime(cache=True, redact=False).model)
    assert len(server.requests) == 7


def test_a_damaged_cache_does_not_cost_the_answer(open_runtime, server, user):
    cache.cache_file().parent.mkdir(parents=True)
    cache.cache_file().write_text("not a database" * 99)
    server.script("ok")
    assert final(open_runtime(cache=True).model).message.text == "ok"
    assert "cache is not used" in user.told[0]


def test_the_stored_sample_opens_and_its_answers_expire(monkeypatch):
    cache.cache_file().parent.mkdir(parents=True)
    shutil.copy(SAMPLE, cache.cache_file())
    monkeypatch.setattr(cache, "KEPT_SECONDS", 10**10)
    assert cache.find_answer("a request") == "an answer"
    monkeypatch.setattr(cache, "KEPT_SECONDS", -(10**10))
    assert cache.find_answer("a request") is None


def test_a_reply_that_breaks_the_schema_is_repaired_once(open_runtime, server):
    server.script('{"cause": 5}', '```json\n{"cause": "disk"}\n```')
    assert run_structured(open_runtime(), Prompt("", "why", schema=SCHEMA)).value == {"cause": "disk"}
    assert server.requests[0].body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert "5 is not of type 'string'" in server.requests[1].text


def test_a_failed_repair_exits_3_with_nothing_on_stdout(cc, server, project):
    (project / "schema.json").write_text(json.dumps(SCHEMA))
    server.default = "The disk is full."
    result = cc("ask", "hello", "--schema", "schema.json")
    assert (result.code, result.out, len(server.requests)) == (3, "", 2)


@pytest.mark.parametrize("reply", ["NaN", "[1e999]", "[" * 10**5])
def test_what_other_programs_cannot_read_is_not_json(reply):
    assert "not valid JSON" in read_json_reply(reply, {}).problem


def test_an_image_is_not_sent_to_a_model_known_to_be_blind(open_runtime, server):
    server.script(json_reply({"capabilities": ["completion"]}))
    with pytest.raises(Error, match="cannot see images"):
        run_prompt(open_runtime(model="ollama/m"), Prompt("", "what", images=(PICTURE,)))
    assert [request.path for request in server.requests] == ["/api/show"]


def test_an_overflow_is_condensed_further_and_retried_once(cc, server):
    server.script(OVERFLOW, "ok")
    result = cc("ask", "why is that", stdin=LOG)
    first, second = (request.text for request in server.requests)
    assert (result.code, result.out) == (0, "ok\n")
    assert len(second) < len(first) * 0.7
    assert "error: no disk" in second
    assert second.endswith("why is that")
    assert "condensing it further" in result.err


@pytest.mark.parametrize(
    ("question", "reply", "requests"),
    [
        pytest.param(LOG, OVERFLOW, 2, id="twice"),
        pytest.param("why", OVERFLOW, 1, id="nothing to cut"),
        pytest.param(LOG, Raw([delta(content="Hel"), event({"error": "context size exceeded"})]), 1, id="after text"),
    ],
)
def test_an_overflow_that_a_retry_cannot_cure_fails(open_runtime, server, question, reply, requests):
    server.default = reply
    with pytest.raises(ContextOverflow):
        run_prompt(open_runtime(), Prompt("", question))
    assert len(server.requests) == requests


def test_a_conversation_that_outgrows_the_window_is_condensed_and_says_so(open_runtime, server, user):
    server.script("ok")
    run_prompt(
        open_runtime(window=2000), Prompt("", "and now", history=(Message("user", LOG), Message("assistant", "ah")))
    )
    assert len(server.requests[0].text) < len(LOG) / 2
    assert "outgrown" in user.told[0]


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ('Here it is:\n{"a": [1]}', {"a": [1]}),
        (' "a [1]"', "a [1]"),
        ('Cut: {"a": [1]', None),
        ("See [1], or not", None),
    ],
)
def test_json_may_follow_a_sentence_but_no_part_of_it_is_taken_for_the_whole(reply, value):
    assert read_json_reply(reply, {}).value == value


def test_a_whole_prompt_loses_only_from_its_tool_results(user):
    long = "".join(f"line {number} of many\n" for number in range(2000))
    wanted = ToolCall("c", "read_file", "{}")
    messages = (Message("user", long), Message("assistant", "", calls=(wanted,)), Message("tool", long, answers=wanted))
    (sent,) = Window(1000, Redactor(), user, whole=True).stream(lambda request: iter([request]), Request("", messages))
    assert sent.messages[0].text == long
    assert len(sent.messages[2].text) < 1000
