"""Replaces secrets with placeholders, and knows how to put them back."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.text.secrets.env_files import secrets_in_env_files
from cc.text.secrets.finder import environment_secrets, find_secrets
from cc.text.secrets.known import LEAST_CHARS, KnownValues, occurrences
from cc.text.secrets.patterns import Span

PLACEHOLDER = r"\[REDACTED:[a-z-]+#([0-9]{1,9})\]"
_PATTERN_SECONDS = 10  # for one of the user's patterns, and as much again for each megabyte


class Redactor:
    """One secret always gets the same placeholder. It is numbered, since even a short hash would help a guesser.

    Redacting keeps every line break, and redacting twice changes nothing.
    """

    def __init__(self, known: Iterable[str] = (), patterns: Iterable[str] = (), *, enabled: bool = True) -> None:
        """`known` holds values that are secret wherever they appear; `patterns` are the user's own."""
        self.enabled = enabled
        self._known = KnownValues()
        for value in known:
            self._known.add(value, "secret")
        self._patterns = tuple(patterns)
        self._placeholders: dict[str, str] = {}
        self._last_number = 0
        self._lock = threading.Lock()

    @property
    def has_patterns(self) -> bool:
        """Whether the user gave patterns, which may span lines."""
        return bool(self._patterns)

    def redact(self, text: str, *, also: Mapping[str, str] | None = None) -> str:
        """`also` holds values, each with its kind, that are secret in this text only."""
        if not self.enabled:
            return text
        pieces: list[str] = []
        position = 0
        for start, end, kind in self.find(text, also):
            pieces += text[position:start], self.placeholder(text[start:end], kind)
            position = end
        return "".join(pieces) + text[position:]

    def find(self, text: str, also: Mapping[str, str] | None = None) -> list[Span]:
        """The secrets in the text, in order and without overlap, even when redaction is off."""
        spans = [*self.learn(text), *self._custom_matches(text), *self._known.occurrences(text)]
        for value, kind in (also or {}).items():
            spans += occurrences(value, kind, text)
        return _merged(_outside_placeholders(spans, text))

    def learn(self, text: str) -> list[Span]:
        """Recognise secrets, and remember them: they are just as secret where nothing gives them away."""
        spans = list(find_secrets(text))
        for start, end, kind in spans:
            self.remember(text[start:end], kind)
        return spans

    def remember(self, secret: str, kind: str) -> None:
        """Unless it could be an ordinary word or number."""
        if _is_distinctive(secret):
            with self._lock:
                self._known.add(secret, kind)

    def placeholder(self, secret: str, kind: str) -> str:
        with self._lock:
            if secret not in self._placeholders:
                self._last_number += 1
                self._placeholders[secret] = f"[REDACTED:{kind}#{self._last_number}]"
            return self._placeholders[secret]

    def add_known(self, secret: str) -> None:
        # Local servers take any word as a key, and such a word would match innocent text.
        if len(secret) >= 8:
            with self._lock:
                self._known.add(secret, "secret")

    def reserve(self, text: str) -> None:
        """Never give out the numbers that an earlier run used in this text."""
        with self._lock:
            self._last_number = max([self._last_number, *map(int, re.findall(PLACEHOLDER, text))])

    def restore(self, text: str, original: str) -> str:
        """Put back the secrets that `original` holds. Any other placeholder stays, so no secret can be moved."""
        with self._lock:
            secrets = {mark: secret for secret, mark in self._placeholders.items() if secret in original}
        return re.sub(PLACEHOLDER, lambda match: secrets.get(match[0], match[0]), text)

    def _custom_matches(self, text: str) -> Iterator[Span]:
        for pattern in self._patterns:
            from cc.text.foreign_patterns import compile_foreign

            try:
                matches = compile_foreign(pattern).finditer(text, timeout=_PATTERN_SECONDS * (1 + len(text) / 1e6))
                places = [match.span() for match in matches]
            except TimeoutError:
                raise Error(f"{pattern!r} in redact_patterns takes too long. Simplify it.") from None
            for place in places:
                for line in re.compile(r"[^\r\n]+").finditer(text, *place):
                    yield Span(*line.span(), "custom")


def redactor_for(settings: Settings, cwd: Path | None = None) -> Redactor:
    """One that also knows the user's patterns and keys, and the secrets in our environment and in .env files."""
    keys = (settings.api_key, *(provider.api_key for provider in settings.providers.values()))
    redactor = Redactor(environment_secrets(os.environ), settings.redact_patterns)
    for key in filter(None, keys):
        redactor.add_known(key)
    for secret in secrets_in_env_files(cwd) if cwd else ():
        redactor.remember(secret, "secret")
    return redactor


def placeholders_in(text: str) -> set[str]:
    return {match[0] for match in re.finditer(PLACEHOLDER, text)} if "[REDACTED:" in text else set()


def _is_distinctive(value: str) -> bool:
    if len(value) < LEAST_CHARS or "[REDACTED:" in value or value.isdigit():
        return False
    return any(map(str.isdigit, value)) or bool(re.fullmatch(r"[A-Za-z+/]{40,}=*|[A-Za-z+/]+=+", value))


def _outside_placeholders(spans: list[Span], text: str) -> list[Span]:
    if "[REDACTED:" not in text:
        return spans
    taken = bytearray(len(text))
    for match in re.finditer(PLACEHOLDER, text):
        taken[match.start() : match.end()] = b"\1" * len(match[0])
    return [span for span in spans if not any(taken[span.start : span.end])]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged
