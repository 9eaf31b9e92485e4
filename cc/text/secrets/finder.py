"""Finds the secrets in a text. No span crosses a line, so redaction keeps line numbers."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from cc.text.secrets import escapes as escapes
from cc.text.secrets import patterns as patterns
from cc.text.secrets.assignments import assigned_secrets, is_secret_name
from cc.text.secrets.commands import argument_secrets, programs
from cc.text.secrets.forms import NAME_HINTS, SQL_HINTS, TARGETS
from cc.text.secrets.patterns import Span
from cc.text.secrets.structures import kubernetes_secrets
from cc.text.secrets.switches import is_setting
from cc.text.secrets.tables import column_secrets
from cc.text.secrets.values import is_path, is_stand_in, looks_secret

_DEFAULT_PASSWORDS = ("password", "postgres")
_VALUE_MARKS = frozenset("=:\"'`>|?,;\t0123456789")
_MARKED_UP_HEADING = r"""(?:word|wd|phrase|secret|token|key)(?:["']\s*+[,\]]|\s*+</(?:t[hd]|b|strong)>)"""
_MAX_ESCAPE_LAYERS = 12  # Each doubles the length of a quote, so no real text has as many.
_LETTERS_ONLY = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))
_CONTEXT_WORDS = (b"pass(?:word|wd|phrase)?", b"pwd", b"secret", b"token", b"key", b"credential")
# After such a word: the end of a Secret's kind, or of a name whose value is below, alone or in a tuple.
_CONTEXT = (
    rb"""(?:(?:_\w{1,30}+)?(?:: \w{1,20}+ =)?[^\w\n]{0,40}+(?:\n|(?<=[#/] )\w)|</|[^\n]{0,80}\\\n"""
    rb"""|[\w ,.$)\]]{0,200}+(?::[^=\n]{0,60}+)?=[^\n]{0,200}[(\[,]\r?\n)"""
)


def find_secrets(text: str, layers: int = _MAX_ESCAPE_LAYERS) -> Iterator[Span]:
    """The most telling kinds come first. Spans may overlap."""
    # Unlike lower(), this keeps every offset.
    data = text.encode("ascii", "replace").lower()
    lowered = data.decode()
    # The distinct words are far shorter than the text, and rule out most hints.
    words = set(data.translate(_LETTERS_ONLY).decode().split())
    vocabulary = " ".join(words)

    def possible(hints: Iterable[str]) -> list[str]:
        return [hint for hint in hints if _longest_word(hint) in vocabulary]

    yield from block_secrets(text)
    for rule in patterns.TOKENS:
        yield from _spans(rule, text, _hinted_lines(possible(rule.hints), text))
    for rule in patterns.PLACES:
        for span in _spans(rule, text, _hinted_lines(possible(rule.hints), lowered)):
            value = text[span.start : span.end]
            if looks_secret(value) if rule.is_guess else not is_stand_in(value):
                yield span
    for program in programs():
        if _longest_word(program) in words:
            yield from argument_secrets(text, lowered, program)
    names = possible(NAME_HINTS)
    named = _hinted_lines(names, lowered, _value_may_follow)
    for start, end in named:
        yield from _line_secrets(text, start, end)
    yield from column_secrets(text, named)
    yield from _marked_up_secrets(text, lowered) if names else ()
    yield from _sql_secrets(text, lowered, possible(SQL_HINTS) if names else [])
    if layers and (lines := _hinted_lines(escapes.HINTS, lowered)):
        inner = escapes.Unescaped(text, lines)
        if not inner.is_changed:
            return
        for start, end, kind in find_secrets(inner.text, layers - 1):
            yield Span(inner.origin(start), inner.origin(end), kind)


def block_secrets(text: str) -> Iterator[Span]:
    """Those that may stand any number of lines from what gives them away."""
    if patterns.KEY_BLOCK_HINT in text:
        yield from _key_blocks(text)
    yield from kubernetes_secrets(text)


def needs_context(data: bytes) -> bool:
    """Whether a line of this text may hold a secret that only another line gives away."""
    lowered = data.lower()
    return b"private key" in lowered or any(re.search(word + _CONTEXT, lowered) for word in _CONTEXT_WORDS)


def environment_secrets(environment: Mapping[str, str]) -> list[str]:
    """The values of secret-looking variables, line by line, and the passwords in any variable's URL.

    Short values, paths and everybody's default passwords would match innocent text.
    """
    found: list[str] = []
    for name, value in environment.items():
        if is_secret_name(name) and not is_setting(name, value):
            found += map(str.strip, value.split("\n"))
        if "@" in value:
            found.append(value.partition("://")[2].partition("/")[0].rpartition("@")[0].partition(":")[2])
    return [
        value
        for value in found
        if len(value) >= 8 and value not in _DEFAULT_PASSWORDS and not value.startswith("-----") and not is_path(value)
    ]


def _line_secrets(text: str, start: int, end: int) -> Iterator[Span]:
    settled: set[int] = set()
    if text.find("=", start, end) > 0 and text.find(",", start, end) > 0:
        for targets in re.compile(TARGETS).finditer(text, start, end):
            from cc.text.secrets.tuples import paired

            pairing = paired(targets)
            settled |= pairing.settled
            yield from pairing.secrets
    yield from assigned_secrets(text, start, end, settled)


def _marked_up_secrets(text: str, lowered: str) -> Iterator[Span]:
    if re.search(_MARKED_UP_HEADING, lowered):
        from cc.text.secrets.rows import marked_up_secrets

        yield from marked_up_secrets(text)


def _sql_secrets(text: str, lowered: str, hints: list[str]) -> Iterator[Span]:
    if any(hint in lowered for hint in hints) and re.search(r"\)[^()]{0,400}?(?:value|from stdin)|table ", lowered):
        from cc.text.secrets.sql import SqlReader

        yield from SqlReader(text).secrets()


@cache
def _longest_word(hint: str) -> str:
    return max(hint.lower().encode().translate(_LETTERS_ONLY).decode().split(" "), key=len)


def _spans(rule: patterns.Rule, text: str, lines: list[tuple[int, int]]) -> Iterator[Span]:
    if lines:
        pattern = re.compile(rule.pattern, re.ASCII)
        for start, end in lines:
            for match in pattern.finditer(text, start, end):
                yield Span(*match.span(match.lastindex or 0), rule.kind)


def _hinted_lines(
    hints: Iterable[str], text: str, accept: Callable[[str], bool] | None = None
) -> list[tuple[int, int]]:
    """Where the lines that hold one of the hints start and end. `accept` judges what follows a hint."""
    lines = set()
    for hint in hints:
        found = text.find(hint)
        while found >= 0:
            end = found + len(hint)
            if not accept or accept(text[end : end + 100]):
                end = text.find("\n", found)
                end = len(text) if end < 0 else end
                lines.add((text.rfind("\n", 0, found) + 1, end))
            found = text.find(hint, end)
    return sorted(lines)


def _value_may_follow(after: str) -> bool:
    """Spares "passed", "KeyError", "_path" and plain prose the pattern, which is slow to compile and to run."""
    if after.startswith(("ed", "ing", "iz", "error", "board", "h")):
        return False
    line, _, below = after.partition("\n")
    if len(line.strip()) < 5:  # the value may be below
        return bool(below) or bool(line)
    if "  " in line[:10]:  # the heading of a column
        return True
    return not _VALUE_MARKS.isdisjoint(line) or any(len(word) >= 6 for word in line.split()[:3])


def _key_blocks(text: str) -> Iterator[Span]:
    """The body of each private key, also where the text holds only its beginning or only its end."""
    marks = list(re.finditer(f"({patterns.KEY_BLOCK_BEGIN})|{patterns.KEY_BLOCK_END}", text))
    for index, mark in enumerate(marks):
        before = marks[index - 1] if index else None
        after = marks[index + 1] if index + 1 < len(marks) else None
        if mark[1]:
            end = after.start() if after else len(text)
            closed = after is not None and not after[1] and end - mark.end() <= patterns.KEY_BLOCK_USUAL_CHARS
            lines = _key_lines(text, mark.end(), end)
            yield from filter(None, lines) if closed else _while_key(lines)
        elif before is None or not before[1]:
            yield from _while_key([*_key_lines(text, before.end() if before else 0, mark.start())][::-1])


def _key_lines(text: str, start: int, end: int) -> Iterator[Span | None]:
    """For each line, the base64 that ends it, after whatever prefix a log or a diff has added."""
    span = None
    for line in re.compile(r"[^\n]*\n|[^\n]+").finditer(text, start, end):
        runs = list(re.compile(r"[A-Za-z0-9+/=]+(?:\\+[rn][A-Za-z0-9+/=]*)*").finditer(text, *line.span()))
        long = [run for run in runs if len(run[0]) >= 20]
        padded = runs and runs[-1][0].endswith("=") and len(runs[-1][0]) >= 4
        alone = len(runs) == 1 and len(runs[0][0]) % 4 == 0 and span is not None
        span = None
        if long or padded or alone:
            span = Span((long or runs[-1:])[0].start(), runs[-1].end(), "private-key")
        yield span


def _while_key(lines: Iterable[Span | None]) -> Iterator[Span]:
    """Without the other marker nearby, the key ends where its base64 does. Headers may come first."""
    seen = False
    for index, span in enumerate(lines):
        if span:
            seen = True
            yield span
        elif seen or index > 4:
            return
