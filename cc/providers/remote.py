"""A model behind HTTP, in any wire format: sends a turn, retries what may pass, and accepts only a whole reply."""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING

from cc.base.settings.schema import Settings
from cc.core.errors import ModelError, Stopped
from cc.core.messages import Event, Message, Opaque, Reply, Request, Text, Usage
from cc.core.provider import ModelInfo
from cc.core.user import User
from cc.providers import clouds
from cc.providers.addresses import shown
from cc.providers.endpoint import Endpoint
from cc.providers.habits import omits_opening_tag, remember_omitted_tag
from cc.providers.http.framing import Document, read_documents
from cc.providers.provider_errors import (
    BotchedCall,
    OutOfTime,
    Refused,
    RetryableError,
    ServerError,
    StaleReasoning,
    explain,
)
from cc.providers.quirks import QUIRKS, body_for, quirk_behind
from cc.providers.reply import ReplyText
from cc.providers.reply.characters import whole_characters
from cc.providers.reply.thinking import has_closing_tag
from cc.providers.wire import Reader, open_wire

if TYPE_CHECKING:
    from cc.providers.http.client import Http

LOOKUP_SILENCE_SECONDS = 5
LOOKUP_SECONDS = 30
MAX_WAIT_SECONDS = 60

_BAD_ENDINGS = {
    "length": "the answer was cut off at the model's length limit{detail}. Raise max_output_tokens, or ask for less.",
    "window": "the answer was cut off: the model's context window is full{detail}. Lower --budget.",
    "refusal": "{name} refused to answer{detail}.",
    "filter": "the content filter of {name} stopped the answer{detail}.",
    "other": "{name} stopped before finishing its answer{detail}. Try again.",
}


class RemoteProvider:
    def __init__(self, endpoint: Endpoint, settings: Settings, user: User) -> None:
        self.endpoint = endpoint
        self._settings = settings
        self._user = user
        self._wire = open_wire(endpoint, settings)
        self._lock = threading.Lock()
        self._http: Http | None = None
        self._quirks = frozenset(endpoint.preset.quirks)
        self._omits_opening_tag = omits_opening_tag(endpoint)
        self.stale: list[Opaque] = []  # reasoning that the server has refused

    @cached_property
    def key(self) -> str | None:
        return self.endpoint.read_key()

    @cached_property
    def info(self) -> ModelInfo:
        with self._reading():
            return self._wire.describe(self._fetch)

    def models(self) -> list[ModelInfo]:
        with self._reading():
            return self._wire.models(self._fetch)

    def prepare(self) -> None:
        self._client().connect()
        _ = self.info

    def close(self) -> None:
        if self._http:
            self._http.close()

    def stream(self, request: Request) -> Iterator[Event]:
        deadline = request.deadline or time.monotonic() + self._settings.timeout
        failures = 0
        billed: list[Usage] = []  # by every attempt
        while True:
            began, quirks = False, self._quirks
            try:
                for event in self._attempt(self._acceptable(request), quirks, deadline, billed):
                    began = began or (isinstance(event, Text) and bool(event.text))
                    yield event
                return
            except OutOfTime:
                limit = f"the time limit of {self._settings.timeout:g} s was reached; raise it with --timeout"
                raise Stopped(limit) from None
            except StaleReasoning:
                signed = [turn.opaque for turn in self._acceptable(request).messages if turn.opaque]
                if began or not signed:
                    raise
                self.stale += signed
                self._user.note("the model's earlier reasoning no longer fits the conversation, so it is left out")
            except Refused as failure:
                if not began and self._learn(failure.complaint, request, quirks):
                    continue
                if not isinstance(failure, RetryableError):
                    raise
                failures += 1
                # What comes before a call is no part of the answer, so it may be said again.
                if (began and not isinstance(failure, BotchedCall)) or failures > self._settings.retries:
                    failure.usage = _total(billed)
                    raise
                yield Text("\n" * began)
                self._wait(failure, failures, deadline)

    def _acceptable(self, request: Request) -> Request:
        """The request without the reasoning that this server has refused."""
        messages = tuple(replace(turn, opaque=None) if turn.opaque in self.stale else turn for turn in request.messages)
        return replace(request, messages=messages)

    def _learn(self, complaint: str, request: Request, known: frozenset[str]) -> bool:
        """Whether the server objects to something that later requests can do without."""
        name = quirk_behind(complaint, request, known, self._body) if complaint else None
        if name and name not in self._quirks:
            self._quirks |= {name}
            if note := QUIRKS[name].note:
                self._user.note(f"{self.endpoint.name} {note}")
        return name is not None

    def _body(self, request: Request) -> Document:
        return self._wire.body(request, self.info)

    def _wait(self, failure: RetryableError, failures: int, deadline: float) -> None:
        import random

        # The random part keeps many runs from coming back at once.
        backoff = min(8.0, 0.5 * 2 ** min(failures - 1, 4)) * random.uniform(0.75, 1)
        seconds = backoff if failure.wait is None else failure.wait
        if seconds > min(MAX_WAIT_SECONDS, deadline - time.monotonic()):
            raise ModelError(f"{failure.cause}. Try again in {max(1, seconds):,.0f} s.")
        # The server's own words may quote a secret, and only an error is redacted on its way out.
        what = failure.cause.partition(": ")[0]
        self._user.note(f"{what}; retrying in {seconds:.1f} s ({failures} of {self._settings.retries})")
        time.sleep(seconds)

    def _attempt(
        self, request: Request, quirks: frozenset[str], deadline: float, billed: list[Usage]
    ) -> Iterator[Event]:
        body = body_for(request, quirks, self._body)
        # A reply to a question about the tag says nothing about the model. To hold an unstreamed one costs no time.
        is_telling = not any(has_closing_tag(turn.text) for turn in request.messages if turn.role != "assistant")
        holds = self._omits_opening_tag or (is_telling and not self._settings.stream)
        reader, text = self._wire.reader(), ReplyText(request, holds=holds)
        with self._reading(request):
            yield from _texts(self._read_all(body, reader, deadline, billed), text)
            if is_telling and not self._omits_opening_tag and text.had_unopened_thinking():
                self._omits_opening_tag = True
                remember_omitted_tag(self.endpoint)
            for remark in reader.commentary:
                self._user.show(remark)
            billed += filter(None, [reader.usage])
            self._check_ending(reader, _total(billed))
            rest, message = self._turn(reader, text)
        if rest:
            yield Text(rest)
        yield Reply(message, _total(billed))

    def _read_all(self, body: Document, reader: Reader, deadline: float, billed: list[Usage]) -> Iterator[str]:
        yield from self._read(body, reader, deadline)
        while more := reader.continuation:
            billed += filter(None, [reader.usage])
            reader.continuation, reader.usage = {}, None
            yield from self._read(body | more, reader, deadline)

    def _read(self, body: Document, reader: Reader, deadline: float) -> Iterator[str]:
        silence = min(self._settings.idle_timeout, self._settings.timeout)
        try:
            with self._client().open(self._wire.url(), body, silence, deadline) as chunks:
                for document in self._wire.documents(chunks):
                    yield reader.read(document)
                    if reader.exhausted:
                        break
        except ModelError:
            # A connection that fails after the ending has cost only the token counts.
            if not reader.ending:
                raise

    def _check_ending(self, reader: Reader, usage: Usage | None) -> None:
        name = self.endpoint.name
        detail = f": {' '.join(reader.detail.split()).rstrip('.')}" if reader.detail else ""
        if not reader.ending:
            raise RetryableError(f"the reply from {name} was cut off before its end", "Try again.")
        if reader.ending == "botched":
            raise BotchedCall(f"{name} wrote a tool call or JSON that is not valid{detail}")
        if reader.ending not in ("whole", "calls"):
            raise ModelError(_BAD_ENDINGS[reader.ending].format(name=name, detail=detail), usage=usage)

    def _turn(self, reader: Reader, text: ReplyText) -> tuple[str, Message]:
        """The text that is yet to be shown, and the whole turn."""
        made = reader.calls()
        rest, message = text.finish(has_calls=bool(made))
        if reader.ending == "calls" and not (made or message.calls):
            raise BotchedCall(f"{self.endpoint.name} announced a tool call, and sent none")
        # Nine letters and digits are the one form of id that every provider takes.
        calls = tuple(
            call._replace(id=call.id or os.urandom(5).hex()[:9], arguments=whole_characters(call.arguments))
            for call in made or message.calls
        )
        if not all(isinstance(field, str) for call in calls for field in call):
            raise ValueError("a tool call's id or name is not text")
        # The blocks would replay a call that was written as text, and its result would answer nothing.
        blocks = [] if message.calls else json.loads(whole_characters(json.dumps(reader.blocks(), ensure_ascii=False)))
        return rest, replace(message, calls=calls, opaque=Opaque(self.endpoint.name, tuple(blocks)) if blocks else None)

    def _fetch(self, url: str, body: object) -> Document:
        seconds = min(LOOKUP_SECONDS, self._settings.timeout)
        limits = min(LOOKUP_SILENCE_SECONDS, seconds), time.monotonic() + seconds
        with self._reading(), self._client().open(url, body, *limits) as chunks:
            return next(filter(None, list(read_documents(chunks))), {})

    @contextmanager
    def _reading(self, request: Request | None = None) -> Iterator[None]:
        """Explains the errors that a server reports, and replies that are not of the shape that the format promises."""
        try:
            yield
        except ServerError as failure:
            raise explain(failure, self.endpoint, request) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            address = shown(self.endpoint.base_url)
            raise ModelError(
                f"cannot read the reply from {address} ({error}). Try again, and check the API's address."
            ) from error

    def _client(self) -> "Http":
        from cc.providers.http.client import Http

        with self._lock:
            if not self._http:
                if self.endpoint.needs_key and not self.key:
                    raise ModelError(f"{self.endpoint.name} needs a key. Set {self.endpoint.key_source}.")
                headers = {**self._wire.headers(self.key), **self.endpoint.headers}
                authorize = self._authorize if self._wire.account else None
                self._http = Http(self.endpoint.base_url, headers, self.key, authorize)
            return self._http

    def _authorize(self, url: str, body: bytes) -> dict[str, str]:
        assert self._wire.account
        with self._lock, clouds.explained(str(self.endpoint.preset.cloud)):
            return self._wire.account.authorize(url, body)

    def check_credentials(self) -> None:
        """For a cloud, which lists no models that could be asked for."""
        if self._wire.account:
            self._authorize(self._wire.url(), b"")


def _texts(pieces: Iterator[str], text: ReplyText) -> Iterator[Text]:
    """What was held back comes last, also if the pieces end in an error."""
    try:
        yield from map(Text, map(text.feed, pieces))
    except (Exception, KeyboardInterrupt):
        yield from map(Text, filter(None, [text.release()]))
        raise
    yield from map(Text, filter(None, [text.release()]))


def _total(billed: list[Usage]) -> Usage | None:
    total = reduce(Usage.plus, billed, Usage())
    return total if any(total) else None
