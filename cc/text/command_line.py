"""A shell command line: made from words, and with its secrets hidden however they are quoted."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile

from cc.text.secrets.finder import environment_secrets
from cc.text.secrets.redactor import Redactor

_PIECE = r"""'(?P<single>[^']*+)'|"(?P<double>(?:\\.|[^"\\])*+)"|\\(?P<escaped>.)|(?P<bare>[^\s'"\\]++)"""
_MAX_DEPTH = 5  # of shells within shells


def join_command(words: Sequence[str]) -> str:
    """One word is a whole command line already."""
    if len(words) == 1:
        return words[0]
    # The name in `NAME=a b` stays outside the quotes, or the shell would take the word for the command.
    assignments = [word.partition("=") for word in takewhile(re.compile(r"[A-Za-z_]\w*=").match, words)]
    quoted = [f"{name}={shlex.quote(value)}" for name, _, value in assignments]
    return " ".join((*quoted, *map(shlex.quote, words[len(assignments) :])))


def redact_command(line: str, redactor: Redactor) -> str:
    if not redactor.enabled:
        return line
    pieces: list[str] = []
    at = 0
    for start, end, kind, secret in sorted(learn_command(line, redactor), key=lambda found: (found[0], -found[1])):
        if start >= at:
            pieces += line[at:start], redactor.placeholder(secret, kind)
        at = max(at, end)
    return "".join(pieces) + line[at:]


def learn_command(line: str, redactor: Redactor) -> list[tuple[int, int, str, str]]:
    """The command may print its secrets, so they are known from now on, like those of the environment.

    Returns the start, the end, the kind and the value of each.
    """
    found = list(_secrets(line, range(len(line)), redactor, _MAX_DEPTH))
    for *_, secret in found:
        for value in environment_secrets({"PASSWORD": secret}):
            redactor.add_known(value)
    return found


def _secrets(text: str, places: Sequence[int], redactor: Redactor, depth: int) -> Iterator[tuple[int, int, str, str]]:
    """Those that the text shows as it is, and those that each of its words shows once its quotes are off."""
    words = _words(text)
    passed_on = {at for word in words for at in word}
    for view in dict.fromkeys((text, re.sub(r"\S+", _without_inner_quotes, text))):
        for start, end, kind in redactor.find(view):
            secret = "".join(text[at] for at in range(start, end) if at in passed_on or text[at].isspace())
            yield places[start], places[end - 1] + 1, kind, secret or text[start:end]
    for word in words:
        value = "".join(text[at] for at in word)
        if depth and value != text and re.search(r"[=:\s]", value):
            yield from _secrets(value, [places[at] for at in word], redactor, depth - 1)


def _without_inner_quotes(word: re.Match[str]) -> str:
    """A password may hold a quote, at which it would seem to end. The word keeps its length."""
    head, quote, rest = word[0].partition(word[0][-1])
    if quote not in "'\"" or not rest:
        return word[0]
    return head + quote + re.sub(r"""['"\\]""", "_", rest[:-1]) + quote


def _words(text: str) -> list[list[int]]:
    """For each word, where the characters stand that the shell would pass on."""
    words: list[list[int]] = []
    end = -1
    for piece in re.finditer(_PIECE, text, re.DOTALL):
        if piece.start() != end:
            words.append([])
        span, end = piece.span(piece.lastindex or 0), piece.end()
        escapes = re.compile(r'\\["\\$`]').finditer(text, *span) if piece["double"] else ()
        backslashes = {escape.start() for escape in escapes}
        words[-1] += (at for at in range(*span) if at not in backslashes)
    return words
