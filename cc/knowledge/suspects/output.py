"""Clues in a failure's text: the places, tests and symbols that it names."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from cc.core.results import Place, RunRecord
from cc.knowledge.references import FileReference
from cc.knowledge.suspects.clues import Clue
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import WORD
from cc.text.failures.record import failed_tests, read_record
from cc.text.failures.signs import may_show_failure

_MAX_PHRASES = 6
_MAX_NAMESAKES = 4
_VARIABLE_TEXT = r"[:()'\"`=]|\d+"
_PYTHON_WARNING = re.compile(r"(?m)^ *(\S+):(\d{1,7}): \w*Warning: .*")
_Q = r"[`'\"‘’]"
_NAMED_SYMBOL = re.compile(
    rf"(?:undefined reference to|undefined symbol:?|unresolved external symbol|multiple definition of|undefined:"
    rf"|implicit declaration of function|conflicting types for|arguments (?:to function|in call to)|redefinition of"
    rf"|no (?:matching function for call to|member named|method named|attribute|exported member|field or method)"
    rf"|cannot import name|does not provide an export named|NameError: name|symbol: +(?:method|class|variable)"
    rf"|cannot find (?:function|type|value|macro|name)|unknown type name|unresolved import"
    rf"|Property|type object|module)"
    rf" +{_Q}?(?:\w+(?:::|\.))*(\w+)"
    rf"|(\w+)(?:\(\) (?:missing|takes|got)|{_Q} (?:object has no|undeclared|was not declared)"
    rf"| is not (?:a function|defined))"
)
_MANIFESTS = {
    r"No module named|ModuleNotFoundError|DistributionNotFound": "pyproject.toml requirements*.txt setup.cfg setup.py",
    r"Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|Can't resolve": "package.json",
    r"no required module provides|missing go\.sum entry|cannot find package": "go.mod",
    r"undeclared crate|can't find crate|unlinked crate|unresolved import": "Cargo.toml",
    r"package [\w.]+ does not exist|Could not (?:resolve|find artifact)": "pom.xml build.gradle*",
    r"undefined (?:reference|symbol)|Undefined symbols|unresolved external|cannot find -l|multiple definition"
    r"|\.h(?:pp)?'?(?:: No such file| file not found)": "*[Mm]akefile CMakeLists.txt meson.build BUILD*",
}


def points_at_code(text: str) -> bool:
    """Whether it tells of a failure whose cause is seldom at the line that it names."""
    return bool(failed_tests(text) or _NAMED_SYMBOL.search(text))


def symbols_in(text: str) -> list[str]:
    """The names that an error is about."""
    return [*dict.fromkeys(first or second for first, second in _NAMED_SYMBOL.findall(text))][:10]


def is_compile_error(text: str) -> bool:
    """Whether a compiler has named the line. No call leads to such an error, so there is none to follow."""
    record = read_record(text)
    return not record.failed and any(error.place.line for error in record.errors)


def lacks_package(text: str) -> bool:
    """Then little of the code matters."""
    return bool(re.search(r"No module named '\w+'|Cannot find (?:module|package) '[^./]", text))


def without_warnings(
    named: Mapping[str, Sequence[FileReference]], text: str, record: RunRecord, known: Sequence[Place]
) -> dict[str, list[FileReference]]:
    """Where a test has failed, the lines that a compiler or Python has warned of say nothing."""
    places = [*known, *(one.place for one in record.diagnostics if one.severity == "warning")]
    places += (Place(path, int(line)) for path, line in _PYTHON_WARNING.findall(text))
    warned = {(os.path.basename(place.path), place.line) for place in places}
    kept = {
        path: [one for one in references if (os.path.basename(path), one.line) not in warned]
        for path, references in named.items()
    }
    return {path: references for path, references in kept.items() if references}


def failure_itself(text: str, record: RunRecord) -> str:
    """The text from its first failed test on, and without Python's warnings. A build may have said much before."""
    starts = [min(test.lines) for test in record.failed if test.lines]
    return _PYTHON_WARNING.sub("", "\n".join(text.split("\n")[min(starts, default=1) - 1 :]))


def clues_in(
    index: SymbolIndex, text: str, named: Mapping[str, Sequence[FileReference]], among: Sequence[str]
) -> Iterator[Clue]:
    """`among` are the files that a trace has seen, if any. Reading all of a large project for a weak hint is slow."""
    yield from _place_clues(index, named)
    yield from _symbol_clues(index, text, among)
    if not among:
        yield from _message_clues(index, text)


def _place_clues(index: SymbolIndex, named: Mapping[str, Sequence[FileReference]]) -> Iterator[Clue]:
    """`named` has the likeliest file first, and its likeliest line."""
    for rank, (path, references) in enumerate(named.items()):
        module = index.module(path)
        lines = [reference.line for reference in references if reference.line]
        for place, line in enumerate(lines):
            if symbol := module.symbol_at(line):
                yield Clue(symbol, 1 / (1 + 0.15 * (rank + place)), "the output names this line", (line,))


def _message_clues(index: SymbolIndex, text: str) -> Iterator[Clue]:
    """The lines that hold the words of a failure, for a program that names no file."""
    pieces = (piece for line in filter(may_show_failure, text.splitlines()) for piece in re.split(_VARIABLE_TEXT, line))
    phrases = [*dict.fromkeys(piece.strip() for piece in pieces if len(piece) > 14 and len(piece.split()) > 2)]
    for rank, phrase in enumerate(phrases[:_MAX_PHRASES]):
        longest = max(WORD.findall(phrase), key=len, default=phrase)
        modules = [module for module in map(index.module, index.files_with(longest)) if phrase in module.text]
        if len(modules) > _MAX_NAMESAKES:
            continue
        for module in modules:
            line = module.text.count("\n", 0, module.text.index(phrase)) + 1
            if (symbol := module.symbol_at(line)) and line not in module.comments:
                yield Clue(symbol, 0.7 / (1 + 0.15 * rank), "it holds the words of the failure", (line,))


def _symbol_clues(index: SymbolIndex, text: str, among: Sequence[str]) -> Iterator[Clue]:
    """The definitions of what an error names, and more weakly, of any name in a line that reports a failure."""
    exact = symbols_in(text)
    failures = "\n".join(filter(may_show_failure, text.splitlines()))
    loose = [word for word in dict.fromkeys(WORD.findall(failures)) if re.search(r"[a-z](?:_[a-z]|[A-Z])", word)][:30]
    found = list(islice(index.definitions(*exact, *(() if among else loose)), 200))
    seen = (symbol for path in among for symbol in index.module(path).symbols if symbol.kind != "import")
    found += (symbol for symbol in seen if symbol.defines.intersection(loose) and symbol not in found)
    for name in dict.fromkeys((*exact, *loose)):
        symbols = [symbol for symbol in found if name in symbol.defines and not symbol.is_test]
        if len(symbols) <= _MAX_NAMESAKES:
            yield from (Clue(symbol, 1 if name in exact else 0.3, f"the error names {name}") for symbol in symbols)
        if name in exact and not symbols:  # It may have been renamed, or be declared and never defined.
            uses = (use for use in islice(index.uses(name), _MAX_NAMESAKES) if use.symbol)
            yield from (Clue(use.symbol, 0.5, f"it uses {name}", (use.line,)) for use in uses if use.symbol)


def manifests(files: Sequence[str], text: str, near: Sequence[str]) -> list[str]:
    """For a missing dependency or a link error: the manifests or build files nearest to the folders `near`."""
    patterns = [name for sign, names in _MANIFESTS.items() if re.search(sign, text) for name in names.split()]
    if not patterns:
        return []
    found = [
        path
        for path in files
        if any(f"{folder}/".startswith(path.removesuffix(os.path.basename(path))) for folder in near)
        and any(fnmatchcase(os.path.basename(path), pattern) for pattern in patterns)
    ]
    return sorted(found, key=lambda path: -path.count("/"))[:3]
