"""Progress as a bar on a terminal, and as a few lines anywhere else."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]
_SECONDS_BETWEEN_LINES = 5


def in_lines(label: str, total: int | None, note: Callable[[str], None]) -> Advance:
    done, told = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, told
        done += amount
        if time.monotonic() - told >= _SECONDS_BETWEEN_LINES:
            told = time.monotonic()
            note(f"{label}: {done / total:.0%}" if total else f"{label}: {done:,}")

    return advance


@contextmanager
def as_bar(label: str, total: int | None) -> Iterator[tuple[Advance, Callable[[str], None]]]:
    """Yields a way to advance the bar, and a way to print a line above it."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
    from rich.text import Text

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield (lambda amount: bar.advance(task, amount)), (lambda line: bar.console.print(Text.from_ansi(line)))
