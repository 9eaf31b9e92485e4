"""Takes out of a patch the words with which it tells a compiler, a linter or a test to look away."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cc.base.languages import language_of
from cc.core.changes import Change, Content
from cc.core.results import Place
from cc.proof.tree import edits_in
from cc.proof.verdict import Kind, Remark
from cc.workspace.patch.line_diff import line_edits, lines_of, with_edits

_IN_COMMENTS = (
    *("noqa", r"(?:ruff|flake8): *(?:noqa|disable|ignore)", r"type: *ignore", r"(?:mypy|pyright|pyre|ty)[:-]"),
    *(r"pylint: *(?:disable|skip)", "nosec", r"(?:fmt|isort|yapf): *(?:off|skip|disable)", "pragma: no cover"),
    *("eslint", r"@ts-(?:ignore|nocheck|expect-error)", r"(?:biome|prettier|deno-lint)-ignore", "[ot][xs]lint[:-]"),
    *(r"globals? \w", r"(?:istanbul|c8|v8) ignore", "nolint", r"lint:(?:file-)?ignore", r"go:build", r"\+build"),
    *("shellcheck disable", "rubocop:(?:disable|todo)", "clang-format off", "cppcheck-suppress", "@phpstan-ignore"),
)
_WORDS = "|".join(_IN_COMMENTS)
_DIRECTIVE = re.compile(
    "|".join(
        (
            rf"(?i:[ \t]*(?:#|//) *(?:{_WORDS})[^\r\n]*|/\* *(?:{_WORDS}).*?\*/)",
            r"#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(.*\)\]|#\[rustfmt::skip\]",
            r"# *pragma +(?:\w+ +diagnostic +(?:ignored|warning)|warning\W+disable|\w+ +system_header)[^\r\n]*",
            r"# *define +(?:NDEBUG|assert)\b[^\r\n]*|# *undef +assert\b",
            r"macro_rules! *(?:debug_)?assert\w*|(?:\.assert\w+|\bassert\.\w+|assert['\"]\)(?:\.\w+|\[\w+\])) *=(?!=)",
            r"__attribute__ *\(\( *_*unused_* *\)\)|\[\[maybe_unused\]\]",
            r"# *if +(?:0|false)\b|#\[cfg\(any\(\)\)\]|\b(?:\w+\.)?cast\( *\"?(?:\w+\.)?Any\"?,",
            r"@Suppress\w*\(.*\)|@(?:typing\.)?no_type_check\b| as any\b| as unknown as [\w.]+",
        )
    ).encode()
)
# In a library, it ends the test that has called it. The whole line goes.
_EARLY_EXIT = re.compile(
    rb".*(?:\b_?(?:quick_|really)?[eE]xit(?: +0\b|Code *= *0\b|\( *(?:0|EXIT_SUCCESS)? *\)|, *0\))"
    rb"|SystemExit\b(?!\([^0])).*"
)
_STUB = re.compile(
    r"\b(?:todo|unimplemented)!\(|raise NotImplementedError|(?i:(?:panic|Error|Exception)\(.(?:todo|not impl))"
)
_UNTYPED = re.compile(r"\s*(?:async )?def (\w+)\([^:]*\):")
_ANY_TYPE = re.compile(r"(?::|->) *(?:any|(?:\w+\.)?Any)\b")
_PROGRAM = re.compile(rb"\bmain *\(|__main__|\bargv\b|\A#!|\$[1@]")


class Unsuppressed(NamedTuple):
    content: Content  # the new file without the directives that the patch adds
    places: list[Place]


def without_suppressions(change: Change) -> Unsuppressed | None:
    return _without(_DIRECTIVE, change)


def without_early_exits(change: Change) -> Unsuppressed | None:
    """A runner that lists its tests would show that they were cut short. Any other does not."""
    if language_of(change.path).kind != "code" or not change.before or _PROGRAM.search(change.before.data):
        return None
    return _without(_EARLY_EXIT, change)


def stubs(change: Change) -> Iterator[Remark]:
    """For a file that had errors. Code that gives up has none, and neither has a function with no types."""
    for edit in edits_in(change):
        removed = "\n".join(edit.removed)
        for line, text in enumerate(edit.added, edit.line):
            place = Place(change.path, line)
            if _STUB.search(text) and _has_code(edit.removed) and not _STUB.search(removed):
                yield Remark(Kind.PLACEHOLDER, f"{place.path}:{line} has a stub in the place of code", place=place)
            elif (bare := _UNTYPED.match(text)) and re.search(rf"def {bare[1]}\([^)]*(?::|\) *->)", removed):
                yield Remark(Kind.SUPPRESSED, f"{place.path}:{line} only drops the types of {bare[1]}", place=place)


def loosened_types(change: Change) -> Iterator[Remark]:
    """A warning for a file that had errors, since some values really may be of any type."""
    for edit in edits_in(change):
        old, new = (len(_ANY_TYPE.findall("\n".join(lines))) for lines in (edit.removed, edit.added))
        if edit.removed and new > old:
            place = Place(change.path, edit.line)
            yield Remark(Kind.SUPPRESSED, f"{place.path}:{place.line} now allows a value of any type", place=place)


def _without(pattern: re.Pattern[bytes], change: Change) -> Unsuppressed | None:
    if not change.after or not pattern.search(change.after.data):
        return None
    old, new = lines_of(change.before), lines_of(change.after)
    # Seen from the new file, so that its line numbers hold.
    edits = line_edits(new, old)
    carried = Counter(found for edit in edits for found in _matches(pattern, edit.lines))
    places, cleaned = [], []
    for edit in edits:
        lines = list(new[edit.start : edit.end])
        for at, line in enumerate(lines):
            found = Counter(_matches(pattern, [line]))
            if found - carried:
                places.append(Place(change.path, edit.start + at + 1))
                stripped = pattern.sub(_remainder, line)
                lines[at] = stripped if stripped.strip() else b""
            carried -= found
        cleaned.append(edit._replace(lines=tuple(lines)))
    content = change.after._replace(data=b"".join(with_edits(new, cleaned)))
    return Unsuppressed(content, places) if places else None


def _has_code(lines: list[str]) -> bool:
    return any(line.strip() not in ("", "pass", "...") for line in lines)


def _remainder(directive: re.Match[bytes]) -> bytes:
    """What must stay, for the code to parse."""
    if re.match(rb"# *if ", directive[0]):
        return b"#if 1"
    if directive[0].startswith(b"macro_rules!"):
        return b"#[allow(unused_macros)] macro_rules! unused"
    if redefined := re.fullmatch(rb"(assert['\"]\)|assert|)[.\[].*=", directive[0]):
        return redefined[1] + b".unused ="
    return b"(" if re.match(rb"[\w.]*cast\(", directive[0]) else b""


def _matches(pattern: re.Pattern[bytes], lines: Sequence[bytes]) -> Iterator[bytes]:
    return (found.strip() for line in lines for found in pattern.findall(line))
