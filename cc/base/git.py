"""The only place that starts git."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cc.core.errors import Error


class GitError(Error):
    """git failed, or is not installed."""


def git(cwd: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """What git printed. Raises `GitError` with git's own words if it fails."""
    with _start(cwd, arguments, env, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        output, complaint = process.communicate(stdin)
    _check(process, arguments, complaint)
    return output


def try_git(cwd: Path, *arguments: str) -> str | None:
    """What git printed, as text without its final newline. None if it fails, where that is an answer too."""
    try:
        return git(cwd, *arguments).decode(errors="replace").removesuffix("\n")
    except GitError:
        return None


@contextmanager
def stream_git(cwd: Path, *arguments: str, env: Mapping[str, str] | None = None) -> Iterator[IO[bytes]]:
    """git's output as a stream, for when it may be huge. Read it to the end."""
    import tempfile

    with tempfile.TemporaryFile() as complaints:
        with _start(cwd, arguments, env, stdin=subprocess.DEVNULL, stderr=complaints) as process:
            assert process.stdout is not None
            yield process.stdout
        complaints.seek(0)
        _check(process, arguments, complaints.read())


def hand_over_to_git(cwd: Path, *arguments: str) -> int:
    """Let git, its hooks and its editor talk to the user, on stderr. Returns the exit status."""
    with _start(cwd, arguments, None, stdin=subprocess.DEVNULL, stdout=2, stderr=2) as process:
        return process.wait()


def git_path(cwd: Path, name: str) -> Path:
    """Where git keeps a file of its own. Worktrees and `core.hooksPath` are taken into account."""
    return cwd / os.fsdecode(git(cwd, "rev-parse", "--git-path", name).removesuffix(b"\n"))


def _start(
    cwd: Path,
    arguments: tuple[str, ...],
    env: Mapping[str, str] | None,
    *,
    stdin: int,
    stdout: int = subprocess.PIPE,
    stderr: int | IO[bytes],
) -> subprocess.Popen[bytes]:
    # A repository's own configuration can name a program as its file monitor.
    command = ["git", "--no-pager", "-c", "core.fsmonitor=false", *arguments]
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(env or {})}
    try:
        return subprocess.Popen(command, cwd=cwd, env=environment, stdin=stdin, stdout=stdout, stderr=stderr)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH.") from None


def _check(process: subprocess.Popen[bytes], arguments: tuple[str, ...], complaint: bytes) -> None:
    if process.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        reason = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0] if lines else "")
        raise GitError(f"git: {reason or f'{arguments[0]} exited with {process.returncode}'}")
