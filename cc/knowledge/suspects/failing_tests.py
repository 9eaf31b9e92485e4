"""The source of the tests that have failed, and in a long one the assertion that failed with what leads to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from cc.core.results import TestId
from cc.knowledge.references import FileReference
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import WORD, SourceModule, Symbol
from cc.text.failures.identity import function_of
from cc.workspace.kinds import is_test

MAX_TESTS = 6
WHOLE_LINES = 24  # A test of no more lines is shown whole.
MAX_LINES = 36
_MAX_FILES = 20
_ASSERTION = re.compile(
    r"(?i)^\W*(?:await |with |return )?(?:\w+\.)*(?:assert|expect|eq_|is_|should|require\.)|^\s*s?t\."
)
_ASSIGNED = re.compile(r"^([^=]*?)(?:[-+*|:]?=(?![=>])|\bin\b|\bof\b)|\bas (\w+)|\b(?:def|class|function) (\w+)")
_CALLEE = re.compile(r"\s*([\w.]+)\(")


class FailingTest(NamedTuple):
    symbol: Symbol
    line: int  # where it failed, or 0 if that is not known
    shown: tuple[int, ...]


def failing_tests(
    index: SymbolIndex, tests: Sequence[TestId], named: Mapping[str, Sequence[FileReference]]
) -> list[FailingTest]:
    """Those that are known by name, or else the code of tests that the output names."""
    places = [(path, one.line) for path, references in named.items() for one in references if one.line]
    holders = [(symbol, line) for path, line in places if (symbol := index.module(path).symbol_at(line))]
    symbols = list(definitions_of(index, tests, named)) or [symbol for symbol, _ in holders if symbol.is_test]
    found = []
    for symbol in islice(dict.fromkeys(symbols), MAX_TESTS):
        inside = [(holder, line) for holder, line in holders if holder.is_within(symbol)]
        line = next((line for holder, line in inside if holder is symbol), inside[0][1] if inside else 0)
        found.append(FailingTest(symbol, line, _telling_lines(index.module(symbol.path), symbol, line)))
    return found


def definitions_of(index: SymbolIndex, tests: Sequence[TestId], named: Mapping[str, object]) -> Iterator[Symbol]:
    """Of namesakes, that in the test's own file and class."""
    functions = {(test.file, test.suites[-1:], function_of(test)): test for test in tests if test.name}
    for (file, suite, title), test in islice(functions.items(), MAX_TESTS):
        names = (title, test.name, title.rpartition("::")[2])
        paths = [file] if file in index.files and _defined(index, [file], names) else []
        paths = paths or [*islice(index.files_with(names[-1]), _MAX_FILES)]
        paths.sort(key=lambda path: (not (file and path.endswith(file)), path not in named, not is_test(path)))
        symbols = _defined(index, paths, names)
        own = (one for one in symbols if one.parent and "".join(suite).endswith(one.parent.name))
        if symbols:
            yield next(own, symbols[0])


def _defined(index: SymbolIndex, paths: Sequence[str], names: Sequence[str]) -> list[Symbol]:
    found = ([symbol for symbol in index.module(path).symbols if symbol.name in names] for path in paths)
    return next(filter(None, found), [])


def _telling_lines(module: SourceModule, test: Symbol, failing: int) -> tuple[int, ...]:
    first, last = module.span(test)
    head = range(test.signature[0], test.signature[1] + 1)
    if last - first < WHOLE_LINES:
        return tuple(range(first, last + 1))
    if last - head[0] < WHOLE_LINES or failing <= head[-1]:
        return tuple(range(head[0], min(last, head[0] + MAX_LINES) + 1))
    body = [line for line in range(head[-1] + 1, last + 1) if module.lines[line - 1].strip()]
    statements = _statements(module, [line for line in body if line not in module.comments])
    earlier = list(takewhile(lambda lines: lines[0] <= failing, statements))
    kept = [line for lines in _leading(module, earlier) for line in lines[:WHOLE_LINES]][:MAX_LINES]
    return tuple(sorted({*head, failing, *kept}))


def _statements(module: SourceModule, lines: list[int]) -> list[list[int]]:
    """A line that leaves a bracket open takes the following ones, unless it begins a block."""
    statements: list[list[int]] = []
    depth = 0
    for line in lines:
        text = re.sub(r"""(["'])(?:\\.|(?!\1).)*\1""", "", module.lines[line - 1]).rstrip()
        if depth > 0:
            statements[-1].append(line)
        else:
            statements.append([line])
        depth = max(0, depth + sum(map(text.count, "([{")) - sum(map(text.count, ")]}")))
        if re.search(r"(?:\)|=>|\belse|\btry|^\s*(?:for|if)\b.*) \{$", text):
            depth = 0
    return statements


def _leading(module: SourceModule, statements: list[list[int]]) -> Iterator[list[int]]:
    """The last statement, and backwards those since the assertion before, or that set a name which it needs."""
    wanted: set[str] = set()
    indent, callee, is_last_stretch = None, None, True
    for lines in reversed(statements):
        text = module.lines[lines[0] - 1]
        own_indent, called = len(text) - len(text.lstrip()), _CALLEE.match(text)
        if indent is None:
            callee = called and called[1]
        elif own_indent >= indent and (_ASSERTION.match(text) or (called and called[1] == callee)):
            is_last_stretch = False
            continue
        assigned = _ASSIGNED.search(text)
        targets = set(WORD.findall(" ".join(filter(None, assigned.groups())))) if assigned else set()
        changed = targets or set(WORD.findall(text)[:1])
        if indent is None or is_last_stretch or own_indent < indent or changed & wanted:
            indent = own_indent if indent is None else min(indent, own_indent)
            if assigned and "." not in assigned[0] and "[" not in assigned[0]:
                wanted -= targets
            code = "\n".join(module.lines[line - 1] for line in lines)
            wanted |= set(WORD.findall(code[assigned.end() :] if assigned and assigned[1] else code)) - {"self"}
            yield lines
