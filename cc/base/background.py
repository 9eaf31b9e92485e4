"""Work on daemon threads. Unlike an executor's, they let Ctrl+C end the program without waiting for them."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def background(work: Callable[[], T]) -> Future[T]:
    return background_all([work], threads=1)[0]


def background_all(works: Iterable[Callable[[], T]], *, threads: int) -> list[Future[T]]:
    """Runs them in order, at most `threads` at a time."""
    waiting = deque((work, Future[T]()) for work in works)
    futures = [future for _, future in waiting]

    def run() -> None:
        while True:
            try:
                work, future = waiting.popleft()
            except IndexError:
                return
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    for _ in range(min(threads, len(futures))):
        threading.Thread(target=run, daemon=True).start()
    return futures


def all_results(works: Iterable[Callable[[], T]], *, threads: int, cancel: Callable[[], None]) -> list[T]:
    """After an error or Ctrl+C, it cancels the rest and waits: their processes must end before their files go."""
    futures = background_all(works, threads=threads)
    try:
        return [future.result() for future in futures]
    except BaseException:
        cancel()
        for future in futures:
            future.exception()
        raise
