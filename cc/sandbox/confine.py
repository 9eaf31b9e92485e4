"""A program: `confine.py RULES.json COMMAND...` runs the command under Landlock and seccomp."""

import ctypes
import errno
import json
import os
import signal
import struct
import sys
from contextlib import suppress
from typing import NoReturn

# seccomp's name for each machine, then the calls socket, socketpair and capset, and those of the keyring.
MACHINES = {
    "x86_64": (0xC000003E, 41, 53, 126, (248, 249, 250)),
    "aarch64": (0xC00000B7, 198, 199, 91, (217, 218, 219)),
}
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _IO_URING_SETUP = 444, 445, 446, 425
_SET_PDEATHSIG, _SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 22, 36, 38
_CAPABILITIES_VERSION = 0x20080522

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES, _TRUNCATE, _IOCTL, _UNIX_SOCKETS = 1 << 6 | 1 << 11, 1 << 14, 1 << 15, 1 << 16
_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL | _UNIX_SOCKETS
_GRANTS = {"list": _READ_DIR, "read": _EXECUTE | _READ_FILE | _READ_DIR, "write": ~_MAKE_DEVICES}
_SIGNALS_AND_ABSTRACT_SOCKETS = 3

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _MACHINE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_X32_CALLS = 0x40000000
_UNIX, _INET, _INET6, _NETLINK, _DATAGRAM = 1, 2, 10, 16, 2

_libc = ctypes.CDLL(None, use_errno=True)


def landlock_version() -> int:
    return max(0, int(_libc.syscall(*map(ctypes.c_long, (_CREATE_RULESET, 0, 0, 1)))))


def _call(function: str, *arguments: int | bytes) -> int:
    result = getattr(_libc, function)(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def _restrict_files(grants: list[tuple[str, str]], version: int) -> None:
    handled = _IOCTL - 1
    if version >= 5:
        handled |= _IOCTL
    if version >= 9:
        handled |= _UNIX_SOCKETS
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if version >= 6 else 0
    attributes = struct.pack("QQQ", handled, 0, scopes)
    ruleset = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path, grant in grants:
        try:
            # A command may have left a link where its home folder was.
            descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        rights = _GRANTS[grant] & handled
        if not os.path.isdir(path):
            rights &= _OF_FILES
        if rights and not os.path.islink(path):
            _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _restrict_calls(network: bool, version: int) -> None:
    """Landlock knows no addresses and, before version 9, no sockets in the file system. So no socket is made at all."""
    machine, socket, socketpair, _, keyring = MACHINES[os.uname().machine]
    families = [_INET, _INET6, _NETLINK] if network else []
    if version >= 9:
        families.append(_UNIX)

    def when(value: int, *then: tuple[int, int, int, int], test: int = _IF_EQUAL) -> list[tuple[int, int, int, int]]:
        return [(test, 0, len(then), value), *then]

    allow, refuse = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _FAIL | errno.EACCES)
    absent = (_RETURN, 0, 0, _FAIL | errno.ENOSYS)
    program = [
        *((_LOAD, 0, 0, _MACHINE), (_IF_EQUAL, 1, 0, machine), absent, (_LOAD, 0, 0, _NUMBER)),
        *when(_X32_CALLS, absent, test=_IF_AT_LEAST),
        *(step for number in (_IO_URING_SETUP, *keyring) for step in when(number, absent)),
        *when(socket, (_LOAD, 0, 0, _FIRST_ARGUMENT), *(step for one in families for step in when(one, allow)), refuse),
    ]
    if version < 9:
        # One end of a datagram pair can send to any path. SOCK_RAW makes such a pair too.
        program += when(socketpair, (_LOAD, 0, 0, _SECOND_ARGUMENT), (_AND, 0, 0, _DATAGRAM), *when(_DATAGRAM, refuse))
    program.append(allow)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    _call("prctl", _SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def _drop_capabilities() -> None:
    """Even root's: with no new privileges, starting a program does not bring them back."""
    _, _, _, capset, _ = MACHINES[os.uname().machine]
    _call("syscall", capset, struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))


def _run_confined(rules_file: str, command: list[str]) -> NoReturn:
    try:
        with open(rules_file, "rb") as file:
            rules = json.load(file)
        version = rules["version"]
        _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _restrict_files(rules["grants"], version)
        _restrict_calls(rules["network"], version)
        _drop_capabilities()
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.setsid()
        os.execv(command[0], command)
    except OSError as error:
        print(f"cannot confine the command: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(126)


def _supervise(rules_file: str, command: list[str], parent: int) -> NoReturn:
    """It adopts whatever the command leaves behind, and ends it, even when our first process is killed."""
    status = 128 + signal.SIGKILL
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        _call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        _call("prctl", _SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
        if os.getppid() == parent:
            status = _status_of(os.fork() or _run_confined(rules_file, command))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-1, os.WNOHANG)
                _kill_children()
        os._exit(status)


def _kill_children() -> None:
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                os.kill(int(name), signal.SIGKILL)


def _status_of(child: int) -> int:
    while (ended := os.wait())[0] != child:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    _first = os.getpid()
    os._exit(_status_of(os.fork() or _supervise(sys.argv[1], sys.argv[2:], _first)))
