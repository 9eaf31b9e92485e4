"""Tells a pipe that was made for this command from one that a script has merely inherited."""

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum

import psutil


class PipeOrigin(Enum):
    TYPED = "a pipeline that was typed at a shell, or in which another cc writes"
    PIPELINE = "a pipeline of a script"
    INHERITED = "the stdin of the program that started us"
    GIVEN = "a file or a pipe from the program that started us, which may never close it"
    UNKNOWN = "on a system that does not show the files of other processes"


def origin_of_stdin() -> PipeOrigin:
    parent, own = os.getppid(), os.fstat(0)
    with suppress(OSError):
        # An interactive shell gives a pipeline a process group of its own, which the first command leads.
        if parent and os.getpgrp() not in (os.getpid(), os.getpgid(parent)):
            return PipeOrigin.TYPED
    if not os.path.isdir("/proc/self/fd"):
        return PipeOrigin.UNKNOWN
    if _is_open_as(own, parent, 0):
        return PipeOrigin.INHERITED
    siblings = dict(_siblings(parent))
    if not any(_is_open_as(own, pid, 1) for pid in siblings):
        return PipeOrigin.GIVEN
    is_ours = any(os.path.basename(word) == "cc-ai" for words in siblings.values() for word in words[:2])
    return PipeOrigin.TYPED if is_ours else PipeOrigin.PIPELINE


def _siblings(parent: int) -> Iterator[tuple[int, list[str]]]:
    """With their command lines."""
    for process in psutil.process_iter(["ppid"]):
        if process.info["ppid"] == parent and process.pid != os.getpid():
            with suppress(psutil.Error):
                yield process.pid, process.cmdline()


def _is_open_as(file: os.stat_result, pid: int, descriptor: int) -> bool:
    with suppress(OSError):
        return os.path.samestat(file, os.stat(f"/proc/{pid}/fd/{descriptor}"))
    return False
