"""Starts children: within limits on time and output, or as a lasting connection."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from cc.core.sandbox import Finished, Watch

MAX_OUTPUT_BYTES = 64_000_000
_POLL_SECONDS = 0.05
_DRAIN_SECONDS = 1


class Captured(NamedTuple):
    status: int  # As in a shell, death by a signal is 128 plus its number.
    stdout: bytes
    stderr: bytes
    stopped: str  # The limit that ended it, in words. It is empty if there was none.
    timed_out: bool

    @property
    def complaint(self) -> str:
        """Why it failed, for an error message."""
        return self.stopped or self.stderr.decode(errors="replace").strip() or f"it exited with {self.status}"

    @property
    def passed(self) -> bool:
        return self.status == 0 and not self.stopped


def run_limited(
    command: Sequence[str],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    max_output: int = MAX_OUTPUT_BYTES,
    cancelled: Callable[[], bool] = bool,
    watch: Watch = len,
    started: Callable[[int], object] = int,
) -> Finished:
    """`capture`, with both streams as one text. The child has no stdin and no terminal."""
    run = capture(
        command,
        timeout=timeout,
        cwd=cwd,
        env=env,
        max_output=max_output,
        cancelled=cancelled,
        watch=watch,
        started=started,
        merge=True,
    )
    return Finished(run.status, run.stdout[:max_output].decode(errors="replace"), run.stopped)


def capture(
    command: Sequence[str],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    max_output: float = MAX_OUTPUT_BYTES,
    cancelled: Callable[[], bool] = bool,
    watch: Watch = len,
    started: Callable[[int], object] = int,
    stdin: bytes = b"",
    into: IO[bytes] | None = None,
    merge: bool = False,
    attached: bool = False,
) -> Captured:
    """Run a child to its end or to a limit, and end all that it started. Raises `OSError` if it cannot be started.

    `into` is a file that takes stdout, however large it is. `merge` sends stderr to stdout. An `attached` child stays
    in our session instead: it can ask on the terminal, and what it leaves running, such as a key agent, lives on.
    """
    with (
        _input_file(stdin) as source,
        subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=source,
            stdout=subprocess.PIPE if into is None else into,
            stderr=subprocess.STDOUT if merge else subprocess.PIPE,
            start_new_session=not attached,
        ) as process,
    ):
        pipes = _Pipes(process)
        watched = 0
        deadline = time.monotonic() + timeout
        stopped, timed_out = "", False
        try:
            started(process.pid)
            while not stopped and process.poll() is None and pipes.size <= max_output:
                watch(bytes(pipes.stdout[watched:]))
                watched = len(pipes.stdout)
                if timed_out := time.monotonic() > deadline:
                    stopped = f"the time limit of {timeout:g} s was reached"
                elif cancelled():
                    stopped = "it was cancelled"
                elif not pipes.read():
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
        finally:
            if attached:
                process.kill()
            else:
                end_group(process)
            pipes.drain(2 * max_output)
    if not stopped and pipes.size > max_output:
        stopped = f"the limit of {max_output:,} bytes of output was reached"
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return Captured(status, bytes(pipes.stdout), bytes(pipes.stderr), stopped, timed_out)


@contextmanager
def connect(command: Sequence[str], *, cwd: Path, env: Mapping[str, str], log: IO[Any]) -> Iterator[tuple[int, int]]:
    """Yields the descriptors of a child's stdin and stdout, and then ends it and all that it started.

    Its stderr goes to `log`. Raises `OSError` if it cannot be started.
    """
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
    ) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        try:
            yield process.stdin.fileno(), process.stdout.fileno()
        finally:
            end_group(process)


def end_group(process: subprocess.Popen[bytes]) -> None:
    """Kill a child that was started with `start_new_session`, and all that it started."""
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies.
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def _input_file(data: bytes) -> Iterator[int]:
    """Unlike a pipe, a file cannot hold us up while the child does not read."""
    if not data:
        yield subprocess.DEVNULL
        return
    import tempfile

    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


class _Pipes:
    """Reads both of a child's streams as they come, so that neither fills up and blocks it."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        pairs = ((process.stdout, self.stdout), (process.stderr, self.stderr))
        self._open = {pipe.fileno(): buffer for pipe, buffer in pairs if pipe}

    @property
    def size(self) -> int:
        return len(self.stdout) + len(self.stderr)

    def read(self) -> bool:
        """Wait a moment for output. False once every pipe is closed."""
        if self._open:
            for pipe in select.select(list(self._open), (), (), _POLL_SECONDS)[0]:
                if data := os.read(pipe, 1 << 16):
                    self._open[pipe] += data
                else:
                    del self._open[pipe]
        return bool(self._open)

    def drain(self, max_size: float) -> None:
        """A pipe closes when the last descendant is gone. One that lives on is not waited for."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        while time.monotonic() < deadline and self.size <= max_size and self.read():
            pass
