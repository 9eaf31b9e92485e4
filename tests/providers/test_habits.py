from dataclasses import replace

import pytest

from cc.base.folders import cache_dir
from cc.core.errors import ModelError
from cc.core.messages import Message, Text
from cc.providers.habits import omits_opening_tag
from cc.providers.reply import ReplyText
from tests.providers.dialects import QUESTION, json_reply
from tests.support.doubles import write_files
from tests.support.paths import FORMATS
from tests.support.server import Raw, delta, ending, event

REASONED = "They want a colour, so I say:\n</think>\n\nBlue."
MENTIONS = [
    "Strip `</think>` first.",
    "It ends with </think> and then answers.",
    "</think> closes the reasoning.",
    "The tag is **</think>**, as a rule.",
    "It looks like this:\n\n</think>\n\nThen the answer follows.",
    "The tag is:\n</think>\nThat is all.",
    "An example\n\n    </think>\n\nThat is all.",
    "See\n```\nhm\n</think>\n```\nabove.",
    "Put <think> first.\n</think>\nends it.",
]


def pieces(text, size=3):
    return [text[at : at + size] for at in range(0, len(text), size)]


def streamed(text, last=None):
    return Raw([*(delta(content=piece) for piece in pieces(text)), *(last or ending())])


def shown(provider, request=QUESTION):
    return [event.text for event in provider.stream(request) if isinstance(event, Text) and event.text]


@pytest.fixture
def known(open_model, server):
    """A provider that has seen its model leave out the opening tag."""
    server.script(streamed(REASONED))
    provider = open_model()
    shown(provider)
    return provider


def test_the_next_run_prints_only_the_answer(cc, server):
    server.script(streamed(REASONED), streamed(REASONED))
    assert cc("ask", "colour?").out.endswith("Blue.\n")
    assert cc("ask", "colour?").out == "Blue.\n"


def test_the_next_turn_streams_from_the_tag_on_even_without_a_cache(open_model, server):
    write_files(cache_dir(), {"model-habits.json/in-the-way": ""})
    server.script(streamed(REASONED), streamed(REASONED + " Or green."))
    provider = open_model()
    shown(provider)
    later = shown(provider)
    assert "".join(later) == "Blue. Or green."
    assert len(later) > 3


def test_an_unstreamed_reply_is_clean_at_once_and_teaches_the_streamed_ones(open_model, server):
    choice = {"message": {"content": REASONED}, "finish_reason": "stop"}
    server.script(json_reply({"choices": [choice]}), streamed(REASONED))
    assert shown(open_model(stream=False)) == ["Blue."]
    assert "".join(shown(open_model())) == "Blue."


def test_the_habit_is_that_of_one_model_on_one_server(known):
    assert omits_opening_tag(known.endpoint)
    assert not omits_opening_tag(known.endpoint._replace(model="other"))
    assert not omits_opening_tag(known.endpoint._replace(base_url="http://127.0.0.1:1/v1"))


@pytest.mark.parametrize("answer", ["Blue.", *MENTIONS])
def test_an_answer_without_reasoning_is_whole_and_teaches_nothing(open_model, server, answer):
    server.script(streamed(answer))
    provider = open_model()
    assert "".join(shown(provider)) == answer
    assert not omits_opening_tag(provider.endpoint)


@pytest.mark.parametrize("answer", ["Blue.", *MENTIONS, "One.\n</think>\nTwo."])
def test_a_held_answer_is_whole_at_any_chunk_size(answer):
    replies = [f"Hm.\n</think>\n\n{answer}", f"<think>Hm.</think>{answer}"] + [answer] * ("Two" not in answer)
    for reply in replies:
        for size in range(1, len(reply)):
            text = ReplyText(QUESTION, holds=True)
            printed = "".join(map(text.feed, pieces(reply, size))) + text.release()
            rest, message = text.finish(has_calls=False)
            assert printed + rest == message.text == answer


def test_a_reply_to_a_question_about_the_tag_teaches_nothing(open_model, server):
    server.script(streamed(REASONED))
    provider = open_model()
    shown(provider, replace(QUESTION, messages=(Message("user", "Show a reply with </think> in it."),)))
    assert not omits_opening_tag(provider.endpoint)


@pytest.mark.parametrize("last", [[event({"error": {"message": "overloaded"}})], ending("length"), [": gone\n\n"]])
def test_held_text_comes_before_an_error(known, server, last):
    server.script(streamed("Half of an ans", last))
    events = (event for event in known.stream(QUESTION) if event.text)
    assert next(events).text == "Half of an ans"
    with pytest.raises(ModelError):
        next(events)


def test_the_first_format_is_read_and_a_damaged_file_is_passed_over(open_model, server):
    endpoint = open_model().endpoint._replace(model="qwq", base_url="http://127.0.0.1:8080/v1")
    sample = (FORMATS / "model-habits-1.json").read_text()
    write_files(cache_dir(), {"model-habits.json": sample})
    assert omits_opening_tag(endpoint)
    write_files(cache_dir(), {"model-habits.json": sample[:30]})
    assert not omits_opening_tag(endpoint)
