import os
import signal
import sys
import uuid

import pytest

from cc.tasks.run.signals import FORWARDED
from tests.support.doubles import write_files
from tests.support.program import Terminal, start, wait_until
from tests.support.sandboxes import running

# It counts one signal until SIGALRM comes. We pass signals on in turn, so a repeat would come before that one.
COUNTER = """
import os, signal, sys
wanted, seen = int(sys.argv[1]), []
signal.pthread_sigmask(signal.SIG_BLOCK, {wanted, signal.SIGALRM})
if sys.argv[2:]:
    os.setpgid(0, 0)
with open("ready", "w") as file:
    file.write(str(os.getppid()))
while signal.sigwait({wanted, signal.SIGALRM}) == wanted:
    seen.append(wanted)
    open(f"got-{len(seen)}", "w").close()
print("count", len(seen))
sys.exit(9)
"""


@pytest.fixture
def wait_for_counter(project):
    """Returns the id of the `cc` above it."""
    write_files(project, {"count.py": COUNTER, "ready": ""})
    return lambda: int(wait_until((project / "ready").read_text))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", sorted(FORWARDED - {signal.SIGALRM}))
def test_a_signal_arrives_once_and_the_last_words_are_shown(project, wait_for_counter, number, send):
    with start("run", sys.executable, "count.py", int(number)) as process:
        send(wait_for_counter(), number)
        wait_until((project / "got-1").exists)
        process.send_signal(signal.SIGALRM)
        assert (process.communicate()[0], process.returncode) == (b"count 1\n", 9)


def test_a_command_that_has_left_the_group_still_gets_its_signal(project, wait_for_counter):
    with start("run", sys.executable, "count.py", int(signal.SIGINT), "leave") as process:
        os.killpg(wait_for_counter(), signal.SIGINT)
        wait_until((project / "got-1").exists)
        process.send_signal(signal.SIGALRM)
        assert process.communicate()[0] == b"count 1\n"


def test_ctrl_c_arrives_once(project, wait_for_counter):
    with Terminal(f"exec cc run -q {sys.executable} count.py {signal.SIGINT:d}") as terminal:
        ours = wait_for_counter()
        terminal.type("\x03")
        wait_until((project / "got-1").exists)
        os.kill(ours, signal.SIGALRM)
        assert terminal.wait() == 9
        assert "count 1" in terminal.screen


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR2])
def test_we_die_of_what_killed_the_command_after_printing_its_output(project, number):
    with start("run", "sh", "-c", "ulimit -c 0; echo so far; : > ready; exec sleep 600") as process:
        wait_until((project / "ready").exists)
        os.killpg(process.pid, number)
        assert (process.communicate()[0], process.returncode) == (b"so far\n", -number)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_killing_us_kills_the_command():
    name = f"sleeper-{uuid.uuid4().hex}"
    with start("run", "bash", "-c", f"sleep 1; exec -a {name} sleep 600") as process:
        wait_until(lambda: running(name))
        process.kill()
    wait_until(lambda: not running(name))


def test_a_stopped_command_goes_on_and_reads_the_terminal(project):
    write_files(project, {"ask.sh": ': > ready; read -r word; echo "got $word"; exit 6\n'})
    with Terminal("set -m; cc run -q sh ask.sh; echo paused $?; fg") as terminal:
        wait_until((project / "ready").exists)
        terminal.type("\x1a")
        terminal.expect("paused 148")
        terminal.type("hello\n")
        assert terminal.wait() == 6
        assert "got hello" in terminal.screen
