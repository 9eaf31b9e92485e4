"""Starts the command, answers its held calls, and ends all that it leaves behind."""

import errno
import json
import os
import select
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from cc.sandbox.confine import filters
from cc.sandbox.confine.files import restrict_files
from cc.sandbox.confine.guard import guard_folder
from cc.sandbox.confine.held import HeldCall, status_number
from cc.sandbox.confine.kernel import call, drop_capabilities
from cc.sandbox.confine.metadata import change_metadata
from cc.sandbox.confine.paths import CHANGES, OPENS
from cc.sandbox.confine.sockets import SOCKET_CALLS, Sockets
from cc.sandbox.confine.terminals import open_terminal

Answer = Callable[[HeldCall], int | None]
_SET_PDEATHSIG, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38


def main() -> NoReturn:
    """The arguments are a JSON file of rules, and then the command."""
    with open(sys.argv[1], "rb") as file:
        rules = json.load(file)
    first = os.getpid()
    os._exit(_status_of(os.fork() or _supervise(rules, sys.argv[2:], first)))


def _supervise(rules: dict[str, Any], command: list[str], parent: int) -> NoReturn:
    """It adopts whatever the command leaves behind, and ends it, even when our first process is killed."""
    status = 128 + signal.SIGKILL
    try:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        call("prctl", _SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
        call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if "grants" in rules:
            drop_capabilities()  # What it does for the command, it does with no more rights than that has.
        if os.getppid() == parent:
            ours, theirs = socket.socketpair()
            child = os.fork() or _start(rules, command, theirs)
            theirs.close()
            for listener in socket.recv_fds(ours, 1, 1)[1]:
                threading.Thread(target=_serve, args=(listener, _answers(rules)), daemon=True).start()
            status = _status_of(child)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-1, os.WNOHANG)
                _kill_children()
        os._exit(status)


def _start(rules: dict[str, Any], command: list[str], supervisor: socket.socket) -> NoReturn:
    try:
        if "grants" in rules:
            program = filters.confining(network=rules["network"], sockets=rules["sockets"])
            restrict_files(rules["grants"], rules["version"])
        else:
            program = filters.guarding(reads=rules["readable"] is not None)
        _install(program, supervisor)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.setsid()
        os.execv(command[0], command)
    except OSError as error:
        print(f"cannot confine the command: {error.strerror}", file=sys.stderr, flush=True)
        os._exit(126)


def _install(program: list[filters.Step], supervisor: socket.socket) -> None:
    """The filter would hold the very call that hands its listener over, so a thread that is older makes that one."""
    listeners: list[int] = []
    installed = threading.Event()

    def hand_over() -> None:
        installed.wait()
        socket.send_fds(supervisor, [b"."], listeners)

    thread = threading.Thread(target=hand_over)
    thread.start()
    listeners.append(filters.install(program))
    installed.set()
    thread.join()


def _answers(rules: dict[str, Any]) -> Answer:
    if "grants" not in rules:
        return partial(guard_folder, folder=rules["protected"], readable=rules["readable"], log=rules["log"])
    sockets = Sockets(rules["own"], rules["ports"], rules["services"], network=rules["network"])

    def answer(held: HeldCall) -> int | None:
        if held.name in CHANGES:
            return change_metadata(held, rules["own"])
        return open_terminal(held) if held.name in OPENS else sockets.answer(held)

    return answer


def _serve(listener: int, answer: Answer) -> None:
    waiting = select.poll()
    waiting.register(listener, select.POLLIN)
    while not waiting.poll()[0][1] & select.POLLHUP:
        try:
            held = HeldCall(listener)
        except OSError:  # The caller was interrupted.
            continue
        if held.name in SOCKET_CALLS:
            threading.Thread(target=_answer, args=(held, answer), daemon=True).start()
        else:
            _answer(held, answer)


def _answer(held: HeldCall, answer: Answer) -> None:
    """A socket that we still held would stay open after the caller has closed it, so the answer comes last."""
    try:
        with held:
            result = answer(held)
    except Exception as error:  # Whatever a call's arguments cause, its caller must not be left waiting.
        held.answer(0, getattr(error, "errno", None) or errno.EINVAL)
    else:
        held.answer(result)


def _kill_children() -> None:
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError):
            if status_number(int(name), b"PPid") == os.getpid():
                os.kill(int(name), signal.SIGKILL)


def _status_of(child: int) -> int:
    while (ended := os.wait())[0] != child:
        pass
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code
