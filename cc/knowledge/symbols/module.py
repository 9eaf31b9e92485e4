"""Divides one file into its symbols: functions, types, and the statements between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from cc.knowledge.outline import Definition, definitions_under, parse
from cc.workspace.kinds import is_test

if TYPE_CHECKING:
    from tree_sitter import Node

WORD = re.compile(r"[^\W\d]\w*")
STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\]){3,200})\1""")
DEFAULT_EXPORT = "default"

_COMMENT_START = re.compile(r"\s*(?://|/\*|\*(?: |/|$)|#(?!\w))")  # only for a language with no grammar
_IMPORT = re.compile(r"\s*(?:import|from|(?:pub\S* )?(?:use|mod)|#\s*include|package)\b|.*(?:\brequire\(|\bfrom ['\"])")
_EXPORT = re.compile(r"\s*(?:module\.exports\s*=|export (?:default|=))")
_TEST_MARK = re.compile(r"\s*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test\b)")
_MAX_OWN_LINES = 12  # A class or namespace with more lines between its members is divided into its statements.
_NAME_FIELDS = ("alias", "name", "left", "declarator", "property", "attribute")
_CONTENT_FIELDS = ("value", "right", "parameters", "arguments", "condition", "module_name")
_BINDINGS = ("assignment", "declarat", "_spec", "_def", "_item", "enumerator", "import", "_as_clause")
_MAX_NAMING_NODES = 300


@dataclass(frozen=True, eq=False)
class Symbol:
    path: str
    name: str  # empty for a statement that defines nothing
    kind: Literal["function", "type", "statement", "import"]
    lines: tuple[int, ...]  # without those of the symbols inside it
    signature: tuple[int, int]
    defines: frozenset[str] = frozenset()
    parent: "Symbol | None" = None
    is_inline_test: bool = False  # as Rust has them, beside the code

    @property
    def is_test(self) -> bool:
        return self.is_inline_test or is_test(self.path)

    @property
    def full_name(self) -> str:
        return f"{self.parent.name}.{self.name}" if self.parent and self.name else self.name

    def is_within(self, other: "Symbol") -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))


class SourceModule:
    """Lines count from 1. A file with no grammar has one statement for each paragraph."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = text.removesuffix("\n").split("\n")

    @cached_property
    def symbols(self) -> list[Symbol]:
        return list(dict.fromkeys(self._owners[line] for line in sorted(self._owners)))

    @property
    def is_parsed(self) -> bool:
        return "_parsed" in vars(self)

    def symbol_at(self, line: int) -> Symbol | None:
        """The innermost one. None between symbols."""
        return self._owners.get(line)

    def span(self, symbol: Symbol) -> tuple[int, int]:
        """Its first and last line, with the symbols inside it."""
        last = symbol.lines[-1]
        while (following := self.symbol_at(last + 1)) and following.is_within(symbol):
            last += 1
        return symbol.lines[0], last

    def code_lines(self, symbol: Symbol) -> list[int]:
        return [line for line in symbol.lines if line not in self.comments and self.lines[line - 1].strip()]

    def code(self, symbol: Symbol) -> str:
        return "\n".join(self.lines[line - 1] for line in self.code_lines(symbol))

    @cached_property
    def comments(self) -> set[int]:
        """The lines that hold only a comment or a docstring."""
        return self._parsed[0]

    @cached_property
    def _owners(self) -> dict[int, Symbol]:
        return self._parsed[1]

    @cached_property
    def _parsed(self) -> tuple[set[int], dict[int, Symbol]]:
        """Both are read at once, since a tree is too large to keep for every file."""
        root = parse(self.path, self.text)
        if root is None:
            comments = {row + 1 for row, line in enumerate(self.lines) if _COMMENT_START.match(line)}
        else:
            comments = {row + 1 for row, line in enumerate(self.lines) if _is_comment(root, row, line)}
        return comments, self._find_owners(root, comments)

    def _find_owners(self, root: "Node | None", comments: set[int]) -> dict[int, Symbol]:
        owners = self._definitions(definitions_under(self.path, root))
        for first, last, names in self._statements(root, owners, comments) if root else self._paragraphs():
            holder = owners.get(first)
            if lines := tuple(line for line in range(first, last + 1) if owners.get(line) is holder):
                head = self.lines[first - 1]
                names = [*names, DEFAULT_EXPORT] if _EXPORT.match(head) else names
                kind: Literal["import", "statement"] = "import" if _IMPORT.match(head) else "statement"
                name, is_inline_test = next(iter(names), ""), bool(holder and holder.is_inline_test)
                symbol = Symbol(self.path, name, kind, lines, (first, first), frozenset(names), holder, is_inline_test)
                owners |= dict.fromkeys(lines, symbol)
        return owners

    def _definitions(self, found: list[Definition]) -> dict[int, Symbol]:
        innermost = {line: at for at, one in enumerate(found) for line in range(one.first_line, one.last_line + 1)}
        own: list[list[int]] = [[] for _ in found]
        for line in sorted(innermost):
            own[innermost[line]].append(line)
        owners: dict[int, Symbol] = {}
        nest: list[Symbol] = []
        for one, lines in zip(found, own, strict=True):
            del nest[one.depth :]
            head = self.lines[one.signature[0] - 1]
            names = set(WORD.findall(one.name)[-1:])
            if _EXPORT.match(head):
                names.add(DEFAULT_EXPORT)
            is_marked = any(map(_TEST_MARK.match, self.lines[one.first_line - 1 : one.signature[0]]))
            symbol = Symbol(
                self.path,
                one.name,
                "function" if one.is_function else "type",
                tuple(line for line in lines if line <= len(self.lines)),
                one.signature,
                frozenset(() if " " in one.name and one.is_function else names),  # A test's title defines nothing.
                nest[-1] if nest else None,
                is_marked or bool(nest and nest[-1].is_inline_test),
            )
            nest.append(symbol)
            owners |= dict.fromkeys(symbol.lines, symbol)
        return owners

    def _statements(
        self, root: "Node", owners: dict[int, Symbol], comments: set[int]
    ) -> Iterator[tuple[int, int, list[str]]]:
        """Those outside every definition, or between the members of a long one.

        What holds a definition, as `#ifdef` may, is looked into.
        """
        taken = set(owners)
        for holder in {one.parent for one in owners.values() if one.parent and one.parent.kind == "type"}:
            code = (line for line in holder.lines if line not in comments and self.lines[line - 1].strip(" \t\r};"))
            if len(between := [line for line in code if line > holder.signature[1]]) > _MAX_OWN_LINES:
                taken -= set(range(between[0], between[-1] + 1)).intersection(holder.lines)
        waiting = root.named_children[::-1]
        while waiting:
            node = waiting.pop()
            first, last = node.start_point[0] + 1, min(node.end_point[0] + bool(node.end_point[1]), len(self.lines))
            lines = range(first, last + 1)
            if all(line in taken or line in comments for line in lines):
                continue
            if node.type.startswith("preproc_if") or any(line in taken for line in lines):
                waiting += node.named_children[::-1]
            else:
                yield first, last, _names(node)

    def _paragraphs(self) -> Iterator[tuple[int, int, list[str]]]:
        for has_text, run in groupby(enumerate(self.lines, 1), key=lambda pair: bool(pair[1].strip())):
            if has_text:
                numbers = [number for number, _ in run]
                yield numbers[0], numbers[-1], []


def _is_comment(root: "Node", row: int, line: str) -> bool:
    """Whether all that the line holds lies within one comment or docstring."""
    data = line.encode(errors="replace").rstrip()
    node = root.descendant_for_point_range((row, len(data) - len(data.lstrip())), (row, len(data) or 1))
    if node is None:
        return False
    if root.type == "module" and node.type.startswith("string"):  # In Python, a string on its own is a docstring.
        string = node if node.type == "string" else node.parent
        statement = string and string.parent
        return statement is not None and statement.type == "expression_statement" and statement.child_count == 1
    return node.type.endswith("comment")


def _names(statement: "Node") -> list[str]:
    """What it assigns, declares or imports."""
    names: list[str] = []
    waiting = [(statement, False)]
    for _ in range(_MAX_NAMING_NODES):
        if not waiting:
            break
        node, naming = waiting.pop()
        if naming and node.text and node.type.endswith(("identifier", "identifier_pattern")) and not node.children:
            names.append(node.text.decode(errors="replace"))
        if node.type == "pair_pattern":  # {name: alias}
            waiting.append((node.children[-1], naming))
            continue
        binds = any(word in node.type for word in _BINDINGS)
        for at, child in reversed(list(enumerate(node.children))):
            field = node.field_name_for_child(at)
            if child.is_named and field not in (*_CONTENT_FIELDS, "object", "type"):
                waiting.append((child, naming or (binds and (field in _NAME_FIELDS or "import" in node.type))))
    return names
