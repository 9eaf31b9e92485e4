"""Finds the failures in a tool's whole output, without any of cc's readers, and looks for them in what cc printed."""

import re
from collections.abc import Container
from itertools import pairwise
from os.path import basename
from typing import NamedTuple

_MESSAGE_CHARS = 60
_PLACE = r"([\w.-]+\.\w+)(?::|\(|\", line )(\d+)"


class OutputForm(NamedTuple):
    start: str  # The text of a failure begins here. The group, if there is one, is the test's name.
    message: str = ""  # In that text, its groups are what must be told.
    end: str = r"\Z"


_COMPILER = OutputForm(r"^(?=\S+:\d+:(?:\d+:)? error: )", r"error: (.*?)(?: +\[.*])?$", "$")
_SHORT = OutputForm(r"^(?=(?:vet: )?\S+\.(?:py|go):\d+:\d+: )", r"\d: (.*)", "$")
FORMS = {
    "pytest": OutputForm(
        r"^_+ (?:ERROR \w+ (?:\w+ of )?)?(?:\w+\.(?!py))?([^_ ].*) _+$", r"^E +(.*)\n(?![\s\S]*^[^E].*\nE )", "^=+ "
    ),
    "mocha": OutputForm(
        r"^  \d+\) (?:.*\n {4,}(?!\d+\) |✔))*?(.*):$", r"^ +(?:Uncaught )?\w*Error\b[^:]*: (.*)", "^---"
    ),
    "jest": OutputForm(
        r"^  ● (?:Test suite failed.*|(?:.* › )?(.*))", r"\A.*\n\n +(.*)(?:\s+Expected.*?: (.*)\s+Received.*?: (.*))?"
    ),
    "vitest": OutputForm(r"^ FAIL  (?:.* > (.*)|.*)", r"^\w*Error: (.*)"),
    "go test": OutputForm(r"^ *--- FAIL: (\S+).*\n(?! +--- )", r"(?:\.go:\d+|^panic): (.*)", r"^FAIL\b"),
    "cargo test": OutputForm(r"^---- (.*) stdout ----", r"panicked at (?:'(.*?)'?,|.*:\n(.*))", "^failures:"),
    "ctest": OutputForm(r"^\s+\d+ - (\S+) \(", end="$"),
    "ruff": OutputForm(r"^(?=[A-Z]+\d+ .*\n *--> )", r"\A\S+ (?:\[\*] )?(.*)", r"^ *\|"),
    "flake8": _SHORT,
    "mypy": _COMPILER,
    "eslint": OutputForm(r"^(?= +\d+:\d+ +error )", r"error +(.*?)(?:  |$)", "$"),
    "tsc": OutputForm(r"^(?=\S+\(\d+,\d+\): error )", r"TS\d+: (.*)", "$"),
    "go build": _SHORT,
    "rustc": OutputForm(r"^(?=error.*\n *--> )", r": (.*)", r"^ *\|"),
    "gcc": _COMPILER,
}


class TrueFailure(NamedTuple):
    words: tuple[str, ...]
    places: frozenset[tuple[str, str]]  # Any one of these will do.


def failures_in(output: str, tool: str, files: Container[str]) -> set[TrueFailure]:
    """`files` are the names of the project's files."""
    form, found = FORMS[tool], set()
    for start, following in pairwise([*re.finditer(form.start, output, re.MULTILINE), None]):
        text = output[start.start() : following.start() if following else None]
        end = re.compile(form.end, re.MULTILINE).search(text, max(1, len(start[0])))
        text = text[: end.start() if end else None]
        message = re.search(form.message, text, re.MULTILINE)
        words = filter(None, (*start.groups(), *(message.groups() if message else ())))
        places = {place for place in re.findall(_PLACE, text) if place[0] in files}
        if tool == "eslint":
            places = {(basename(re.findall(r"(?m)^/.*", output[: start.start()])[-1]), text.split(":")[0].strip())}
        found.add(TrueFailure(tuple(_collapsed(word)[:_MESSAGE_CHARS].strip() for word in words), frozenset(places)))
    return found


def is_told(failure: TrueFailure, shown: str) -> bool:
    places = set(re.findall(_PLACE, shown))
    for file, rows in re.findall(r"(?m)^/\S*?([^/\n]+)\n((?:[ \[].*\n)+)", shown):  # as ESLint prints them
        places.update((file, line) for line in re.findall(r"(?m)^ +(\d+):", rows))
    has_place = not failure.places or bool(failure.places & places)
    return has_place and all(word in _collapsed(shown) for word in failure.words)


def _collapsed(text: str) -> str:
    return " ".join(text.split())
