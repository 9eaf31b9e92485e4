"""Writes down which test is running, and on SIGURG the stack of each thread and task. See `cc/debug/stalls.py`."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys

from cc_tests import watchers  # type: ignore[import-not-found]
from cc_values import describe_frames, write  # type: ignore[import-not-found]

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

FOLDER = os.environ["CC_STACKS"]
process_id = os.getpid  # Taken now, since tests replace it.


class RunningTest:
    def start_test(self, title: str, function: str) -> None:
        write(f"{FOLDER}/{process_id()}.test", title, os.O_TRUNC)

    def fail(self, error: BaseException, traceback: Any) -> None:
        pass

    def end_test(self) -> None:
        self.start_test("", "")


def outwards(frame: FrameType | None) -> Iterator[tuple[FrameType, int]]:
    while frame:
        yield frame, frame.f_lineno
        frame = frame.f_back


def awaited(task: Any) -> list[tuple[FrameType, int]]:
    frames, coroutine = [], task.get_coro()
    while frame := getattr(coroutine, "cr_frame", None):
        frames.append((frame, frame.f_lineno))
        coroutine = coroutine.cr_await
    return frames[::-1]


def stacks(interrupted: FrameType | None) -> Iterator[dict[str, Any]]:
    import threading

    names = {thread.ident: thread.name for thread in threading.enumerate()}
    asyncio = sys.modules.get("asyncio")
    if asyncio and asyncio._get_running_loop():
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            yield {"title": f"task {task.get_name()}", "frames": describe_frames(awaited(task))}
    for number, frame in {**sys._current_frames(), threading.get_ident(): interrupted}.items():
        yield {"title": f"thread {names.get(number, number)}", "frames": describe_frames(outwards(frame))}


def answer(number: int, interrupted: FrameType | None) -> None:
    try:
        import json

        write(f"{FOLDER}/{process_id()}.stacks", json.dumps(list(stacks(interrupted))) + "\n", os.O_TRUNC)
    except Exception:  # It would be raised in the test.
        return


def listen() -> None:
    """A handler runs only between two steps of Python. faulthandler also answers from within an extension."""
    faulthandler.register(signal.SIGURG, os.open(f"{FOLDER}/{process_id()}.dump", FLAGS, 0o600), chain=True)


FLAGS = os.O_WRONLY | os.O_CREAT | os.O_APPEND
WATCHERS = watchers(RunningTest())
signal.signal(signal.SIGURG, answer)
listen()
os.register_at_fork(after_in_child=listen)
