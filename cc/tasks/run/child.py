"""The user's command as a child that shares our stdin, terminal and process group. It starts before our imports."""

import errno
import fcntl
import os
import signal
import time
from contextlib import suppress

from cc.tasks.run.arguments import is_program
from cc.tasks.run.signals import FORWARDED, Forwarder

_PIPE_BYTES = 1 << 20  # so that it is not held up while we import


class Child:
    def __init__(self, words: list[str], variables: dict[str, str] | None = None) -> None:
        """If it cannot be started, `problem` says why, and the status is what a shell would give."""
        self.words = words
        self.folder = _current_folder()
        self.started = time.monotonic()
        self.seconds = 0.0
        self.status: int | None = None
        self.fatal_signal = 0
        self.problem = ""
        self.output, writing = os.pipe()
        with suppress(OSError, AttributeError):  # Only Linux can.
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If our caller ignores it, the status would be discarded.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, FORWARDED)
        try:
            self._pid = _spawn(_as_program(words), os.environ | (variables or {}), writing, mask)
            self._signals = Forwarder(self._pid)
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
                self.fatal_signal = max(0, -code)
                self._signals.stop()
        return self.status

    def release_output(self) -> None:
        """A server that the command left running would die at its next write, if nobody read the pipe."""
        actions = [(os.POSIX_SPAWN_DUP2, self.output, 0)]
        silent = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        with suppress(OSError):
            os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=[*actions, *silent], setpgroup=0, setsigmask=())


def _current_folder() -> str:
    """A command can run in a folder that has been deleted, and the shell still knows its name."""
    try:
        return os.getcwd()
    except OSError:
        return os.path.join("/", os.environ.get("PWD", ""))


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
