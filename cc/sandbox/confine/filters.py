"""The seccomp programs. Each call is allowed, refused, or held until the supervisor has answered it."""

import ctypes
import errno
import os
import socket
import struct
from collections.abc import Iterable

from cc.sandbox.confine.kernel import MACHINES, NUMBERS, call
from cc.sandbox.confine.paths import CHANGES, LOOKS, OPENS, WRITES, WRITING

Step = tuple[int, int, int, int]

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER, _MACHINE, _ARGUMENTS = 0, 4, 16
_ALLOW, _HOLD = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x7FC00000)
_DENIED, _NOT_PERMITTED, _ABSENT = ((_RETURN, 0, 0, 0x50000 | one) for one in (errno.EACCES, errno.EPERM, errno.ENOSYS))
_SET_FILTER, _NEW_LISTENER, _IGNORE_SIGNALS_ONCE_TAKEN = 1, 8, 32
_KIND_BITS = 0xF
# chattr's two, those for a file's generation, fs-verity and encryption, and the one that opens a terminal with no path.
_IOCTLS = (0x40086602, 0x401C5820, 0x40087602, 0x40086604, 0x40806685, 0x800C6613, 0x5441)


def confining(*, network: bool, sockets: bool) -> list[Step]:
    """Without `sockets` the supervisor cannot act on one, so none is made that could reach a local service."""
    program = _start(_ABSENT)
    program += _calls(("add_key", "request_key", "keyctl"), _ABSENT)
    program += _calls(CHANGES, _HOLD)
    program += _calls(["ioctl"], _argument(1), *_any_of(_IOCTLS, _NOT_PERMITTED), _ALLOW)
    for name, (_, flags) in OPENS.items():  # This is how a terminal is opened.
        program += _calls([name], _argument(flags), _mask(os.O_ACCMODE | os.O_CREAT), *_when(os.O_RDWR, _HOLD), _ALLOW)
    program += _calls(["socket"], *_families(network, sockets), _DENIED)
    if sockets:
        program += _calls(("bind", "listen", "connect", "sendmsg", "sendmmsg"), _HOLD)
        has_no_address = _when(0, _argument(4, upper_half=True), *_when(0, _ALLOW))
        program += _calls(["sendto"], _argument(4), *has_no_address, _HOLD)
    else:
        # One end of a datagram pair can send to any path. SOCK_RAW makes such a pair too.
        program += _calls(["socketpair"], _argument(1), *_when(socket.SOCK_DGRAM, _DENIED, test=_IF_ANY_BIT))
    return [*program, _ALLOW]


def guarding(*, reads: bool) -> list[Step]:
    """It holds every call that could change a file, and with `reads` every one that opens, starts or looks at one."""
    program = _start(_ALLOW)
    program += _calls(["openat2"], _ABSENT)
    program += _calls((*CHANGES, *WRITES, "bind"), _HOLD)
    if reads:
        program += _calls(LOOKS, _HOLD)
    for name, (_, flags) in OPENS.items():
        writes = _when(WRITING, _HOLD, test=_IF_ANY_BIT)
        program += _calls([name], _argument(flags), *writes, _HOLD if reads else _ALLOW)
    return [*program, _ALLOW]


def install(program: list[Step]) -> int:
    """On this thread and all that it starts. Returns the descriptor on which held calls arrive."""
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    described = struct.pack("HP", len(program), ctypes.addressof(code))
    return call("seccomp", _SET_FILTER, _NEW_LISTENER | _IGNORE_SIGNALS_ONCE_TAKEN, described)


def _start(on_another_machine: Step) -> list[Step]:
    """io_uring goes round any filter. The newest calls include ways to change a file, and programs do without them."""
    return [
        (_LOAD, 0, 0, _MACHINE),
        (_IF_EQUAL, 1, 0, MACHINES[os.uname().machine]),
        on_another_machine,
        (_LOAD, 0, 0, _NUMBER),
        *_when(NUMBERS["setxattrat"], _ABSENT, test=_IF_AT_LEAST),
        *_calls(["io_uring_setup"], _ABSENT),
    ]


def _families(network: bool, sockets: bool) -> list[Step]:
    internet = (socket.AF_INET, socket.AF_INET6)
    # The routing protocol only tells of the machine's addresses, which servers ask for as they start.
    program = [_argument(0), *_when(socket.AF_NETLINK, _argument(2), *_when(socket.NETLINK_ROUTE, _ALLOW), _DENIED)]
    if sockets:
        program += _when(socket.AF_UNIX, _ALLOW)
    if network:
        program += _any_of(internet, _ALLOW)
    elif sockets:
        # Other protocols have other ways to connect.
        protocol = [_argument(2), *_any_of((0, socket.IPPROTO_TCP, socket.IPPROTO_UDP), _ALLOW), _DENIED]
        kind = [_argument(1), _mask(_KIND_BITS), *_any_of((socket.SOCK_STREAM, socket.SOCK_DGRAM), *protocol), _DENIED]
        program += _any_of(internet, *kind)
    return program


def _calls(names: Iterable[str], *then: Step) -> list[Step]:
    return _any_of((NUMBERS[name] for name in names if name in NUMBERS), *then)


def _any_of(values: Iterable[int], *then: Step) -> list[Step]:
    return [step for value in values for step in _when(value, *then)]


def _when(value: int, *then: Step, test: int = _IF_EQUAL) -> list[Step]:
    return [(test, 0, len(then), value), *then]


def _argument(place: int, *, upper_half: bool = False) -> Step:
    return (_LOAD, 0, 0, _ARGUMENTS + 8 * place + (4 if upper_half else 0))


def _mask(bits: int) -> Step:
    return (_AND, 0, 0, bits)
