"""Runs a debugger within a running check, where its files and processes have the names that the check knows."""

import os
import shlex
import time
from contextlib import suppress
from pathlib import Path

from cc.base.text_files import ReadError, read_text
from cc.checks.probes.probe import MAX_BYTES

# It is no child of the check's shell, whose `wait` would wait for it. It ends with the rest of the check.
_HELPER = """CC_HELPER=$( (while read -r cc_job <&3; do sh "$cc_job" >"$cc_job.out" 2>&1; : >"$cc_job.done"; done \
3<>{requests}) </dev/null >/dev/null 2>&1 & echo $! | tee {pid}); export CC_HELPER"""


class Inside:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "inside"
        self._folder.mkdir()
        os.mkfifo(self._folder / "requests")
        self._count = 0

    @property
    def start(self) -> str:
        """Shell commands, which must come before any that set variables for the hooks."""
        return _HELPER.format(**{name: shlex.quote(str(self._folder / name)) for name in ("requests", "pid")})

    def is_helper(self, pid: int) -> bool:
        with suppress(ReadError):
            return read_text(self._folder / "pid").strip() == str(inner_pid(pid))
        return False

    def run(self, script: str, seconds: float) -> str:
        """What it has printed. Raises `OSError`, or `TimeoutError` after `seconds`."""
        self._count += 1
        job = self._folder / str(self._count)
        with job.open("xb") as file:
            file.write(os.fsencode(script))
        requests = os.open(self._folder / "requests", os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            os.write(requests, os.fsencode(f"{job}\n"))
        finally:
            os.close(requests)
        deadline = time.monotonic() + seconds
        while not job.with_suffix(".done").exists():
            if time.monotonic() > deadline:
                raise TimeoutError(f"it had not ended after {seconds:g} s")
            time.sleep(0.02)
        return text_of(job.with_suffix(".out"))


def text_of(file: Path) -> str:
    """Empty if it is missing, or if the check has put a link in its place."""
    with suppress(ReadError):
        if not file.is_symlink() and file.is_file():
            return read_text(file, max_bytes=MAX_BYTES)
    return ""


def inner_pid(pid: int) -> int:
    """The id that the check itself sees, which differs under bubblewrap."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_bytes().splitlines():
            if line.startswith(b"NSpid:"):
                return int(line.split()[-1])
    return pid
