"""Tells a check that hangs from one that is only slow, and ends the first."""

import math
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from cc.core.sandbox import Finished, Job

if TYPE_CHECKING:
    from cc.checks.activity import Activity

DEADLOCK_SECONDS = 4
MAX_GROWTH = 4 << 30  # of its memory, while it shows no progress
_SAMPLE_SECONDS = 1
_ECHO_SECONDS = 2  # for so long after a look, the check may still be answering it
_LAST_SECONDS = 3  # past the time limit, for taking the stacks
_FLOOD_BYTES = 48_000_000  # The output's own limit would end it with no look at the stacks.
# They may be silent for minutes, and the project's code is not running.
_BUILD_TOOLS = re.compile(r"cc1|cc1plus|lto1.*|ld(?:\..*)?|rustc|clippy-driver|clang.*|javac|compile|link|tsgo|swift.*")


class StallWatch:
    """Progress is output, a new process, or a write to any file or pipe."""

    def __init__(self, patience: float) -> None:
        """After `patience` seconds with none, the check is ended. With 0, only the limits end it."""
        self.stopped = ""  # why it has ended the check
        self.is_sure = False  # The check could not have gone on.
        self.is_interrupted = False  # Set it to end the check after a last look.
        self.processes: dict[int, Activity] = {}
        self._patience = patience or math.inf
        self._root = 0
        self._began = self._moved = self._sampled = self._limit = 0.0
        self._looked_at = -math.inf
        self._at_rest: dict[int, Activity] = {}  # as they were when it last made progress
        self._size = 0

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._moved

    @property
    def has_started(self) -> bool:
        return bool(self._root)

    @property
    def was_just_looked_at(self) -> bool:
        return time.monotonic() - self._looked_at < _ECHO_SECONDS

    def run(self, launch: Callable[[Job], Finished], job: Job) -> Finished:
        def start(pid: int) -> None:
            self._root = pid

        def watch(data: bytes) -> None:
            job.watch(data)
            self._size += len(data)
            if data:
                self._moved, self._at_rest = time.monotonic(), {}
            if not self.stopped:
                self._judge()

        self.stopped, self._size, self._limit = "", 0, job.timeout
        self._began = self._moved = self._sampled = time.monotonic()
        finished = launch(
            job._replace(
                timeout=job.timeout + _LAST_SECONDS,
                started=start,
                watch=watch,
                cancelled=lambda: self.is_done() or job.cancelled(),
            )
        )
        return finished._replace(stopped=self.stopped or finished.stopped)

    def is_done(self) -> bool:
        return bool(self.stopped)

    def has_moved(self) -> bool:
        """For other signs of progress. It is asked once a second while there is no output."""
        return False

    def may_be_hung(self) -> bool:
        """Asked when its patience is at an end. False gives the check as much time again."""
        return not any(_BUILD_TOOLS.fullmatch(process.name) for process in self.processes.values())

    def before_kill(self) -> None:
        """The last chance to look at the processes."""

    def sample(self) -> None:
        from cc.checks.activity import activities

        self._sampled = time.monotonic()
        self.processes = activities(self._root) if self._root else {}

    def _judge(self) -> None:
        now = time.monotonic()
        if self.is_interrupted:
            self._stop("it was interrupted")
        elif now - self._began > self._limit:
            self._stop(f"the time limit of {self._limit:g} s was reached")
        elif self._size > _FLOOD_BYTES:
            self._stop(f"it had printed {_FLOOD_BYTES:,} bytes")
        elif self._root and now - max(self._sampled, self._moved) > _SAMPLE_SECONDS:
            self.sample()
            if not self._at_rest:
                self._at_rest = self.processes
            if self.was_just_looked_at:
                self._overlook_writes()
            # This comes first, since `has_moved` may take a look, which forgets the writes so far.
            has_changed = self._has_changed()
            if self.has_moved() or has_changed:
                self._moved, self._at_rest = time.monotonic(), self.processes
            elif self._patience < math.inf and (reason := self._stall()):
                self._stop(reason)

    def end_look(self) -> None:
        """What a look at the stacks makes the check write is no progress."""
        self.sample()
        self._overlook_writes()
        self._looked_at = time.monotonic()

    def _overlook_writes(self) -> None:
        earlier = self._at_rest
        self._at_rest = {
            pid: earlier.get(pid, one)._replace(written=one.written) for pid, one in self.processes.items()
        }

    def _has_changed(self) -> bool:
        earlier = self._at_rest
        return any(pid not in earlier or one.has_written_since(earlier[pid]) for pid, one in self.processes.items())

    def _stall(self) -> str:
        from cc.checks.activity import is_deadlocked, memory_left

        quiet = self.quiet_seconds
        if quiet > DEADLOCK_SECONDS and self._is_still() and is_deadlocked(self.own_pids()):
            self.is_sure = True
            return "each of its threads was waiting for another"
        growth = sum(process.memory - self._at_rest[pid].memory for pid, process in self.processes.items())
        if growth > min(MAX_GROWTH, memory_left()) and self.may_be_hung():
            self.is_sure = True
            return f"it had taken {growth / 1e9:.1f} GB more memory, with no sign of progress"
        if quiet < self._patience or self._wakes_in_time():
            return ""
        if self.may_be_hung():
            return f"it had shown no progress for {self._patience:g} s"
        self._moved = time.monotonic()
        return ""

    def own_pids(self) -> list[int]:
        return list(self.processes)

    def _is_still(self) -> bool:
        return all(one.cpu_seconds - self._at_rest[pid].cpu_seconds < 0.2 for pid, one in self.processes.items())

    def _wakes_in_time(self) -> bool:
        """One long sleep is no hang, unlike a loop of short ones. A look at the stacks wakes it too."""
        from cc.checks.activity import sleep_left

        left = self._limit - (time.monotonic() - self._began)
        asleep = (pid for pid, one in self.processes.items() if one.pauses - self._at_rest[pid].pauses <= 2)
        return any((seconds := sleep_left(pid)) is not None and seconds < left for pid in asleep)

    def _stop(self, reason: str) -> None:
        self.sample()
        self.before_kill()
        self.stopped = reason
