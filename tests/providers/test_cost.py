"""Metering, prices, the limit on cost, and `cc usage`."""

import json
import shutil
import subprocess
import sys

import pytest

from cc.base.settings.schema import Price
from cc.core.errors import ModelError, Stopped
from cc.core.messages import Usage
from cc.providers.presets import PRESETS
from cc.providers.prices import cost_of, dollars
from cc.store.usage import read_usage, usage_file
from tests.providers.dialects import QUESTION, final
from tests.support.paths import FORMATS
from tests.support.program import Terminal
from tests.support.server import Raw, call, delta, say

SAMPLE = FORMATS / "usage-1.jsonl"
PRICED = "prices: {openai-compatible/scripted: {input: 1000, output: 10000}}"  # $0.20 for a scripted turn


def test_the_table_prices_cached_tokens_at_their_own_rates():
    expected = (890 * 3 + 100 * 0.3 + 10 * 3.75 + 10 * 15) / 1e6
    assert cost_of("anthropic/claude-sonnet-4-5", Usage(1000, 10, 100, 10), {}) == pytest.approx(expected)


def test_the_users_price_beats_the_table():
    prices = {"openai/gpt-4o": Price(2, 8, cached=1)}
    assert cost_of("openai/gpt-4o", Usage(3_000_000, 1_000_000, 1_000_000), prices) == 13


@pytest.mark.parametrize(
    "name", ["openai/unheard-of", "openai-compatible/gpt-4o", "ollama/m", "openrouter/openrouter/auto"]
)
def test_an_unknown_price_is_not_zero(name):
    assert cost_of(name, Usage(100, 10), {}) is None


@pytest.mark.parametrize(
    "provider", [name for name, it in PRESETS.items() if it.default_model and name != "openrouter"]
)
def test_each_default_model_has_a_price_so_that_the_limit_holds(provider):
    assert cost_of(f"{provider}/{PRESETS[provider].default_model}", Usage(100, 10), {}) > 0


def test_a_tiny_cost_is_not_rounded_to_nothing():
    assert list(map(dollars, (0, 0.00001, 0.0123, 1234.5))) == ["$0.00", "<$0.0001", "$0.0123", "$1,234.50"]


def test_cut_and_empty_answers_are_counted_and_recorded(open_runtime, server):
    server.script(say("Hel", finish="length"), say(" \n"), Raw([delta(content="Hello there")], cut=True))
    model = open_runtime("review").model
    for words in ("length limit", "empty answer", "broke"):
        with pytest.raises(ModelError, match=words):
            final(model)
    recorded = list(read_usage())
    assert [(spent.command, spent.usage.estimated) for spent in recorded] == [("review", False)] * 2 + [
        ("review", True)
    ]
    assert model.usage.input_tokens == sum(spent.usage.input_tokens for spent in recorded) > 200
    assert usage_file().stat().st_mode & 0o777 == 0o600


def test_counts_that_the_server_withholds_are_marked_as_estimates(open_runtime, server):
    server.script(Raw([delta("stop", content="Hello")]))
    model = open_runtime(history=False).model
    assert final(model).usage.estimated
    assert model.summary().startswith("openai-compatible/scripted: about ")
    assert model.summary().endswith(", cost unknown")
    assert model.report()["usage"]["cost"] is None
    assert not usage_file().exists()


def test_usage_that_cannot_be_recorded_does_not_cost_the_answer(open_runtime, server, user):
    usage_file().mkdir(parents=True)
    server.script("ok")
    assert final(open_runtime().model).message.text == "ok"
    assert "usage is not recorded" in user.told[0]


def test_max_cost_says_once_that_it_cannot_hold_without_a_price(open_runtime, server, user):
    server.default = "ok"
    final(open_runtime().model)
    assert not user.told
    model = open_runtime(max_cost=1).model
    final(model)
    final(model)
    (warning,) = user.told
    assert "--max-cost cannot hold" in warning


def test_a_request_that_alone_costs_too_much_is_not_sent(open_runtime, server, write_settings):
    write_settings(PRICED)
    with pytest.raises(Stopped, match="own cost"):
        final(open_runtime(max_cost=0.001).model, QUESTION)
    assert not server.requests


def test_the_loop_stops_at_max_cost_and_json_has_the_cost(cc, server, write_settings):
    write_settings("prices: {scripted: {input: 0, output: 20000}}")
    server.default = lambda request: call("list_files", path=".")
    result = cc("ask", "hello", "--max-cost", "0.3", "--json")
    assert (result.code, len(server.requests)) == (4, 2)
    assert json.loads(result.out)["usage"]["cost"] == 0.4
    assert "--max-cost" in result.err


def test_the_cost_line_is_for_a_terminal(server, write_settings):
    write_settings(PRICED)
    server.script("ok")
    with Terminal("echo hi | cc ask why") as terminal:
        assert terminal.wait() == 0
    assert "openai-compatible/scripted: 100 tokens in, 10 out, $0.2000" in terminal.screen


def test_a_piped_answer_does_not_wait_for_the_table_of_prices(server):
    server.script("ok")
    script = "import sys; from cc.cli.main import run; run(['ask', 'why', '-m', 'groq']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], input="hi", capture_output=True, text=True, check=True)
    assert done.stdout.startswith("ok\n")
    assert "genai_prices" not in done.stdout


@pytest.fixture
def recorded(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    usage_file().parent.mkdir(parents=True)
    shutil.copy(SAMPLE, usage_file())


def test_cc_usage_totals_the_stored_sample(cc, recorded, snapshot):
    assert cc("usage", "--days", "99999").out == snapshot


def test_a_damaged_line_is_reported_and_spoils_no_other(cc, recorded, open_runtime, server):
    with usage_file().open("a") as file:
        file.write('{"version": 1, "ti')
    server.script("ok")
    final(open_runtime("commit").model)
    result = cc("usage", "--days", "99999", "--by", "command", "--json")
    totals = json.loads(result.out)
    assert [(row["command"], row["requests"]) for row in totals["by_command"]] == [
        ("ask", 2),
        ("commit", 1),
        ("review", 1),
    ]
    assert (totals["total"]["cost"], totals["total"]["unpriced_requests"]) == (0.0028875, 3)
    assert "not counted: 1" in result.err
