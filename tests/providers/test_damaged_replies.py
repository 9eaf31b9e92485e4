"""Whatever a server puts in place of one value, the result is a sound reply or a clear error."""

import json
from contextlib import nullcontext, suppress
from types import SimpleNamespace

import pytest

from cc.core.errors import ModelError
from tests.providers.dialects import RICH_TURN, after_calls, final

ODD_VALUES = (None, 7, "x", [], [None], {"x": 1})


def variants(value):
    """The value with one part of it replaced."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from ({**value, key: variant} for variant in variants(entry))
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from ([*value[:index], variant, *value[index + 1 :]] for variant in variants(entry))


def documents_of(events):
    lines = (line.removeprefix("data:").strip() for event in events for line in event.split("\n"))
    return [json.loads(line) for line in lines if line.startswith("{")]


@pytest.mark.parametrize("streamed", [True, False])
def test_no_value_of_the_wrong_type_gets_past_the_reader(dialect, connect, monkeypatch, streamed):
    provider = connect(dialect, retries=0)
    body = []
    monkeypatch.setattr(provider, "_client", lambda: SimpleNamespace(open=lambda *request: nullcontext(body)))
    documents = documents_of(dialect.events(RICH_TURN)) if streamed else [dialect.document(RICH_TURN)]
    answered = 0
    for damaged in filter(lambda variant: isinstance(variant, list), variants(documents)):
        body[:] = [json.dumps(document).encode() + b"\n" for document in damaged]
        with suppress(ModelError):
            message = final(provider).message
            assert all(isinstance(field, str) for call in message.calls for field in call), damaged
            assert "None" not in message.text, damaged
            answered += 1
            final(provider, after_calls(message))
    assert answered
