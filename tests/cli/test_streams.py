import os
import signal
import subprocess
import threading
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.cli.output import escape
from cc.cli.reports.github import annotation
from tests.support.doubles import make_repository
from tests.support.program import Terminal, start, wait_until
from tests.support.sandboxes import running
from tests.support.server import Raw, call


def shell(command_line):
    return subprocess.run(["bash", "-c", command_line], capture_output=True, text=True, start_new_session=True)


@pytest.mark.parametrize("arguments", [("ask", "hello"), ("--help",), ("ask", "--help"), ("version",)])
def test_a_closed_pipe_is_a_silent_141(server, arguments):
    server.script("ok")
    reader, writer = os.pipe()
    os.close(reader)
    with start(*arguments, stdout=writer) as process:
        os.close(writer)
        assert process.wait(60) == 141
        assert process.stderr.read() == b""


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&-"])
def test_the_answer_survives_a_broken_stderr_or_stdin(server, redirection):
    server.script(call("list_files"), "ok")
    result = shell(f"cc ask hello </dev/null {redirection}")
    assert result.returncode == 0
    assert result.stdout == "ok\n"


def test_a_full_disk_on_stdout_is_named(server):
    server.script("ok")
    result = shell("cc ask hello </dev/null >/dev/full")
    assert result.returncode == 2
    assert result.stderr == "cc: cannot write to stdout: No space left on device.\n"


def test_a_deleted_working_folder_still_gets_an_answer(server):
    server.script("ok")
    result = shell("mkdir gone; cd gone; rmdir ../gone; echo hi | cc ask why")
    assert result.returncode == 0
    assert (result.stdout, server.requests[0].tool_names) == ("ok\n", [])
    assert "no longer exists" in result.stderr


def test_the_c_locale_and_bytes_that_are_no_text(cc, server):
    server.script("日本語 \u2028 ✓")
    environment = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    result = cc("ask", os.fsdecode("é".encode() + b"\xff"), stdin="naïve".encode() + b"\xfe\n", env=environment)
    assert result.code == 0
    assert result.out == "日本語 \u2028 ✓\n"
    assert result.err == ""
    assert "naïve\ufffd" in server.requests[0].text


def test_a_traceback_needs_cc_debug(cc):
    assert "Traceback" not in cc("history", "show", "9").err
    assert "Traceback" in cc("history", "show", "9", env={"CC_DEBUG": "1"}).err


def test_what_is_approved_shows_every_character():
    assert escape.exact("ls\r\x1b[2K\u202erm") == "ls\\x0d\\x1b[2K\\u202erm"


@given(st.text())
def test_no_control_character_gets_through(text):
    assert not [c for c in escape.plain(text) if (c < " " or "\x7f" <= c <= "\x9f") and c not in "\n\t"]


def test_an_annotation_is_one_line_whatever_it_holds():
    line = annotation("error", "100%\r\n::stop-commands::x", title="a: b, c", file="x\n.c", line=3)
    assert line == "::error file=x%0A.c,line=3,title=a%3A b%2C c::100%25%0D%0A::stop-commands::x\n"


@pytest.mark.parametrize("words", ["ask -f etc/passwd why", "condense etc/passwd", "do x", "index", "triage etc"])
def test_in_a_deleted_folder_no_path_is_taken_from_the_root(server, words):
    result = shell(f"mkdir gone; cd gone; rmdir ../gone; cc {words} </dev/null")
    assert (result.returncode, result.stdout, server.requests) == (2, "", [])
    assert "no longer exists" in result.stderr


@pytest.mark.parametrize(
    "words", ["run -- sh wait.sh", "run --json sh wait.sh", "ask hello", "fix -- sh wait.sh", "bisect -- sh wait.sh"]
)
def test_ctrl_c_stops_the_calling_script(server, project, words):
    name = f"sleeper-{uuid.uuid4().hex}"
    make_repository(project, {"wait.sh": f"exec bash -c 'exec -a {name} sleep 600'\n"})
    over = threading.Event()
    server.script(Raw([lambda: over.wait(60)]))
    with Terminal(f"cc {words}; touch went-on") as terminal:
        wait_until(lambda: server.requests or running(name))
        terminal.type("\x03")
        assert terminal.wait() == -signal.SIGINT
    over.set()
    assert not (project / "went-on").exists()
