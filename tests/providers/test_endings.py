"""Only a whole answer ends with exit 0, and only the answer is printed."""

import json
import time

import pytest

from tests.support.server import Raw, delta, ending, say


@pytest.mark.parametrize("finish", ["length", "content_filter", "error", "abort", "insufficient_system_resource"])
def test_any_ending_but_a_known_good_one_fails(cc, server, finish):
    server.default = say("half", finish=finish)
    assert cc("ask", "hello").code == 3


def test_a_damaged_line_fails(cc, server):
    server.default = Raw([delta(content="one"), 'data: {"choices": [{"del\n\n', delta(content="two"), *ending()])
    assert cc("ask", "hello").code == 3


def test_the_time_limit_holds_while_a_server_drips_bytes(cc, server):
    server.default = Raw([step for _ in range(600) for step in (" ", lambda: time.sleep(0.05))])
    result = cc("ask", "hello", "--timeout", "1")
    assert result.code in (3, 4)
    assert "--timeout" in result.err


def test_a_character_split_across_frames_prints_whole(cc, server):
    halves = [f"data: {json.dumps({'choices': [{'delta': {'content': half}}]})}\n\n" for half in "\ud83d\ude00"]
    server.script(Raw([*halves, *ending()]))
    assert cc("ask", "hello").out == "😀\n"


def test_reasoning_with_only_a_closing_tag_is_no_part_of_a_command(cc, server):
    server.script("The user wants a list.\n</think>\n\nls -l")
    assert cc("sh", "list files").out == "ls -l\n"


def test_a_call_written_as_text_is_run(cc, server, project):
    (project / "a.txt").write_text("needle\n")
    server.script('<tool_call>{"name": "read_file", "arguments": {"path": "a.txt"}}</tool_call>', "Found.")
    assert cc("ask", "what is in the file").out == "Found.\n"
    assert "needle" in server.requests[1].tool_results[0]
