"""The source of the tests that have failed, and in a long one the assertion that failed with what leads to it."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from cc.core.results import Place, TestId
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import STRING, WORD, SourceModule, Symbol
from cc.text.failures.identity import function_of
from cc.workspace.kinds import is_test

MAX_TESTS = 6
WHOLE_LINES = 36  # A test of no more lines is shown whole, since its later assertions must hold too.
MAX_LINES = 36
MAX_HELPERS = 2
_MAX_FILES = 20
_MAX_ROWS = 3
_STATEMENT_LINES = 24
_ENDS = 10  # lines
_NO_HELPER = re.compile(r"(?i)test|_*(?:assert|expect|raises|eq_|is_|wrap)|.* ")
_ASSERTION = re.compile(
    r"(?i)^\W*(?:await |with |return )?(?:\w+\.)*(?:assert|expect|eq_|is_|should|require\.)|^\s*s?t\."
)
_ASSIGNED = re.compile(r"^([^=]*?)(?:[-+*|:]?=(?![=>])|\bin\b|\bof\b)|\bas (\w+)|\b(?:def|class|function) (\w+)")
_CALLEE = re.compile(r"\s*([\w.]+)\(")


class FailingTest(NamedTuple):
    symbol: Symbol
    shown: tuple[int, ...]
    is_helper: bool = False  # It is test code on the stack of the failure, and no test itself.


def failing_tests(index: SymbolIndex, tests: Sequence[TestId], places: Sequence[Place], text: str) -> list[FailingTest]:
    """Those that are known by name, or else the test code at the `places` of the failure `text`. Helpers come last."""
    holders = [(symbol, line) for path, line, _ in places if (symbol := index.module(path).symbol_at(line))]
    holders = [(symbol, line) for symbol, line in holders if symbol.is_test]
    known = list(definitions_of(index, tests, {place.path for place in places}))
    symbols = list(dict.fromkeys(known or [symbol for symbol, _ in holders]))[:MAX_TESTS]
    others = (one for one, _ in holders if one.kind == "function" and not any(map(one.is_within, symbols)))
    helpers = [one for one in dict.fromkeys(others) if not _NO_HELPER.match(one.name)][:MAX_HELPERS]
    found = []
    for symbol in (*symbols, *helpers):
        inside = [(holder, line) for holder, line in holders if holder.is_within(symbol)]
        line = next((line for holder, line in inside if holder is symbol), inside[0][1] if inside else 0)
        shown = _telling_lines(index.module(symbol.path), symbol, line, text)
        found.append(FailingTest(symbol, shown, symbol in helpers))
    return found


def definitions_of(index: SymbolIndex, tests: Sequence[TestId], named: Container[str]) -> Iterator[Symbol]:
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


def _telling_lines(module: SourceModule, test: Symbol, failing: int, text: str) -> tuple[int, ...]:
    """`failing` is 0 if the line is not known."""
    first, last = module.span(test)
    head = range(test.signature[0], test.signature[1] + 1)
    if last - first < WHOLE_LINES:
        return tuple(range(first, last + 1))
    rows = _rows_of_the_failure(module, range(first, last + 1), text)
    body = [line for line in range(head[-1] + 1, last + 1) if module.lines[line - 1].strip()]
    if len(body) <= WHOLE_LINES:
        return tuple(sorted({*range(head[0], last + 1), *rows}))
    if failing <= head[-1]:
        return tuple(sorted({*head, *body[:_ENDS], *rows, *body[-_ENDS:]}))
    statements = _statements(module, [line for line in body if line not in module.comments])
    own, *earlier = [*_leading(module, list(takewhile(lambda lines: lines[0] <= failing, statements)))] or [[]]
    kept = [*own[:_STATEMENT_LINES], *(line for lines in earlier for line in _abridged(lines))][:MAX_LINES]
    return tuple(sorted({*head, failing, *kept, *(row for row in rows if row < failing)}))


def _abridged(lines: list[int]) -> list[int]:
    return lines if len(lines) <= _STATEMENT_LINES else [*lines[:_ENDS], lines[-1]]


def _rows_of_the_failure(module: SourceModule, lines: range, text: str) -> list[int]:
    """In a table of cases, those with a string that only they and the failure hold."""
    source = {module.lines[line - 1].strip() for line in lines}
    said = "\n".join(line for line in text.splitlines() if line.strip() not in source)  # pytest prints the test too.
    holders: dict[str, list[int]] = {}
    for line in lines:
        for _, string in set(STRING.findall(module.lines[line - 1][:400])):
            holders.setdefault(string, []).append(line)
    named = [own[0] for string, own in holders.items() if len(own) == 1 and len(string) > 3 and string in said]
    return [line for row in named[:_MAX_ROWS] for line in range(row - 1, row + 3) if line in lines]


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
