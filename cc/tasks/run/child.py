"""The user's command as a child that shares our stdin, terminal and process group. It starts before our imports."""

import errno
import fcntl
import os
import signal
import threading
import time
from contextlib import suppress

from cc.tasks.run.arguments import is_program

_FORWARDED = {signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
_FROM_KEYS = (signal.SIGINT, signal.SIGQUIT)
_PIPE_BYTES = 1 << 20  # so that it is not held up while we import


class Child:
    def __init__(self, words: list[str], variables: dict[str, str] | None = None) -> None:
        """If it cannot be started, `problem` says why, and the status is what a shell would give."""
        self.words = words
        self.started = time.monotonic()
        self.seconds = 0.0
        self.status: int | None = None
        self.problem = ""
        self.output, writing = os.pipe()
        with suppress(OSError, AttributeError):  # Only Linux can.
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _FORWARDED)
        try:
            self._pid = _spawn(_as_program(words), os.environ | (variables or {}), writing, mask)
            threading.Thread(target=self._forward_signals, daemon=True).start()
        except OSError as error:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            is_missing = error.errno == errno.ENOENT
            self.problem = f"{words[0]}: {'command not found' if is_missing else error.strerror}"
            self.status = 127 if is_missing else 126
        finally:
            os.close(writing)

    def poll(self, *, wait: bool = False) -> int | None:
        if self.status is None:
            ended, state = os.waitpid(self._pid, 0 if wait else os.WNOHANG)
            if ended:
                code = os.waitstatus_to_exitcode(state)
                self.status, self.seconds = code if code >= 0 else 128 - code, time.monotonic() - self.started
        return self.status

    def release_output(self) -> None:
        """A server that the command left running would die at its next write, if nobody read the pipe."""
        actions = [(os.POSIX_SPAWN_DUP2, self.output, 0)]
        silent = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=[*actions, *silent], setpgroup=0, setsigmask=())

    def _forward_signals(self) -> None:
        while True:
            if hasattr(signal, "sigwaitinfo"):
                info = signal.sigwaitinfo(_FORWARDED)
                number, from_terminal = info.si_signo, not info.si_pid
            else:
                number, from_terminal = signal.sigwait(_FORWARDED), os.isatty(0) or os.isatty(2)
            if self.status is not None:
                if signal.getsignal(number) != signal.SIG_IGN:
                    os._exit(128 + number)
            elif not (from_terminal and number in _FROM_KEYS):  # A key has reached the whole group.
                with suppress(OSError):
                    os.kill(self._pid, number)


def _as_program(words: list[str]) -> list[str]:
    """One word may be a whole command line, as the check of `cc fix` may."""
    if is_program(words[0]):
        return words
    if len(words) == 1 and any(mark in words[0] for mark in " \t\n;|&<>$"):
        return ["bash" if is_program("bash") else "/bin/sh", "-c", words[0]]
    return ["env", *words] if words[0].partition("=")[0].isidentifier() and "=" in words[0] else words


def _spawn(words: list[str], environment: dict[str, str], output: int, mask: set[int | signal.Signals]) -> int:
    if not words[0]:
        raise FileNotFoundError(errno.ENOENT, "")
    streams = [(os.POSIX_SPAWN_DUP2, output, stream) for stream in (1, 2)]
    ignored = (signal.SIGPIPE, signal.SIGXFSZ)  # by Python
    try:
        return os.posix_spawnp(words[0], words, environment, file_actions=streams, setsigmask=mask, setsigdef=ignored)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
        return _spawn(["/bin/sh", "-c", '"$0" "$@"', *words], environment, output, mask)  # a script with no #! line
