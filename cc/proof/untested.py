"""Warns of changed lines that no test runs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set

from cc.base.languages import language_of
from cc.core.changes import Change
from cc.core.results import Place
from cc.knowledge.outline import parse
from cc.knowledge.symbols.module import SourceModule
from cc.proof.tree import edits_in, text_in
from cc.proof.verdict import Kind, Remark

TRACED = ("python", "javascript", "go")
# A line with only such words has no event of its own.
_NO_STATEMENT = re.compile(r"\W*(?:else|try|finally|default|(?:global|nonlocal|var|type) .*)?\W*")
_NO_PROGRAM = re.compile(r"(?:^|/)(?:docs?/|setup\.py$)|\.pyi$|\.d\.[cm]?ts$|\.config\.")


def untested_hunks(changes: Iterable[Change], ran: Mapping[str, Set[int]]) -> Iterator[Remark]:
    """Whole files, or hunks inside functions. The lines of a module's top level are not always recorded."""
    traced = {language_of(path).family for path in ran}
    for change in changes:
        if language_of(change.path).family not in traced or not change.after:
            continue
        if change.path not in ran and language_of(change.path).family != "go":
            if not _NO_PROGRAM.search(change.path):
                yield Remark(Kind.UNTESTED, f"no test loads {change.path}", place=Place(change.path, 0))
            continue
        module, lines_run = SourceModule(change.path, text_in(change.after)), ran.get(change.path, frozenset())
        for edit in edits_in(change):
            lines = [line for line in range(edit.line, edit.line + len(edit.added)) if _is_statement(module, line)]
            if lines and lines_run.isdisjoint(range(_statement_start(module, edit.line), lines[-1] + 1)):
                place = Place(change.path, lines[0])
                yield Remark(Kind.UNTESTED, f"no test runs the change at {place.path}:{place.line}", place=place)


def traced_code(changes: Iterable[Change]) -> list[Change]:
    """Those of which a trace can tell whether they run."""
    return [
        change
        for change in changes
        if change.after and language_of(change.path).family in TRACED and not _NO_PROGRAM.search(change.path)
    ]


def untested_lines(change: Change, ran: Set[int]) -> list[int]:
    """The added lines of every statement in a function of which no line has run."""
    text = text_in(change.after)
    module, root = SourceModule(change.path, text), parse(change.path, text)
    added = {line for edit in edits_in(change) for line in range(edit.line, edit.line + len(edit.added))}
    untested: set[int] = set()
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        span = range(node.start_point[0] + 1, node.end_point[0] + 2)
        if added.isdisjoint(span):
            continue
        is_docstring = [child.type for child in node.children] == ["string"]
        is_code = node.type.endswith(("_statement", "_declaration")) and not is_docstring
        if is_code and _is_statement(module, span[0]) and ran.isdisjoint(span):
            untested.update(span)
        else:
            waiting += node.named_children
    return sorted(untested & added)


def _is_statement(module: SourceModule, line: int) -> bool:
    symbol = module.symbol_at(line)
    if symbol is None or symbol.kind != "function" or line <= symbol.signature[1] or line in module.comments:
        return False
    return not _NO_STATEMENT.fullmatch(module.lines[line - 1])


def _statement_start(module: SourceModule, line: int) -> int:
    """Python may report only the first line of a statement."""
    while 1 < line <= len(module.lines) and language_of(module.path).family == "python":
        above, own = module.lines[line - 2].rstrip(), module.lines[line - 1].lstrip()
        if not (above.endswith(tuple(",([{\\%+|")) or re.match(r"""f?["'.)\]]""", own)):
            break
        line -= 1
    return line
