"""Each restriction of the confining program, tried from inside it."""

import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cc.base.settings.schema import Settings
from cc.core.sandbox import Job, Tree
from cc.sandbox.confine import files as landlock_files
from cc.sandbox.confine import held, kernel
from cc.sandbox.landlock import Landlock
from tests.support.doubles import write_files
from tests.support.sandboxes import tree

pytestmark = pytest.mark.skipif(bool(Landlock(Settings()).problem()), reason="this kernel has no Landlock")

# From the kernel's tables, so that a wrong number in the filter is noticed too.
SYSTEM_CALLS = {
    "io_uring_setup": {"x86_64": 425, "aarch64": 425},
    "add_key": {"x86_64": 248, "aarch64": 217},
    "request_key": {"x86_64": 249, "aarch64": 218},
    "keyctl": {"x86_64": 250, "aarch64": 219},
}


@pytest.fixture
def run(project):
    def run(command, **fields):
        return Landlock(Settings()).run(Job(command, project, project, 60, **fields))

    return run


@pytest.mark.parametrize(
    "change",
    [
        "echo new >> src/file",
        f"{sys.executable} -c \"import os; os.truncate('src/file', 0)\"",
        "rm -f src/file",
        "touch src/made",
        "mkdir src/made",
        "ln -s file src/made",
    ],
    ids=["append", "truncate", "remove", "file", "folder", "link"],
)
def test_what_may_be_read_cannot_be_changed(run, project, change):
    write_files(project, {"src/file": "old\n"})
    before = tree(project)
    finished = run(f"cat src/file; {change}")
    assert finished.output.startswith("old\n")
    assert "Permission denied" in finished.output
    assert tree(project) == before


def test_a_link_in_place_of_a_granted_folder_grants_nothing(run, tmp_path):
    write_files(tmp_path, {"private/notes": "hunter2", "copy/file": "", "state/file": ""})
    (tmp_path / "state/home").symlink_to(tmp_path / "private")
    finished = run("echo started; cat ~/notes; touch ~/made", tree=Tree(tmp_path / "copy", state=tmp_path / "state"))
    assert finished.output.startswith("started\n")
    assert "hunter2" not in finished.output
    assert os.listdir(tmp_path / "private") == ["notes"]


@pytest.mark.parametrize("name", SYSTEM_CALLS)
def test_io_uring_and_the_keyring_are_absent(run, name):
    """The arguments are invalid, so a call that reached the kernel would only fail in another way."""
    number = SYSTEM_CALLS[name][os.uname().machine]
    script = f"import ctypes; ctypes.CDLL(None, use_errno=True).syscall({number}, 0, 0, 0); print(ctypes.get_errno())"
    assert run(f"{sys.executable} -c '{script}'").output == f"{errno.ENOSYS}\n"


def test_a_command_can_signal_only_its_own_processes(run):
    if landlock_files.landlock_version() < 6:
        pytest.skip("this kernel's Landlock has no scope for signals")
    with subprocess.Popen(["sleep", "600"]) as outsider:
        try:
            finished = run(f"sleep 600 & kill $! && echo ended its own; kill {outsider.pid}")
        finally:
            outsider.kill()
    assert "ended its own" in finished.output
    assert "Operation not permitted" in finished.output
    assert outsider.returncode == -signal.SIGKILL


def test_a_command_has_no_capabilities_even_under_root(run):
    lines = run("grep -E '^Cap(Inh|Prm|Eff|Amb)' /proc/self/status").output.splitlines()
    assert [int(line.split()[1], 16) for line in lines] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("machine", "header"), [("x86_64", "x86_64-linux-gnu/asm/unistd_64.h"), ("aarch64", "asm-generic/unistd.h")]
)
def test_the_numbers_of_the_calls_are_the_kernels(machine, header):
    path = Path("/usr/include", header)
    if not path.exists():
        pytest.skip("the kernel's headers are not installed")
    defined = {name: int(number) for name, number in re.findall(r"#define __NR(?:3264)?_(\w+) (\d+)", path.read_text())}
    defined.setdefault("newfstatat", defined.get("fstatat"))
    ours = kernel.numbers_on(machine)
    newest = max(defined.values())
    assert {name: defined.get(name) for name in ours if ours[name] < newest} == {
        name: number for name, number in ours.items() if number < newest
    }
    assert (kernel.numbers_on("x86_64").keys() - ours.keys()).isdisjoint(
        name for name, number in defined.items() if number < 1024
    )


def test_a_server_on_every_address_is_tied_to_loopback(run):
    script = """import socket
server = socket.create_server(("", 0))
print(server.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16), flush=True)
server.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"")"""
    output = run(f"{sys.executable} -c '{script}'").output
    assert output.startswith("b'lo")
    assert "Operation not permitted" in output


def test_where_no_descriptor_can_be_borrowed_no_socket_is_made(run, monkeypatch):
    monkeypatch.setattr(held, "can_borrow", lambda: False)
    output = run(
        f"touch ~/a && chmod 600 ~/a && echo changed; {sys.executable} -c 'import socket; socket.socket()'"
    ).output
    assert output.startswith("changed\n")
    assert "Permission denied" in output
