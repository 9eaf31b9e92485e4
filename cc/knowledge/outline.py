"""Finds the functions, classes and types in a source file, with tree-sitter."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from cc.base.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_CHARS = 2_000_000
_MAX_NAME_CHARS = 80


class Definition(NamedTuple):
    name: str
    first_line: int  # with its decorators, and the comment right above it
    last_line: int
    depth: int  # 0 at the top of the file
    signature: tuple[int, int]  # the first and last line of what comes before its body
    is_function: bool = False


class _Grammar(NamedTuple):
    package: str
    kinds: str  # the nodes that define something
    loader: str = "language"


_C = "function_definition struct_specifier union_specifier enum_specifier type_definition"
_SCRIPT = (
    "function_declaration generator_function_declaration class_declaration abstract_class_declaration "
    "method_definition interface_declaration type_alias_declaration enum_declaration internal_module "
    "arrow_function function_expression class"
)
_JAVA = (
    "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration "
    "method_declaration constructor_declaration"
)
_RUST = (
    "function_item function_signature_item struct_item enum_item union_item trait_item impl_item mod_item "
    "type_item macro_definition"
)
_GRAMMARS = {
    "python": _Grammar("python", "function_definition class_definition"),
    "javascript": _Grammar("javascript", _SCRIPT),
    "javascriptreact": _Grammar("javascript", _SCRIPT),
    "typescript": _Grammar("typescript", _SCRIPT, "language_typescript"),
    "typescriptreact": _Grammar("typescript", _SCRIPT, "language_tsx"),
    "c": _Grammar("c", _C),
    "cpp": _Grammar("cpp", f"{_C} class_specifier namespace_definition"),
    "go": _Grammar("go", "function_declaration method_declaration type_spec"),
    "rust": _Grammar("rust", _RUST),
    "java": _Grammar("java", _JAVA),
    "shellscript": _Grammar("bash", "function_definition"),
}
_PREAMBLES = ("comment", "attribute_item", "decorator")
_WRAPPERS = ("decorated_definition", "export_statement", "template_declaration")
_ANONYMOUS = ("arrow_function", "function_expression", "class")


def can_outline(path: str) -> bool:
    return _grammar(path) is not None


def definitions(path: str, text: str) -> list[Definition]:
    """In the order of the file. Empty for other languages, and past `MAX_CHARS`. Only LF ends a line."""
    return definitions_under(path, parse(path, text))


def parse(path: str, text: str) -> "Node | None":
    """The root of the syntax tree. None for other languages, and past `MAX_CHARS`."""
    grammar = _grammar(path)
    if grammar is None or len(text) > MAX_CHARS:
        return None
    from tree_sitter import Parser

    return Parser(_language(grammar)).parse(text.encode(errors="replace")).root_node


def definitions_under(path: str, root: "Node | None") -> list[Definition]:
    grammar = _grammar(path)
    return list(_walk(root, frozenset(grammar.kinds.split()))) if root and grammar else []


def _grammar(path: str) -> _Grammar | None:
    language = language_of(path)
    return _GRAMMARS.get(language.name) if language.kind == "code" else None


@cache
def _language(grammar: _Grammar) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{grammar.package}"), grammar.loader)())


def _walk(root: "Node", kinds: frozenset[str]) -> Iterator[Definition]:
    # A tree-sitter query would be shorter, but compiling one takes longer than this whole walk.
    waiting = [(node, 0) for node in reversed(root.named_children)]
    while waiting:
        node, depth = waiting.pop()
        name = _name(node) if node.type in kinds else ""
        if name:
            yield _definition(node, name, depth)
        if node.start_point[0] < node.end_point[0] or (depth == 0 and not name):
            waiting += ((child, depth + bool(name)) for child in reversed(node.named_children))


def _definition(node: "Node", name: str, depth: int) -> Definition:
    start, last = node.start_point[0], _last_row(node)
    is_function = any(word in node.type for word in ("function", "method", "constructor"))
    named, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    signature_start = named.start_point[0] if named else start
    signature_end = body.prev_sibling.end_point[0] if body and body.prev_sibling else signature_start
    while node.parent and (node.parent.type in _WRAPPERS or _starts_with(node.parent, node)):
        node = node.parent
    while (above := node.prev_named_sibling) and _introduces(above, node):
        node = above
    signature = (signature_start + 1, max(signature_start, signature_end) + 1)
    return Definition(name[:_MAX_NAME_CHARS], node.start_point[0] + 1, last + 1, depth, signature, is_function)


def _starts_with(parent: "Node", node: "Node") -> bool:
    """Whether the parent is the statement that holds the node, as `const f = ...` or Go's `type ...` does."""
    return parent.type.endswith(("_declaration", "_declarator")) and parent.start_point[0] == node.start_point[0]


def _introduces(above: "Node", node: "Node") -> bool:
    if not above.type.endswith(_PREAMBLES) or _last_row(above) + 1 != node.start_point[0]:
        return False
    before = above.prev_named_sibling
    return before is None or _last_row(before) < above.start_point[0]


def _last_row(node: "Node") -> int:
    row, column = node.end_point
    return row if column else row - 1


def _name(node: "Node") -> str:
    """Empty for what only looks like a definition: `struct x *p`, or a callback."""
    if node.type.endswith("_specifier") and not node.child_by_field_name("body"):
        return ""
    if node.type == "impl_item":
        return " for ".join(filter(None, (_field(node, "trait"), _field(node, "type"))))
    if node.type in _ANONYMOUS:
        return _field(node, "name") or _given_name(node)
    declarator = node.child_by_field_name("declarator")
    while declarator and declarator.type.endswith("_declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return _text(declarator) or _field(node, "name")


def _given_name(function: "Node") -> str:
    """What a function is assigned to, or the title in `test("title", () => ...)`."""
    holder = function.parent
    if holder is None:
        return ""
    if holder.type == "arguments":
        title = holder.named_children[0]
        return _text(title).strip("'\"`") if title.type in ("string", "template_string") else ""
    if holder.type == "export_statement":
        return "default"
    return next(filter(None, (_field(holder, field) for field in ("name", "key", "left", "property"))), "")


def _field(node: "Node", field: str) -> str:
    return _text(node.child_by_field_name(field))


def _text(node: "Node | None") -> str:
    return " ".join(node.text.decode(errors="replace").split()) if node and node.text else ""
