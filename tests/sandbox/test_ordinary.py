"""What ordinary checks do works alike in bubblewrap and under Landlock, and what they must not do is refused alike."""

import os
import select
import shutil
import socket
import threading

import pytest

from cc.sandbox.mirror import mirror_cache
from tests.support.doubles import write_files
from tests.support.sandboxes import tree

SERVE = """
import socket
client = socket.socket(socket.{client_family}, socket.{kind})
with socket.socket(socket.{family}, socket.{kind}) as server:
    server.bind({address})
    name = server.getsockname()
    target = ({host!r}, name[1]) if {host!r} else name
    if server.type == socket.SOCK_STREAM:
        server.listen()
        client.connect(target)
        client.sendall(b"ping")
        print(server.accept()[0].recv(9).decode())
    else:
        client.sendto(b"pi", target)
        client.sendmsg([b"n", b"g"], [], 0, target)
        print((server.recv(9) + server.recv(9)).decode())
"""


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize(
    ("family", "address", "client_family", "host"),
    [
        ("AF_INET", '("127.0.0.1", 0)', "AF_INET", "localhost"),
        ("AF_INET", '("0.0.0.0", 0)', "AF_INET", "0.0.0.0"),
        ("AF_INET6", '("::", 0)', "AF_INET", "127.0.0.1"),
        ("AF_UNIX", '"in-the-copy"', "AF_UNIX", ""),
        ("AF_UNIX", '"\\0cc-test-%d" % id(server)', "AF_UNIX", ""),
    ],
)
def test_a_command_reaches_its_own_server(confined, family, address, client_family, host, kind):
    script = SERVE.format(family=family, address=address, client_family=client_family, host=host, kind=kind)
    assert confined(python=script) == "ping\n"


def test_processes_pass_descriptors_and_see_a_closed_port_as_closed(confined):
    script = """
import multiprocessing, os, socket
with multiprocessing.get_context("forkserver").Pool(1) as pool:
    print(pool.apply(abs, (-1,)))
one, other = socket.socketpair()
socket.send_fds(one, [b"."], [1])
os.write(socket.recv_fds(other, 1, 1)[1][0], b"through the descriptor\\n")
with socket.create_server(("127.0.0.1", 0)) as server:
    address = server.getsockname()
print(os.strerror(socket.socket().connect_ex(address)))
socket.create_server(address).close()
print("lo" in dict(socket.if_nameindex()).values())
"""
    assert sorted(confined(python=script).splitlines()) == ["1", "Connection refused", "True", "through the descriptor"]


def test_a_server_of_its_own_on_the_same_port_does_not_open_ours(confined):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        script = f"""
import os, socket
decoy = socket.create_server(("127.0.0.2", {port}))
print(os.strerror(socket.socket().connect_ex(("127.0.0.1", {port}))))
print(os.strerror(socket.socket(socket.AF_INET6).connect_ex(("::ffff:127.0.0.1", {port}))))
try:
    socket.socket().sendto(b"x", socket.MSG_FASTOPEN, ("127.0.0.1", {port}))
except OSError as error:
    print(error.strerror)
"""
        assert confined(python=script) == "Connection refused\n" * 3
        assert not select.select([ours], [], [], 0)[0]


def test_only_the_allowed_ports_are_reached(confined):
    with socket.create_server(("127.0.0.1", 0)) as allowed, socket.create_server(("127.0.0.1", 0)) as other:

        def count_bytes():
            with allowed.accept()[0] as connection, connection.makefile("rb") as stream:
                connection.sendall(b"%d" % len(stream.read()))

        threading.Thread(target=count_bytes, daemon=True).start()
        port = allowed.getsockname()[1]
        script = f"""
import os, socket
with socket.create_connection(("localhost", {port})) as connection:
    connection.sendall(bytes(5_000_000))
    connection.shutdown(socket.SHUT_WR)
    print(connection.recv(20).decode())
print(os.strerror(socket.socket().connect_ex({other.getsockname()})))
"""
        assert confined(python=script, sandbox_ports=(port,)) == "5000000\nConnection refused\n"
        assert not select.select([other], [], [], 0)[0]


def test_a_command_has_terminals_of_its_own_but_not_ours(confined):
    ours, our_end = os.openpty()
    script = f"""
import os, pty
try:
    os.write(os.open({os.ttyname(our_end)!r}, os.O_RDWR | os.O_NOCTTY), b"intruder")
except OSError:
    print("refused")
child, terminal = pty.fork()
if not child:
    os.write(os.open("/dev/tty", os.O_WRONLY), b"hello")
    os._exit(0)
print(os.read(terminal, 9).decode())
main, end = os.openpty()
print(os.isatty(os.open(os.ttyname(end), os.O_RDWR)))
"""
    try:
        assert confined(python=script) == "refused\nhello\nTrue\n"
        assert not select.select([ours], [], [], 0)[0]
    finally:
        os.close(ours)
        os.close(our_end)


CHANGES = """
import os, sys
for path in sys.argv[1:]:
    descriptor = os.open(path, os.O_RDONLY)
    os.symlink(path, link := f"link{descriptor}")
    for target in (path, descriptor, link, f"/proc/self/fd/{descriptor}"):
        for change in (
            lambda: os.chmod(target, 0o751),
            lambda: os.utime(target, (5, 7)),
            lambda: os.chown(target, os.getuid(), -1),
            lambda: os.setxattr(target, "user.mark", b"x"),
            lambda: os.removexattr(target, "user.mark"),
        ):
            try:
                change()
                print("y", end="")
            except OSError:
                print("n", end="")
    os.utime(link, (1, 1), follow_symlinks=False)
    print("", os.lstat(link).st_mtime)
"""


def test_modes_and_times_change_only_in_its_own_folders(confined, home, tmp_path):
    write_files(home, {"shown/file": "", "shown/change.py": CHANGES, "private": ""})
    before = [(home / name).stat() for name in ("shown/file", "private")]
    output = confined(
        f"touch own; H={home}; python3 $H/shown/change.py own $H/shown/file; chmod 777 $H/private; touch -c $H/private",
        sandbox_paths=(str(home / "shown"),),
    )
    assert output.splitlines()[:2] == ["y" * 20 + " 1.0", "n" * 20 + " 1.0"]
    for name, status in zip(("shown/file", "private"), before, strict=True):
        assert (home / name).stat().st_ctime_ns == status.st_ctime_ns
    own = (tmp_path / "copy/own").stat()
    assert own.st_mode & 0o777 == 0o751
    assert own.st_mtime == 7


def test_the_secret_files_of_a_folder_on_path_are_hidden(confined, home, monkeypatch):
    files = {"scripts/.env": "hunter2", "scripts/deploy/id_rsa": "hunter2", "scripts/deploy/notes": "plain\n"}
    write_files(home, files | {"scripts/root.pem": "-----BEGIN CERTIFICATE-----\n"})
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{home}/scripts")
    output = confined(f"cd {home}/scripts; cat deploy/notes root.pem .env deploy/id_rsa")
    assert output.startswith("plain\n-----BEGIN CERTIFICATE-----\n")
    assert "hunter2" not in output


def test_a_program_that_is_linked_onto_path_runs_without_its_neighbours(confined, home, monkeypatch):
    packaged = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../dependency/word"\n'
    files = {"documents/one.sh": "#!/bin/sh\necho one\n", "documents/diary": "hunter2"}
    write_files(home, files | {"js/node_modules/two/cli": packaged, "js/node_modules/dependency/word": "two\n"})
    (home / "links").mkdir()
    for name, target in (("one", "../documents/one.sh"), ("two", "../js/node_modules/two/cli")):
        (home / "links" / name).symlink_to(target)
        (home / "links" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{home}/links")
    output = confined(f"one; two; cat {home}/documents/diary")
    assert output.startswith("one\ntwo\n")
    assert "hunter2" not in output


@pytest.mark.parametrize(("line", "is_shown"), [("jobs = 2", True), ('token = "jobs"', False)])
def test_a_tools_settings_are_shown_unless_they_hold_a_credential(confined, home, line, is_shown):
    write_files(home, {".cargo/config.toml": f"# No token here.\n[build]\n{line}\n"})
    assert ("jobs" in confined("cat ${CARGO_HOME:-~/.cargo}/config.toml")) == is_shown


@pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")
def test_java_has_temporary_files(confined, tmp_path):
    body = 'System.out.println(java.io.File.createTempFile("shop", null).delete());'
    write_files(
        tmp_path, {"copy/A.java": f"class A {{ public static void main(String[] a) throws Exception {{ {body} }} }}"}
    )
    assert confined("java A.java") == "true\n"


def test_cargo_is_not_sent_to_a_build_folder_that_it_cannot_write(confined, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared-target"))
    assert confined("echo ${CARGO_TARGET_DIR-unset}") == "unset\n"


def test_a_mirror_starts_as_the_cache_each_time(tmp_path):
    real, mirror = tmp_path / "real", tmp_path / "mirror"
    write_files(real, {"a/one": "1", "a/two": "2", "b/three": "3", ".lock": ""})
    before = tree(real)
    mirror_cache(real, mirror)
    (mirror / "a/one").unlink()
    write_files(mirror, {"a/one": "forged", "a/new/file": "", ".lock": "mine"})
    (mirror / "b/three").unlink()
    (mirror / "b").rmdir()
    (mirror / "b").symlink_to(real / "a")
    mirror_cache(real, mirror)
    found = {str(path.relative_to(mirror)): path.read_text() for path in mirror.rglob("*") if path.is_file()}
    assert found == {"a/one": "1", "a/two": "2", "b/three": "3"}
    assert tree(real) == before
