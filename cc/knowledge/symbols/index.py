"""Looks names up in the project's source. Nothing is stored: files are read and parsed as they are needed."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from cc.base.git import try_git
from cc.base.languages import language_of
from cc.base.text_files import ReadError
from cc.core.errors import ToolError
from cc.knowledge.outline import can_outline
from cc.knowledge.symbols.imports import ImportResolver
from cc.knowledge.symbols.module import WORD, SourceModule, Symbol
from cc.workspace.guard import Guard

MAX_SCANNED = 2_000  # files; git searches more than these faster
_KEYWORDS = (
    "class|def|fn|func|function|type|struct|enum|union|trait|interface|record|namespace|mod|const|static|mut|var|let"
    "|define|macro_rules!"
)
_WITH_KEYWORDS = ("python", "go", "rust")  # In the other languages, a call looks much like a definition.


class Use(NamedTuple):
    path: str
    line: int
    symbol: Symbol | None  # that holds the line


class SymbolIndex:
    """Its text is redacted. A file that is off limits, binary or too large counts as empty."""

    def __init__(self, guard: Guard, files: Sequence[str] | None = None) -> None:
        """`files` are those that git does not ignore, if they are at hand."""
        self.files = guard.project.files().paths if files is None else files
        self.guard = guard.among(self.files)
        self._modules: dict[str, SourceModule] = {}

    @cached_property
    def sources(self) -> list[str]:
        return [path for path in self.files if can_outline(path)]

    @cached_property
    def imports(self) -> ImportResolver:
        return ImportResolver(self.sources)

    def module(self, path: str) -> SourceModule:
        if path not in self._modules:
            self._modules[path] = SourceModule(path, self._read(path))
        return self._modules[path]

    def definitions(self, *names: str) -> Iterator[Symbol]:
        """Of any of the names, in any language. An import is not a definition."""
        for path in self._files_that_may_define(names):
            symbols = self.module(path).symbols
            yield from (symbol for symbol in symbols if symbol.kind != "import" and symbol.defines.intersection(names))

    def named(self, name: str, paths: Sequence[str] = ()) -> list[Symbol]:
        """The definitions of `f`, `Type.f` or `module::f`, in the files at `paths` or else in any."""
        *owners, last = WORD.findall(name) or [name]
        modules = map(self.module, paths or self._files_that_may_define([last]))
        symbols = [one for module in modules for one in module.symbols if one.kind != "import"]
        if titled := [one for one in symbols if " " in name and one.name == name]:
            return titled
        found = [one for one in symbols if last in one.defines]
        if not owners:
            return found
        members = [one for one in found if owners[-1] in WORD.findall(self._owner_text(one))]
        if owners[1:]:
            members = [one for one in members if one.parent and owners[-2] in one.parent.full_name] or members
        return members or [one for one in found if not one.parent and owners[-1] in WORD.findall(one.path)]

    def _owner_text(self, symbol: Symbol) -> str:
        """Go and C++ name a method's type in its own head."""
        if symbol.parent:
            return symbol.parent.name
        return self.module(symbol.path).lines[symbol.signature[0] - 1].partition(f"{symbol.name}(")[0] + symbol.name

    def uses(self, name: str) -> Iterator[Use]:
        """The lines that hold the name as a word, other than comments and the heads of its definitions."""
        pattern = _any_word([name])
        for module in map(self.module, self.files_with(name)):
            for line, text in enumerate(module.lines, 1):
                if pattern.search(text) and line not in module.comments:
                    symbol = module.symbol_at(line)
                    if not (
                        symbol and symbol.kind != "import" and name in symbol.defines and line == symbol.signature[0]
                    ):
                        yield Use(module.path, line, symbol)

    def files_with(self, *names: str) -> Iterator[str]:
        """The source files that hold any of the names as a word."""
        pattern = _any_word(names)
        return self._files_matching(names, lambda path: pattern)

    def _files_that_may_define(self, names: Sequence[str]) -> Iterator[str]:
        """Redacting and parsing are slow, so this skips the files in which no line could be a definition."""
        name = _any_word(names).pattern
        keyworded = rf"(?m)(?:\b(?:{_KEYWORDS})|\)) +{name}|^[ \t]*{name}(?![.(])|{name}(?: =|: [^=\n]+ =)"
        patterns = {True: re.compile(keyworded), False: re.compile(rf"{keyworded}|{name} *[=:(<{{\[;,]")}
        return self._files_matching(names, lambda path: patterns[language_of(path).family in _WITH_KEYWORDS])

    def _files_matching(self, names: Sequence[str], pattern_for: Callable[[str], re.Pattern[str]]) -> Iterator[str]:
        paths = self.sources if names else []
        if len(paths) > MAX_SCANNED and self.guard.project.is_git:
            options = ("-lzIFw", "--no-color", "--no-textconv", *(f"-e{name}" for name in names))
            found = set((try_git(self.guard.project.root, "grep", *options) or "").split("\0"))
            paths = [path for path in paths if path in found]

        def matches(path: str, text: str) -> bool:
            return any(name in text for name in names) and bool(pattern_for(path).search(text))

        for path in paths[:MAX_SCANNED]:
            if self.guard.holds(path, partial(matches, path)) and matches(path, self.module(path).text):
                yield path

    def _read(self, path: str) -> str:
        with suppress(ReadError, ToolError):
            if self.guard.project.confine(path) == path:  # A link would list a symbol twice.
                return self.guard.read(path)
        return ""


def _any_word(names: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
