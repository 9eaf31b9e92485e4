import os
import signal
import tempfile
import uuid

import pytest

from cc.base.process import capture, run_limited
from tests.support.program import PATIENCE, Terminal, wait_until
from tests.support.sandboxes import running
from tests.support.tmux import require


def shell(script, timeout=PATIENCE, **options):
    return capture(["bash", "-c", script], timeout=timeout, **options)


def test_the_streams_stay_apart_and_keep_their_bytes():
    run = shell(r"printf 'caf\xe9\0'; printf '\xffoops\n' >&2; exit 3")
    assert run.stdout == b"caf\xe9\0"
    assert run.stderr == b"\xffoops\n"
    assert run.status == 3
    assert run.complaint == "\ufffdoops"


def test_run_limited_gives_both_streams_in_order_as_text():
    finished = run_limited(["bash", "-c", r"echo a; printf '\xff\n' >&2; echo b; kill -TERM $$"], timeout=PATIENCE)
    assert finished.output == "a\n\ufffd\nb\n"
    assert finished.status == 128 + signal.SIGTERM


def test_more_than_a_pipe_holds_passes_through_all_three_streams():
    data = os.urandom(1_000_000)
    run = shell("tee /dev/stderr", stdin=data)
    assert run.stdout == data
    assert run.stderr == data


def test_a_child_need_not_read_its_input():
    assert shell("true", stdin=bytes(1_000_000)).passed


@pytest.mark.parametrize("script", ["yes", "yes >&2", "head -c 1001 /dev/zero"])
def test_too_much_output_stops_it(script):
    run = shell(script, max_output=1000)
    assert run.complaint == "the limit of 1,000 bytes of output was reached"
    assert not run.passed
    assert not run.timed_out


def test_a_file_takes_any_amount():
    with tempfile.TemporaryFile() as file:
        assert shell("head -c 5000 /dev/zero", max_output=1000, into=file).passed
        assert os.fstat(file.fileno()).st_size == 5000


@pytest.mark.parametrize("attached", [False, True])
@pytest.mark.parametrize("script", ["exec sleep 600", "exec sleep 600 >&- 2>&-"])
def test_the_time_limit_ends_it(script, attached):
    run = shell(script, timeout=0.1, attached=attached)
    assert run.timed_out
    assert run.status == 128 + signal.SIGKILL


@pytest.mark.parametrize("attached", [False, True])
def test_only_an_attached_child_may_leave_a_process_running(attached):
    """That process holds the pipes open, and is not waited for."""
    require("ps")
    name = f"agent-{uuid.uuid4().hex}"
    script = f"(exec -a {name} sleep 600) & until ps -o args= -p $! | grep -q ^{name}; do :; done; echo $!"
    run = shell(script, attached=attached)
    assert run.passed
    assert running(name) == attached
    if attached:
        os.kill(int(run.stdout), signal.SIGKILL)
        wait_until(lambda: not running(name))


def test_a_key_command_can_ask_on_the_terminal(server, write_settings):
    write_settings("api_key_command: printf 'Unlock? ' > /dev/tty; head -n 1 /dev/tty\n")
    server.script("Hello.")
    with Terminal("echo my input | cc ask why") as terminal:
        terminal.expect("Unlock? ")
        terminal.type("from-the-vault\n")
        assert terminal.wait() == 0, terminal.screen
    assert "Bearer from-the-vault" in server.requests[0].headers.values()
    assert "my input" in server.requests[0].text
