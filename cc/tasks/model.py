"""The provider as the tasks use it: every turn is checked and counted."""

import threading
from collections.abc import Iterator
from typing import Any

from cc.base.settings.schema import Settings
from cc.context.tokens import estimate_tokens
from cc.core.errors import ModelError
from cc.core.messages import Event, Reply, Request, Usage
from cc.core.provider import Provider
from cc.core.user import User
from cc.tasks.window import request_tokens


class Model:
    def __init__(self, provider: Provider, settings: Settings, user: User, command: str) -> None:
        self.provider = provider
        self.usage = Usage()
        self._settings = settings
        self._user = user
        self._command = command
        self._lock = threading.Lock()

    def stream(self, request: Request) -> Iterator[Event]:
        """Like `Provider.stream`, but the reply is never empty and always has its usage."""
        for event in self.provider.stream(request):
            if isinstance(event, Reply):
                usage = event.usage or Usage(
                    request_tokens(request), estimate_tokens(event.message.text), estimated=True
                )
                with self._lock:
                    self.usage = self.usage.plus(usage)
                if not event.message.text.strip() and not event.message.calls:
                    raise ModelError(
                        f"{self.provider.info.name} gave an empty answer. Try again, or try another model."
                    )
                event = Reply(event.message, usage)
            yield event

    def cost_limit(self) -> str:
        """The limit on cost, in words, if it has been reached."""
        return ""

    def summary(self) -> str:
        """Tokens and cost in one line."""
        return f"{self.usage.input_tokens:,} tokens in, {self.usage.output_tokens:,} out"

    def report(self) -> dict[str, Any]:
        """The fields that every `--json` output has about the model."""
        return {"model": self.provider.info.name, "usage": self.usage._asdict()}

    def close(self) -> None:
        """The run is over."""
