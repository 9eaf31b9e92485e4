import json
import time

import pytest

from cc.agent.prompt import ToolScope
from cc.agent.request.inputs import Inputs
from cc.core.tool import Tool
from cc.tasks.ask import Question, ask
from tests.support.server import Raw, call, calls, delta, fail


def test_a_lead_in_to_a_call_stays_off_stdout(cc, server, project):
    (project / "a.txt").write_text("hello\n")
    server.script(call("read_file", lead_in="Let me look.", path="a.txt"), "It says hello.")
    result = cc("ask", "what is in it")
    assert (result.code, result.out) == (0, "It says hello.\n")
    assert result.err == "Let me look.\ncc: > read_file a.txt\n"
    assert server.requests[1].tool_results == ["1\thello"]


def test_the_tools_that_ask_offers(cc, server, snapshot):
    server.default = "ok"
    for flags in ((), ("--read-only",), ("--no-tools",)):
        cc("ask", "why", *flags, stdin="hi\n")
    everything, reading, nothing = server.requests
    assert everything.body["tools"] == snapshot
    assert not {"edit_file", "write_file"} & set(everything.tool_names)
    assert "bash" in everything.tool_names
    assert "bash" not in reading.tool_names
    assert "read_file" in reading.tool_names
    assert nothing.tool_names == []


def test_every_kind_of_bad_call_goes_back_to_the_model(cc, server):
    server.script(
        calls(
            ("teleport", {}),
            ("read_file", "{not json"),
            ("read_file", "[]"),
            ("read_file", {}),
            ("read_file", {"path": 7}),
            ("read_file", {"path": "missing"}),
            ("read_file", {"path": "../outside"}),
        ),
        "Sorry.",
    )
    assert cc("ask", "hello").code == 0
    expected = ["no tool named", "not valid JSON", "JSON object", "required", "'string'", "does not exist", "outside"]
    for result, complaint in zip(server.requests[1].tool_results, expected, strict=True):
        assert result.startswith("Error: ")
        assert complaint in result


def test_the_step_limit_exits_4_with_what_was_learned(cc, server, project):
    (project / "a.txt").write_text("the clue\n")
    server.default = lambda request: call("read_file", path="a.txt", limit=len(server.requests))
    result = cc("ask", "hello", "--max-steps", "3")
    assert (result.code, result.out, len(server.requests)) == (4, "", 3)
    assert "the clue" in result.err
    assert "--max-steps" in result.err
    assert "limit of 1 steps" in json.loads(cc("ask", "hello", "--max-steps", "1", "--json").out)["stopped"]


def test_a_repeating_call_is_pointed_out_and_then_stopped(cc, server):
    server.default = lambda request: call("list_files")
    result = cc("ask", "hello")
    assert (result.code, len(server.requests)) == (4, 5)
    assert "already given this same result" in server.requests[2].tool_results[1]
    assert "repeated" in result.err


def test_the_token_limit_stops_the_loop(cc, server):
    server.default = lambda request: call("grep", pattern=str(len(server.requests)))
    result = cc("ask", "hello", env={"CC_MAX_TOKENS": "200"})
    assert (result.code, len(server.requests)) == (4, 2)


def test_the_time_limit_stops_an_answer_that_never_ends(cc, server):
    server.script(Raw([delta(content="more "), lambda: time.sleep(0.1)] * 600))
    result = cc("ask", "hello", "--timeout", "2")
    assert result.code == 4
    assert "--timeout" in result.err


def test_a_model_without_tools_still_answers(cc, server):
    server.default = lambda request: fail(400, "m does not support tools") if request.tool_names else "Plain."
    result = cc("ask", "hello")
    assert (result.code, result.out) == (0, "Plain.\n")


def test_what_the_condenser_left_out_can_be_reached(cc, server):
    log = "".join(f"step {number} fine\n" for number in range(1, 30_001))
    server.script(call("search_input", pattern=r"step 1234\b"), call("read_input", start=777, end=778), "ok")
    cc("ask", "why", "--budget", "3000", stdin=log)
    found, read = server.requests[2].tool_results
    assert found == "1234: step 1234 fine"
    assert read.startswith("777\tstep 777 fine\n778\tstep 778 fine\n")


def test_long_output_is_condensed_and_a_crash_is_a_result(server, open_runtime):
    def build() -> str:
        return "fine\n" * 50_000 + "fatal error: the cause\n" + "fine\n" * 50_000

    def crash() -> str:
        raise KeyError("bug")

    server.script(calls(("build", {}), ("crash", {})), "ok")
    tools = [Tool.from_function(function, access="read") for function in (build, crash)]
    ask(open_runtime(), Question("why", Inputs(), tools=ToolScope(extra=tools)), lambda event: None)
    condensed, crashed = server.requests[1].tool_results
    assert "fatal error: the cause" in condensed
    assert len(condensed) < 30_000
    assert crashed == "Error: KeyError: 'bug'"


@pytest.mark.parametrize("interrupts", [1, 2])
def test_ctrl_c_stops_a_command_and_a_second_one_the_run(server, open_runtime, interrupts):
    def hang() -> str:
        raise KeyboardInterrupt

    server.script(*(call("hang") for _ in range(interrupts)), "ok")
    question = Question(
        "why", Inputs(), tools=ToolScope(extra=[Tool.from_function(hang, access="run", judge=lambda _: True)])
    )
    if interrupts == 2:
        with pytest.raises(KeyboardInterrupt):
            ask(open_runtime(), question, lambda event: None)
    else:
        assert ask(open_runtime(), question, lambda event: None).result.answer() == "ok"
    assert "Ctrl+C" in server.requests[1].tool_results[0]
