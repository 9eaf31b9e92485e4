"""Divides a failed test into runs: what led to the assertion that failed, and each assertion that held."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

ASSERTING = r"(?i)assert|expect|raises|warns|^(?:check|verify|eq|ne|is|ok)(?:_|$)"


class Statement:
    """Of a compound statement, only the head."""

    def __init__(self, node: Any) -> None:
        import ast
        import re

        heads = [child for child in ast.iter_child_nodes(node) if not isinstance(child, (ast.stmt, ast.ExceptHandler))]
        inner = [one for head in heads for one in ast.walk(head)]
        value = getattr(heads[0], "context_expr", heads[0]) if heads else None
        callee = value.func if isinstance(node, (ast.Expr, ast.With)) and isinstance(value, ast.Call) else None
        self.callee = getattr(callee, "attr", None) or getattr(callee, "id", "")
        self.asserts = isinstance(node, ast.Assert) or bool(re.search(ASSERTING, self.callee))
        own = getattr(callee, "value", None) if self.asserts else None  # the `self` of `self.assertEqual`
        names = [one for one in inner if isinstance(one, ast.Name) and one is not own]
        self.writes = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        self.reads = {name.id for name in names if isinstance(node, ast.AugAssign) or isinstance(name.ctx, ast.Load)}


def statements_of(code: CodeType) -> dict[int, Statement]:
    """By each of their lines."""
    import ast
    import linecache

    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    functions = (node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)))
    later = (one for one in functions if one.name == code.co_name and one.lineno >= code.co_firstlineno)
    function = min(later, key=lambda one: one.lineno)
    found: dict[int, Statement] = {}
    for node in ast.walk(function):  # The outer ones come first.
        if isinstance(node, ast.stmt):
            found.update(dict.fromkeys(range(node.lineno, (node.end_lineno or 0) + 1), Statement(node)))
    return found


def divide(code: CodeType, lines: list[int], failures: list[tuple[int, int]]) -> tuple[list[set[int]], list[set[int]]]:
    """The steps of each failing run, and of each passing one.

    `lines` has the test's line for each step, and step 0 is what came before the test. A failure is the number of
    steps at the time, and its line.
    """
    by_line = statements_of(code)
    steps = [None, *(by_line[line] for line in lines[1:])]
    ends = [max(at for at in range(count) if steps[at] is by_line[line]) for count, line in failures]
    for statement in by_line.values():  # A helper that has failed once is an assertion wherever it is called.
        statement.asserts |= any(statement.callee and statement.callee == by_line[line].callee for _, line in failures)
    failing = [leading_to(steps, end, {*code.co_varnames, *code.co_cellvars}) for end in ends]
    taken = set().union(*failing)
    passing: list[set[int]] = [set()]
    for at, step in enumerate(steps[: max(ends)]):
        if at not in taken:
            passing[-1].add(at)
        if step and step.asserts and steps[at + 1] is not step:
            passing.append(set())
    return failing, [run for run in passing if run]


def leading_to(steps: list[Statement | None], end: int, variables: set[str]) -> set[int]:
    """All since the assertion before, and of the earlier steps those that set or changed a variable in use."""
    taken: set[int] = {0}
    wanted: set[str] = set()
    is_last_stretch = is_needed = True
    for at in range(end, 0, -1):
        step = steps[at]
        assert step
        if at == end or step is not steps[at + 1]:  # A statement of several lines takes several steps.
            is_last_stretch &= at == end or not step.asserts
            touches = step.writes & wanted if step.writes else not step.asserts and step.reads & wanted
            is_needed = is_last_stretch or bool(touches)
            if is_needed:
                wanted = (wanted - step.writes) | (step.reads & variables)
        if is_needed:
            taken.add(at)
    return taken
