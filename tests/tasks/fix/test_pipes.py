"""What becomes of stdin when a job could do without it."""

import subprocess

import pytest

from tests.support.program import PATIENCE, Terminal, start


def shell(line):
    return subprocess.run(
        ["bash", "-c", line], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE
    )


def test_a_pipe_is_used_beside_a_check(server, broken):
    server.script("Nothing to do.")
    shell("echo a-finding | cc do 'fix these' -- true")
    assert "a-finding" in server.requests[0].text


def test_a_pipeline_typed_at_a_shell_is_awaited(server, broken):
    server.script("Nothing to do.")
    with Terminal("set -m; (sleep 7; echo a-finding) | cc do 'fix these' -- true; exit") as terminal:
        terminal.wait()
    assert "a-finding" in server.requests[0].text


def test_the_lines_of_a_loop_are_not_eaten(server, broken):
    server.script("No.", "No.")
    result = shell("printf 'task one\\ntask two\\n' | while read task; do cc do \"$task\" -- true; done")
    assert len(server.requests) == 2
    assert "task two" not in server.requests[0].text
    assert "stdin was not read" in result.stderr


@pytest.mark.parametrize("check", [(), ("--", "true")])
def test_a_pipe_that_never_ends_is_given_up(server, broken, check):
    server.script("No.")
    with start("do", "a task", *check, stdin=subprocess.PIPE) as process:
        assert b"was not read" in process.stderr.read()
    assert len(server.requests) == 1
