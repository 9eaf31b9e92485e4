"""What the layers below the command line may say to the user, and ask. All text is shown as inert data."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol


class User(Protocol):
    @property
    def assume_yes(self) -> bool:
        """Whether `--yes` was given."""

    @property
    def reachable(self) -> bool:
        """Whether there is a terminal to ask on."""

    def note(self, text: str) -> None:
        """One line of progress, or of what was left out."""

    def detail(self, text: str) -> None:
        """A note that only `--verbose` shows."""

    def warn(self, text: str) -> None:
        """One line about something that went wrong but does not end the run."""

    def error(self, text: str) -> None:
        """One line that `--quiet` does not hide."""

    def show(self, text: str) -> None:
        """Several lines that are not the result, such as an explanation."""

    def confirm(self, question: str, *, detail: str = "", in_person: bool = False) -> bool:
        """Show `detail`, then ask. `--yes` answers unless `in_person`. With no terminal the answer is no."""

    def prompt(self, question: str, *, detail: str = "") -> str:
        """Show `detail`, then read one typed line. Only where the user is `reachable`; `--yes` does not answer."""

    def edit(self, data: bytes, suffix: str) -> bytes | None:
        """What the user's editor makes of it, or None if that fails. Only where the user is `reachable`."""

    def progress(self, label: str, total: int | None = None) -> AbstractContextManager[Callable[[int], None]]:
        """A progress bar. Call what it yields with each amount of work done."""

    def watching(self, label: str, redact: Callable[[str], str]) -> AbstractContextManager[Callable[[bytes], object]]:
        """Shows that a command is alive. Give what it yields the output as it comes, and now and then nothing."""
