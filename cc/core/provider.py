"""The seam between `cc` and a model."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from cc.core.messages import Event, Request


class ModelInfo(NamedTuple):
    name: str  # PROVIDER/NAME
    window: int | None = None  # in tokens; None where nobody tells
    tools: bool = True
    images: bool | None = None  # None where nobody tells
    small: bool = False  # needs a short excerpt and the plainest prompt


class Provider(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    def prepare(self) -> None:
        """Do ahead of time what the first request would wait for. Called while the input is still being written."""

    def stream(self, request: Request) -> Iterator[Event]:
        """Yield `Text` events, then one `Reply`. Raise `ModelError` for a reply that is cut, refused or missing.

        Several threads may stream at once.
        """
