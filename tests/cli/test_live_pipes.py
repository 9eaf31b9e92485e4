import json
import subprocess

import pytest

from tests.support.doubles import make_repository
from tests.support.program import start
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import call, fail, say
from tests.support.tmux import Tmux

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_a_terminal_shows_the_last_line_and_the_count_until_the_build_ends(server, project):
    server.script(say("It is the linker."))
    build = "echo one; echo linking; while [ ! -e go ]; do sleep 0.05; done"
    with Tmux(f"({build}) | cc ask why; sleep 99") as tmux:
        screen = tmux.wait_for("0:04, 2 lines")
        assert "linking" in screen
        assert "--no-stdin" not in screen
        (project / "go").touch()
        assert "linking" not in tmux.wait_for("It is the linker.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tee_copies_the_input_without_its_secrets(cc, server, encoding):
    server.script("ok")
    result = cc("ask", "-q", "--tee", "why", stdin=f"öne\n\nkey {TOKEN}\nno newline".encode(encoding))
    assert result.err == "öne\n\nkey [REDACTED:github-token#1]\nno newline\n"


def test_listen_answers_from_a_pipe_that_never_ends(server):
    server.script("ok")
    with start("ask", "--listen", "0.5", "why", stdin=subprocess.PIPE) as process:
        process.stdin.write(b"error: the disk is full\n")
        process.stdin.flush()
        assert process.wait(60) == 0
    assert "the disk is full" in server.requests[0].text


def events_of(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_events_tell_of_a_fix_as_it_happens_and_end_with_the_json_result(cc, server, project):
    require_bubblewrap()
    make_repository(project, {"a.txt": "wrong\n"})
    server.script(call("read_file", path="a.txt"), call("edit_file", path="a.txt", old="wrong", new="right"))
    server.script(say("Done."))
    events = events_of(cc("fix", "--events", "--yes", "--", "grep", "right", "a.txt"))
    kinds = [event["event"] for event in events if event["event"] not in ("note", "warning", "text")]
    assert kinds == ["turn", "tool_result", "turn", "tool_result", "turn", "check", "result"]
    assert events[-1]["result"]["proven"]
    assert "".join(event["text"] for event in events if event["event"] == "text") == "Done."


def test_a_failure_is_the_last_event(cc, server):
    server.script(fail(400, "no such model"))
    result = cc("ask", "--events", "hello")
    assert events_of(result)[-1]["event"] == "error"
    assert events_of(result)[-1]["exit_code"] == 3
    assert result.code == 3
