"""Reads a child's output until the child ends, and never more of it than a spool can hold."""

import io
import os
import select
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from cc.core.errors import Error
from cc.tasks.run.child import Child
from cc.tasks.run.programs import asks_for_output, builds_or_tests, prints_its_result
from cc.text.command_line import join_command
from cc.text.reading import keep_up
from cc.text.shorten import warm_up
from cc.text.spool.binary_check import check_text
from cc.text.spool.blocks import MAX_BYTES
from cc.text.spool.spool import Spool

_TICK_SECONDS = 0.1
_DRAIN_SECONDS = 0.5
_READ_BYTES = 64 << 10
_TAIL_BYTES = 8 << 20
FIRST_BYTES = MAX_BYTES // 3 - 2 * _TAIL_BYTES  # Replacing an invalid byte makes three of it.


class Ran(NamedTuple):
    words: list[str]
    folder: str
    status: int
    seconds: float
    output: Spool

    @property
    def line(self) -> str:
        return join_command(self.words)


def wait_for(child: Child, watch: Callable[[bytes], None], warn: Callable[[str], None]) -> Ran:
    """`watch` gets all that comes, and nothing ten times a second while nothing does. The caller closes the output."""

    @cache
    def prepare_report() -> None:
        """The patterns compile on first use, which costs nothing while the command is still running."""
        from cc.text.failures.record import read_record

        builds_or_tests(child.words)
        prints_its_result(child.words)
        asks_for_output(child.words)
        warm_up(brief=True)
        read_record("a.c:1:2: error: sample\n1 failed, 1 passed in 0.1s\n")

    def watch_and_prepare(data: bytes) -> None:
        with suppress(Exception):  # Neither is worth the output.
            watch(data)
            if child.poll() is None:
                prepare_report()

    def warn_if_binary(head: bytes, name: str) -> None:
        try:
            check_text(head, name)
        except Error:
            warn("the output is binary, and is shown as text. For the exact bytes, leave cc run out")

    stream = _ChildOutput(child, watch_and_prepare)
    try:
        output = Spool.read(io.BufferedReader(stream), "the output", keep_up, check=warn_if_binary, or_in_memory=True)
    finally:
        stream.drain()
        if stream.dropped_bytes:
            warn(f"the output is too long, so {stream.dropped_bytes:,} bytes before its end were dropped")
    return Ran(child.words, child.folder, child.status or 0, child.seconds, output)


class _ChildOutput(io.RawIOBase):
    def __init__(self, child: Child, watch: Callable[[bytes], None]) -> None:
        self.dropped_bytes = 0
        self._child, self._watch = child, watch
        self._chunks = self._within_limit(self._read())
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._rest or next(self._chunks, b"")
        count = min(len(data), len(buffer))
        buffer[:count], self._rest = data[:count], data[count:]
        return count

    def drain(self) -> None:
        """Let the child finish, whatever has become of its output."""
        deque(self._chunks, maxlen=0)
        self._child.poll(wait=True)

    def _read(self) -> Iterator[bytes]:
        pipe, deadline = self._child.output, float("inf")
        while True:
            is_ready = select.select((pipe,), (), (), _TICK_SECONDS)[0]
            data = os.read(pipe, _READ_BYTES) if is_ready else b""
            if is_ready and not data:
                return
            self._watch(data)
            if data:
                yield data
            if self._child.poll() is not None:
                deadline = min(deadline, time.monotonic() + _DRAIN_SECONDS)
                if (not data or time.monotonic() > deadline) and not _has_no_writer(pipe):
                    return self._child.release_output()

    def _within_limit(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size, tail = 0, bytearray()
        for data in chunks:
            size += len(data)
            if size <= FIRST_BYTES:
                yield data
                continue
            tail += data
            if len(tail) > _TAIL_BYTES:
                self.dropped_bytes += len(tail) - _TAIL_BYTES
                del tail[:-_TAIL_BYTES]
        if self.dropped_bytes:
            yield f"\n[cc dropped {self.dropped_bytes:,} bytes here]\n".encode()
        if tail:
            yield bytes(tail)


def _has_no_writer(pipe: int) -> bool:
    poller = select.poll()
    poller.register(pipe, select.POLLIN)
    return any(events & select.POLLHUP for _, events in poller.poll(0))
