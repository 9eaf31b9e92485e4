"""Passes signals on to a command that shares our process group, so that each reaches it once.

A signal does not say whether it went to one process or to the group. So a witness waits in the group, with every
signal blocked: what is pending there has reached the command too.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

from cc.base.signals import die_of

FORWARDED = {signal.Signals[f"SIG{name}"] for name in ("INT", "QUIT", "TERM", "HUP", "USR1", "USR2", "ALRM")}
_SETTLE_SECONDS = 0.05  # `timeout`, for one, signals us first and then the group.
# If its input ends, we were killed, and whoever did that meant the command.
_WITNESS = """
import _signal, posix, sys
try:
    while posix.read(0, 1):
        pending = [_signal.sigwait([number]) for number in _signal.sigpending()]
        posix.write(1, bytes([0, *pending]))
except BrokenPipeError:
    pass
posix.kill(int(sys.argv[1]), 9)
"""


class Forwarder:
    def __init__(self, pid: int) -> None:
        """`FORWARDED` must be blocked, and no other thread may exist yet."""
        self._pid = pid
        self._is_running = True
        self._heard: set[int] = set()  # by the witness, and not yet by us
        self._lock = threading.Lock()
        self._witness: _Witness | None = None
        with suppress(OSError):  # Without one, a signal arrives twice rather than never.
            self._witness = _Witness(pid)
        for number in FORWARDED:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=self._forward, daemon=True).start()

    def stop(self) -> None:
        """The command has ended, so a signal that comes from now on is meant for us."""
        with self._lock:
            self._is_running = False
            self._ask_witness()
            if self._witness:
                self._witness.close()
                self._witness = None

    def _forward(self) -> None:
        while True:
            number = signal.sigwait(FORWARDED)
            was_running = self._is_running
            time.sleep(_SETTLE_SECONDS)
            with self._lock, suppress(OSError):
                went_to_group = self._went_to_group(number)
                if self._is_running:
                    if not went_to_group or os.getpgid(self._pid) != os.getpgrp():
                        os.kill(self._pid, number)
                elif not (was_running or went_to_group) and signal.getsignal(number) != signal.SIG_IGN:
                    die_of(number)

    def _went_to_group(self, number: int) -> bool:
        self._ask_witness()
        if number not in self._heard:
            return False
        while number in signal.sigpending():  # The witness has heard repeats as one.
            signal.sigwait({number})
            self._ask_witness()
        self._heard.remove(number)
        return True

    def _ask_witness(self) -> None:
        if self._witness:
            self._heard |= self._witness.take_signals()


class _Witness:
    def __init__(self, command: int) -> None:
        (questions, self._questions), (self._answers, answers) = os.pipe(), os.pipe()
        streams = [
            (os.POSIX_SPAWN_DUP2, questions, 0),
            (os.POSIX_SPAWN_DUP2, answers, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        words = [sys.executable, "-IS", "-c", _WITNESS, str(command)]
        try:
            self._pid = os.posix_spawn(
                words[0], words, os.environ, file_actions=streams, setsigmask=signal.valid_signals()
            )
        finally:
            os.close(questions)
            os.close(answers)

    def take_signals(self) -> set[int]:
        """Those that have come since the last call."""
        with suppress(OSError):
            os.write(self._questions, b"?")
            return set(os.read(self._answers, 256)[1:])
        return set()

    def close(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self._questions)
        os.close(self._answers)
