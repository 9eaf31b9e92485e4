"""Connects and sends for the command, if whoever would receive it is one of its own sockets or an allowed service."""

import ctypes
import errno
import os
import signal
import socket
import struct
from contextlib import suppress

from cc.sandbox.confine.held import HeldCall
from cc.sandbox.confine.kernel import call, failure
from cc.sandbox.confine.paths import is_inside

SOCKET_CALLS = ("bind", "listen", "connect", "sendto", "sendmsg", "sendmmsg")
_MESSAGE, _PIECE, _CONTROL = struct.Struct("PIPNPNi4x"), struct.Struct("PN"), struct.Struct("Nii")
_MAX_ADDRESS_BYTES, _MAX_CONTROL_BYTES, _MAX_PIECES = 128, 65_536, 1024
_MAX_SENT_BYTES = 4_000_000  # at once; a stream's writer goes on with the rest
_ZERO_COPY = 0x4000000
_IPV4_IN_IPV6 = bytes(10) + b"\xff\xff"
_LISTENING = b"0A"


class Sockets:
    def __init__(self, own_folders: list[str], ports: list[int], services: list[str], *, network: bool) -> None:
        self._folders = [*own_folders, *services]
        self._ports = ports
        self._network = network
        self._own: set[int] = set()  # the inodes of the command's sockets

    def answer(self, held: HeldCall) -> int | None:
        """It may wait as long as the call itself would."""
        # A socket object made from the descriptor is only for asking. It leaves the mode of blocking alone.
        one = socket.socket(fileno=held.borrow(held.integer(0)))
        held.callback(one.detach)
        self._own.add(os.fstat(one.fileno()).st_ino)
        if self._is_fenced(one):
            _tie_to_loopback(one)
        _, first, second, third, fourth, _ = held.arguments
        if held.name == "bind":
            return None
        if held.name == "listen":
            return call("listen", one.fileno(), held.integer(1))
        if held.name == "connect":
            address = _address(held, first, held.integer(2))
            if address[:2] != bytes(2):  # An address of no family only disconnects.
                address = self._allowed(held, one, address)
            return call("connect", one.fileno(), address, len(address))
        if held.name == "sendto":
            data = held.read(first, min(second, _MAX_SENT_BYTES))
            return self._send(held, one, _address(held, fourth, held.integer(5)), data, b"", third)
        if held.name == "sendmsg":
            return self._send_message(held, one, first, second)
        if not held.integer(2):
            return 0
        # A caller of sendmmsg must expect that only the first of its messages goes.
        held.write(first + _MESSAGE.size, struct.pack("I", self._send_message(held, one, first, third)))
        return 1

    def _is_fenced(self, one: socket.socket) -> bool:
        return one.family in (socket.AF_INET, socket.AF_INET6) and not self._network

    def _allowed(self, held: HeldCall, one: socket.socket, address: bytes) -> bytes:
        """The address to use. What is refused looks as it would in a network of the command's own."""
        if one.family == socket.AF_UNIX:
            return self._allowed_path(held, address)
        if self._is_fenced(one):
            if not _is_loopback(address):
                raise failure(errno.ENETUNREACH)
            port, is_stream = int.from_bytes(address[2:4]), one.type == socket.SOCK_STREAM
            if is_stream and port in self._ports:
                return address
            receivers = _on_port("tcp" if is_stream else "udp", port)
            # With no listener, a firewall's rule may still forward the connection.
            if not receivers <= self._own or (is_stream and not receivers):
                raise failure(errno.ECONNREFUSED)
        return address

    def _allowed_path(self, held: HeldCall, address: bytes) -> bytes:
        family, name = address[:2], address[2:]
        if not name.startswith(b"\0"):
            pinned = held.pin(held.reach(name.partition(b"\0")[0]))
            if not is_inside(os.readlink(pinned), self._folders):
                raise failure(errno.EACCES)
            return family + os.fsencode(pinned)
        receivers = _with_abstract_name(name)
        if not (receivers and receivers <= self._own):
            raise failure(errno.ECONNREFUSED)
        return address

    def _send_message(self, held: HeldCall, one: socket.socket, message: int, flags: int) -> int:
        name, name_size, pieces, count, control, control_size, _ = _MESSAGE.unpack(held.read(message, _MESSAGE.size))
        if count > _MAX_PIECES or control_size > _MAX_CONTROL_BYTES:
            raise failure(errno.EMSGSIZE)
        data = bytearray()
        for start, size in _PIECE.iter_unpack(held.read(pieces, count * _PIECE.size)):
            data += held.read(start, min(size, _MAX_SENT_BYTES - len(data)))
        address = _address(held, name, name_size) if name else b""
        controls = self._controls(held, one, held.read(control, control_size))
        return self._send(held, one, address, bytes(data), controls, flags)

    def _controls(self, held: HeldCall, one: socket.socket, controls: bytes) -> bytes:
        """The descriptors and the process that they name become ours. Those that could choose a route are dropped."""
        kept = b""
        while len(controls) >= _CONTROL.size:
            size, level, kind = _CONTROL.unpack_from(controls)
            if not _CONTROL.size <= size <= len(controls):
                raise failure(errno.EINVAL)
            data, controls = controls[_CONTROL.size : size], controls[size + -size % 8 :]
            if (level, kind) == (socket.SOL_SOCKET, socket.SCM_RIGHTS):
                data = b"".join(struct.pack("i", held.borrow(number)) for (number,) in struct.iter_unpack("i", data))
            elif (level, kind) == (socket.SOL_SOCKET, socket.SCM_CREDENTIALS):
                data = struct.pack("i", os.getpid()) + data[4:]
            elif self._is_fenced(one) and level not in (socket.SOL_SOCKET, socket.SOL_UDP):
                continue
            kept += _CONTROL.pack(_CONTROL.size + len(data), level, kind) + data + bytes(-len(data) % 8)
        return kept

    def _send(self, held: HeldCall, one: socket.socket, address: bytes, data: bytes, extra: bytes, flags: int) -> int:
        address = address and self._allowed(held, one, address)
        piece = _PIECE.pack(_pointer(data), len(data))
        message = _MESSAGE.pack(_pointer(address), len(address), _pointer(piece), 1, _pointer(extra), len(extra), 0)
        try:
            return call("sendmsg", one.fileno(), message, flags & ~_ZERO_COPY | socket.MSG_NOSIGNAL)
        except BrokenPipeError:
            if not flags & socket.MSG_NOSIGNAL:
                os.kill(held.thread, signal.SIGPIPE)
            raise


def _tie_to_loopback(one: socket.socket) -> None:
    """No other machine then reaches a server that listens on every address. Undoing it takes a privilege."""
    if one.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16) != b"lo\0":
        one.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def _address(held: HeldCall, start: int, size: int) -> bytes:
    if not 0 <= size <= _MAX_ADDRESS_BYTES:
        raise failure(errno.EINVAL)
    return held.read(start, size)


def _is_loopback(address: bytes) -> bool:
    """The address of all zeros means this machine too."""
    (family,) = struct.unpack_from("H", address)
    if family == socket.AF_INET6:
        host = address[8:24]
        if not host.startswith(_IPV4_IN_IPV6):
            return host in (bytes(16), bytes(15) + b"\1")
        host = host.removeprefix(_IPV4_IN_IPV6)
    elif family == socket.AF_INET:
        host = address[4:8]
    else:
        return False
    return host.startswith(b"\x7f") or host == bytes(4)


def _on_port(protocol: str, port: int) -> set[int]:
    """The inodes of the sockets that receive there, on any address."""
    found = set()
    for table in (protocol, f"{protocol}6"):
        with suppress(FileNotFoundError), open(f"/proc/net/{table}", "rb") as file:
            next(file)
            for fields in map(bytes.split, file):
                if protocol == "tcp" and fields[3] != _LISTENING:
                    break  # The listeners come first, and the connections may be very many.
                if fields[1].endswith(b":%04X" % port):
                    found.add(int(fields[9]))
    return found


def _with_abstract_name(name: bytes) -> set[int]:
    """A socket that a listener has accepted bears its name too, but is connected and so receives nothing new."""
    ending = b" " + name.replace(b"\0", b"@") + b"\n"
    with open("/proc/net/unix", "rb") as file:
        named = [line.split() for line in file if line.endswith(ending)]
    return {int(fields[6]) for fields in named if int(fields[3], 16) or int(fields[4], 16) == socket.SOCK_DGRAM}


def _pointer(data: bytes) -> int:
    """It is valid for as long as `data` lives."""
    return (ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0) if data else 0
