"""What the processes of a running check are doing, as seen from outside."""

import os
import platform
import struct
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

# Linux's calls that wait for another thread or process: the numbers on x86-64 and on Arm, and which argument is the
# time limit, with its value for "none".
_WAITS = {
    "futex": (202, 98, 3, 0),
    "wait4": (61, 260, None, 0),
    "waitid": (247, 95, None, 0),
    "poll": (7, None, 2, 0xFFFFFFFF),
    "ppoll": (271, 73, 2, 0),
    "pselect6": (270, 72, 4, 0),
    "epoll_wait": (232, None, 3, 0xFFFFFFFF),
    "epoll_pwait": (281, 22, 3, 0xFFFFFFFF),
}
_ON_A_FILE = {"read": (0, 63), "write": (1, 64)}
_SLEEP = (230, 115)
_COLUMN = {"x86_64": 0, "aarch64": 1}.get(platform.machine())
_WAKE_UP_BYTES = 8  # what an event loop writes to wake itself


class Activity(NamedTuple):
    pid: int
    parent: int
    name: str
    cpu_seconds: float
    memory: int
    written: tuple[int, int]  # the calls, and their bytes
    pauses: int  # how often it has given up the processor

    def has_written_since(self, earlier: "Activity") -> bool:
        calls, size = (now - then for now, then in zip(self.written, earlier.written, strict=True))
        return size != _WAKE_UP_BYTES * calls


def activities(root: int) -> dict[int, Activity]:
    """Of a check's first process, of those below it, and of the orphans in its session."""
    found = {}
    for process in _family(root):
        with suppress(psutil.Error, OSError), process.oneshot():
            if process.status() != psutil.STATUS_ZOMBIE:
                counters = process.io_counters() if hasattr(process, "io_counters") else None
                found[process.pid] = Activity(
                    process.pid,
                    process.ppid(),
                    process.name(),
                    sum(process.cpu_times()[:2]),
                    process.memory_info().rss,
                    (counters.write_count, counters.write_chars) if counters else (0, 0),
                    process.num_ctx_switches().voluntary,
                )
    return found


def is_deadlocked(pids: list[int]) -> bool:
    """Every thread waits with no time limit, and only for another of them. False where that cannot be told."""
    try:
        for pid in pids:
            has_socket = any(os.readlink(file).startswith("socket:") for file in Path(f"/proc/{pid}/fd").iterdir())
            if has_socket or not all(_waits_for_ever(pid, call) for call in _calls(pid)):
                return False
    except (OSError, ValueError):
        return False
    return bool(pids) and _COLUMN is not None


def sleep_left(pid: int) -> float | None:
    """The most seconds until the process wakes, if it is in a plain sleep."""
    with suppress(OSError, ValueError, struct.error):
        for number, clock, is_absolute, address, *_ in _calls(pid):
            if _COLUMN is not None and number == _SLEEP[_COLUMN]:
                with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
                    (seconds,) = struct.unpack("q", os.pread(memory.fileno(), 8, address))
                return float(seconds - time.clock_gettime(clock) if is_absolute else seconds)
    return None


def memory_left() -> int:
    return psutil.virtual_memory().available


def _family(root: int) -> Iterator[psutil.Process]:
    with suppress(psutil.Error):
        below = {child.pid for child in psutil.Process(root).children(recursive=True)}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if pid in below or os.getsid(pid) == root:
                    yield psutil.Process(pid)


def _calls(pid: int) -> Iterator[list[int]]:
    """The number and arguments of the call that each thread is in. Raises `ValueError` for one that is running."""
    for thread in Path(f"/proc/{pid}/task").iterdir():
        yield [int(word, 0) for word in (thread / "syscall").read_text().split()]


def _waits_for_ever(pid: int, call: list[int]) -> bool:
    number, *arguments = call
    column = _COLUMN or 0
    if any(numbers[column] == number for numbers in _ON_A_FILE.values()):
        return os.readlink(f"/proc/{pid}/fd/{arguments[0]}").startswith("pipe:")
    for *numbers, limit, none in _WAITS.values():
        if numbers[column] == number:
            return limit is None or arguments[limit] & (none or -1) == none
    return False
