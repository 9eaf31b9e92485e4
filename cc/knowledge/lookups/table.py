"""Chooses the look-ups for a failure by its messages. A look-up's code is imported only when one matches."""

import math
import re
import time
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NamedTuple

from cc.base.background import background_all
from cc.core.wording import clip
from cc.text.secrets.redactor import Redactor
from cc.workspace.project import Project

TITLE = "Looked up on this machine (the log may come from another)"
MAX_SECONDS = 2
MAX_FACTS = 8
SEARCHED_CHARS = 6000
_MAX_LOOKUPS = 4
_FACT_CHARS = 300
_LINE_CHARS = 600

_Q = "[`'\"‘’]"
_PATH = r"([^\s:'\"`‘’]+)"
_QUOTED = rf"{_Q}([^'\"`‘’\n]+){_Q}"
_UNUSABLE = "No such file|no such file|ermission denied|cannot execute|Exec format error|Not a directory"
# A test that expects a message, or a line of source that holds one, does not report it.
_ONLY_QUOTES = (
    r"(?i)\bassert|\bexpect\(|\b(?:expected|received|actual):|^E +[-+?] |^[> ]+(?:if|with|raise|throw|print)\b"
    r"|^[> ]*\d+ \|"
)


class Lookup(NamedTuple):
    function: str  # It gets the scene, and the groups of the pattern.
    signs: str  # A line must hold one of these, which are divided by bars, before the slower pattern is tried.
    pattern: str = ""


# Only the first row that fits a line counts.
LOOKUPS = (
    Lookup("native.symbol", "undefined reference to", rf"reference to {_Q}([A-Za-z_][^'’]*)"),
    Lookup("native.symbol", "undefined symbol", r"symbol: ([A-Za-z_][\w:]*(?:\(.*\))?)"),
    Lookup("native.symbol", "referenced from", r'"_?([A-Za-z_][^"]*)", referenced from'),
    Lookup("native.header", "fatal error", rf"error: {_Q}?{_PATH}(?:: No such file|{_Q} file not found)"),
    Lookup("native.linked_library", "cannot find -l|find library -l|not found for -l", r" -l([\w.+-]+)"),
    Lookup("native.loaded_library", "cannot open shared object", rf"{_PATH}: cannot open"),
    Lookup("native.loaded_library", "Library not loaded", rf"loaded: {_PATH}"),
    Lookup("python.module", "No module named", r"named '?([\w.]*\w)"),
    Lookup("node.module", "Cannot find module|Cannot find package", _QUOTED),
    Lookup("node.module", "Can't resolve|Could not resolve|Failed to resolve", rf"resolve (?:import )?{_QUOTED}"),
    Lookup("node.script", "issing script", rf"script: {_Q}?([\w:.-]+)"),
    Lookup("python.attribute", "has no attribute", r"module '([\w.]+)' has no attribute '(\w+)'"),
    Lookup("python.imported_name", "cannot import name", r"name '(\w+)' from [a-z ]*'([\w.]+)'"),
    Lookup("node.export", "not provide an export", r"module '([^']+)' does not provide an export named '(\w+)'"),
    Lookup("node.member", "is not a function|is not a constructor", r"(\w+)\)? is not a"),
    Lookup("versions.wrong_versions", "has no attribute|unexpected keyword|has no exported member|NOT_EXPORTED"),
    Lookup(
        "versions.option",
        "option|argument|flag",
        rf"(?i)(?:unrecogni.ed|unknown|no such|invalid|bad) \w+:? {_Q}?(--?\w[\w-]*)",
    ),
    Lookup("files.carriage_return", "\\r", rf"(?:{_PATH}: (?:line )?\d+: .*|env: .*)\\r{_Q}"),
    Lookup("commands.command", "env: ", rf"\benv: {_Q}?([\w.+-]+){_Q}?: No such file"),
    Lookup("commands.command", "command not found: ", r"found: ([\w.+-]+)"),
    Lookup("commands.command", "not found", r"(?:^|(?:sh|\d|make|]): )(\w[\w.+-]*): (?:[Cc]ommand )?not found$"),
    Lookup("commands.command", "ENOENT", r"spawn(?:Sync)? ([\w.+-]+) ENOENT"),
    Lookup("commands.command", "No such file", r"make(?:\[\d+])?: ([\w.+-]+): No such file"),
    Lookup("files.path", "not found", r": (\S*/[^\s:]+): (?:command )?not found$"),
    Lookup("files.path", "[Errno", rf"\[Errno (?:2|8|13|20)] [^:]+: {_QUOTED}"),
    Lookup("files.path", "ENOENT|EACCES", rf"(?:ENOENT|EACCES): [^,]+, \w+ {_QUOTED}"),
    Lookup("files.path", "ENOENT|EACCES", rf"spawn(?:Sync)? {_PATH} E"),
    Lookup("files.path", "No rule to make", rf"target {_QUOTED}, needed"),
    Lookup("files.path", "bad interpreter", rf"(?:\S*sh: (?:line \d+: )?)?{_PATH}:(?: [^:]+:)? bad interpreter"),
    Lookup("files.path", _UNUSABLE, rf"{_QUOTED}[a-z ]*: P?p?(?:{_UNUSABLE})"),
    Lookup("files.path", _UNUSABLE, rf"(?:^|[ (]){_PATH}(?:: | \()P?p?(?:{_UNUSABLE})(?! \(publickey)"),
    Lookup("ports.in_use", "already in use|port is already allocated|EADDRINUSE", r"(?i)address|port|EADDRINUSE"),
    Lookup("ports.refused", "onnection refused|Failed to connect to|Couldn't connect to|ECONNREFUSED"),
    Lookup("resources.watchers", "limit for number of file watchers|inotify watch limit"),
    Lookup("resources.disk", "o space left on device|ENOSPC|isk quota exceeded|disk is full"),
    Lookup("resources.file_size", "ile too large|File size limit exceeded"),
    Lookup("resources.open_files", "oo many open files"),
    Lookup("resources.threads", "can't start new thread|fork: retry|fork: Resource temporarily"),
    Lookup("resources.memory", "Killed|SIGKILL|signal: killed|Error 137|code 137|status 137|MemoryError|bad_alloc"),
    Lookup("resources.memory", "ut of memory|not allocate|nable to allocate|ailed to allocate|allocation failed"),
    Lookup("resources.processor", "CPU time limit"),
    Lookup("characters.here_document", "here-document", rf"wanted {_Q}(\w+)"),
    Lookup("characters.source", "TabError|IndentationError|SyntaxError|yntax error|missing separator|parse error"),
    Lookup("characters.source", "error: stray|error: expected|start of token|invalid character|illegal character"),
    Lookup("characters.source", "JSONDecodeError|TOMLDecodeError|ScannerError|ParserError|YAMLException"),
)


def look_up(text: str, project: Project, redactor: Redactor, command: str = "") -> list[str]:
    """Redacted sentences. `text` is a short excerpt of the output, and `command` its command line, if that is known."""
    if not (wanted := list(dict.fromkeys(_matches(text)))[:_MAX_LOOKUPS]):
        return []
    from cc.knowledge.lookups.scene import Scene

    scene = Scene(project, f"{command}\n{text}", time.monotonic() + MAX_SECONDS)
    found: list[list[str]] = [[] for _ in wanted]

    def run(function: str, groups: tuple[str, ...], facts: list[str]) -> None:
        module, _, name = function.partition(".")
        # A look-up is an extra. Whatever it trips over, in a log or on a disk, the facts so far still hold.
        with suppress(Exception):
            for fact in getattr(import_module(f"{__package__}.{module}"), name)(scene, *groups):
                facts.append(fact)

    works = [partial(run, *match, facts) for match, facts in zip(wanted, found, strict=True)]
    wait(background_all(works, threads=len(works)), MAX_SECONDS)
    facts = dict.fromkeys(fact for facts in found for fact in list(facts))
    # A file's name may hold a line break. Redaction comes before the cut, which could hide half of a secret from it.
    return [clip(" ".join(redactor.redact(fact).splitlines()), _FACT_CHARS) for fact in facts][:MAX_FACTS]


def is_looked_up(text: str) -> bool:
    return any(_matches(text))


def as_screen(facts: list[str], chars: float = math.inf) -> str:
    """As many as fit."""
    text = "\n".join(("Looked up on this machine:", *(f"  {fact}" for fact in facts))) if facts else ""
    return text if len(text) <= chars else as_screen(facts[:-1], chars)


def _matches(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    rows = [(row, signs) for row in LOOKUPS if (signs := [sign for sign in row.signs.split("|") if sign in text])]
    for line in dict.fromkeys(text.split("\n") if rows else ()):
        for row, signs in rows:
            if not any(sign in line for sign in signs) or re.search(_ONLY_QUOTES, line[:_LINE_CHARS]):
                continue
            if match := re.search(row.pattern, line[:_LINE_CHARS].rstrip()):
                yield row.function, match.groups("")
                break
    # Whatever the message, it may quote such a character, as it is or in bash's octal.
    if re.search(r"[\xa0\u200b-\u2014\u201c\u201d\u2212\ufeff]|\$'[^']*\\3\d\d|[a-z][\u0400-\u04ff]", text):
        yield "characters.source", ()
