"""The services on this machine: which ports listen, and how a network of a command's own reaches the allowed ones."""

import os
import re
import select
import socket
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cc.base.process import run_limited
from cc.base.text_files import ReadError, read_text

DOOR = "/dev/cc-ports"  # where the sandbox sees the socket through which its listeners come out
FIRST_FREE_PORT = 1024  # To listen on a lower one takes a privilege.
_HOSTS = ("127.0.0.1", "::1")
_NETSTAT_SECONDS = 20
# PostgreSQL's clients use these when they are given no host.
_SOCKETS_OF_PORT = ("/var/run/postgresql/.s.PGSQL.{}", "/tmp/.s.PGSQL.{}")
# It runs in the sandbox, before the command. A socket stays in the network in which it was made, whoever holds it.
_LISTEN = """
import socket, sys
door = socket.socket(socket.AF_UNIX)
door.connect(sys.argv[1])
for port in map(int, sys.argv[2:]):
    for host, family in (("127.0.0.1", socket.AF_INET), ("::1", socket.AF_INET6)):
        try:
            with socket.create_server((host, port), family=family, backlog=1024) as listener:
                socket.send_fds(door, [b"."], [listener.fileno()])
        except OSError as error:
            if family == socket.AF_INET:
                sys.exit(f"cannot open port {port} in the sandbox: {error.strerror}")
"""


def listening_ports(protocol: str = "tcp") -> set[int] | None:
    """None if they cannot be told."""
    if sys.platform != "linux":
        listed = run_limited(["/usr/sbin/netstat", "-an", "-p", protocol], timeout=_NETSTAT_SECONDS)
        return ports_in_netstat(listed.output) if listed.passed else None
    ports: set[int] = set()
    for table in (protocol, f"{protocol}6"):
        with suppress(ReadError):
            rows = re.findall(r"(?m)^ *\d+: \w+:(\w+) \w+:0000 0[7A] ", read_text(Path("/proc/net", table)))
            ports.update(int(port, 16) for port in rows)
    return ports


def ports_in_netstat(text: str) -> set[int]:
    """A socket that takes any peer has `*.*` for that peer's address."""
    return set(map(int, re.findall(r"(?m)^(?:tcp|udp)\S* +\d+ +\d+ +\S+\.(\d+) +\*\.\*", text)))


def service_sockets(ports: Iterable[int]) -> list[Path]:
    paths = (Path(pattern.format(port)) for port in ports for pattern in _SOCKETS_OF_PORT)
    return [path for path in paths if os.path.exists(path)]


def interpreter() -> Path:
    """The sandbox must show it, since it opens the ports there."""
    return Path(os.path.realpath(sys.executable))


def after_listening(ports: Sequence[int], command: list[str]) -> list[str]:
    script = f'"$0" -I -S -c "$1" {DOOR} {" ".join(map(str, ports))} || exit 126; shift; exec "$@"'
    return ["/bin/sh", "-c", script, str(interpreter()), _LISTEN, *command]


@contextmanager
def forwarding(door: Path) -> Iterator[None]:
    """Takes the listeners of the first program that connects to `door`, and leads each to the same port out here."""
    with ExitStack() as stack:
        entrance = stack.enter_context(socket.socket(socket.AF_UNIX))
        stack.callback(os.close, folder := os.open(door.parent, os.O_PATH))
        entrance.bind(f"/proc/self/fd/{folder}/{door.name}")  # A socket's own path may have only 107 bytes.
        entrance.listen()
        over, ending = map(stack.enter_context, socket.socketpair())
        thread = threading.Thread(target=_accept, args=(entrance, over), daemon=True)
        thread.start()
        try:
            yield
        finally:
            ending.close()
            thread.join()


def _accept(entrance: socket.socket, over: socket.socket) -> None:
    if over in select.select((entrance, over), (), ())[0]:
        return
    with ExitStack() as stack:
        listeners = []
        with entrance.accept()[0] as program:
            entrance.close()  # The command itself, which comes next, cannot ask for more.
            while descriptors := socket.recv_fds(program, 1, 1)[1]:
                listeners.append(stack.enter_context(socket.socket(fileno=descriptors[0])))
        while over not in (ready := select.select((*listeners, over), (), ())[0]):
            for listener in ready:
                with suppress(OSError):
                    threading.Thread(target=_join, args=(listener.accept()[0],), daemon=True).start()


def _join(inside: socket.socket) -> None:
    with inside:
        for host in _HOSTS:
            try:
                outside = socket.create_connection((host, inside.getsockname()[1]))
            except OSError:
                continue
            with outside:
                back = threading.Thread(target=_pump, args=(outside, inside), daemon=True)
                back.start()
                _pump(inside, outside)
                back.join()
            return


def _pump(source: socket.socket, target: socket.socket) -> None:
    """An end of input is passed on as one, since an answer may still come the other way."""
    how = socket.SHUT_RDWR
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            target.sendall(data)
        how = socket.SHUT_WR
    with suppress(OSError):
        target.shutdown(how)
