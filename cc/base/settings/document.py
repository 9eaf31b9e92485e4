"""Reads a YAML file against type annotations, so that every mistake is named with its line."""

import os
import re
import typing
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from cc.base.settings.schema import GUARD_KEYS, KEYS, MODEL_USES
from cc.base.settings.values import check_range, is_scalar, normal_key, parse_scalar, suggestion, without_none
from cc.core.errors import Error

MAX_BYTES = 1_000_000
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^${}]*))?\}")


class SettingsError(Error):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")
        self.line = line
        self.problem = problem


def compose(data: bytes, path: Path) -> yaml.Node | None:
    """The YAML's tree of nodes, which know their lines. None for an empty file."""
    if len(data) > MAX_BYTES:
        raise Error(f"{path} is larger than {MAX_BYTES:,} bytes, so it cannot be a settings file.")
    try:
        node: yaml.Node | None = yaml.compose(data, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, (error.context, error.problem)))
        advice = " Indent with spaces." if "'\\t'" in problem else ""
        raise SettingsError(path, line, f"not valid YAML: {problem}.{advice}") from None
    except yaml.YAMLError:
        raise Error(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, OverflowError):
        raise Error(f"{path} contains an invalid backslash escape. Use single quotes there.") from None
    except RecursionError:
        raise Error(f"{path} is nested too deeply to be read.") from None
    return None if node is None or _is_null(node) else node


class Document:
    def __init__(self, path: Path, *, expand: bool) -> None:
        self._path = path
        self._expand = expand
        self.unset_variables: list[str] = []

    def entries(self, node: yaml.Node, what: str, known: Collection[str] | None = None) -> dict[str, yaml.Node]:
        """A mapping's values by key, without the empty ones.

        A repeated key is an error, and so is one that is not `known`.
        """
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, f"{what} must hold 'key: value' lines.")
        found: dict[str, yaml.Node] = {}
        for key_node, value_node in node.value:
            written = self.read(key_node, str, "a key")
            key = written if known is None else normal_key(written)
            if known is not None and key not in known:
                raise self.error(key_node, f"unknown key '{written}'. {suggestion(key, known)}")
            if key in found:
                raise self.error(key_node, f"'{written}' is set twice. Remove one.")
            found[key] = value_node
        return {key: value for key, value in found.items() if not _is_null(value)}

    def read(self, node: yaml.Node, hint: Any, name: str) -> Any:
        """The node as a scalar, a tuple, a mapping or a named tuple, as the annotation says."""
        hint = without_none(hint)
        if is_scalar(hint):
            return self._scalar(node, hint, name)
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is tuple:
            if _is_keyed_by_name(node):
                raise self.error(node, f"'{name}' is a list. Begin each entry with '- '.")
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            return tuple(self.read(item, arguments[0], name) for item in items if not _is_null(item))
        if origin is Mapping:
            entries = self.entries(node, f"'{name}'")
            for key in entries.keys() & GUARD_KEYS:
                raise self.error(entries[key], f"'{key}' stands inside '{name}'. Take away its indentation.")
            return {key: self.read(value, arguments[1], key) for key, value in entries.items()}
        hints = hint.__annotations__
        entries = self.entries(node, f"'{name}'", hints)
        if missing := [key for key in hints if key not in entries and key not in hint._field_defaults]:
            raise self.error(node, f"'{name}' needs '{missing[0]}'.")
        return hint(**{key: self.read(value, hints[key], key) for key, value in entries.items()})

    def setting(self, key: str, node: yaml.Node) -> Any:
        value = self.read(node, KEYS[key].type, key)
        if key in GUARD_KEYS:
            for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
                if problem := self._doubt(key, item, in_list=item is not node):
                    raise self.error(item, f"'{key}' {problem}.")
        if key == "models":
            self.entries(node, "'models'", MODEL_USES)
        if key in ("models", "providers"):
            value = {name.lower(): entry for name, entry in value.items()}
        try:
            check_range(key, value)
        except ValueError as error:
            raise self.error(node, f"'{key}' {error}.") from None
        return value

    def error(self, node: yaml.Node, problem: str) -> Error:
        return SettingsError(self._path, node.start_mark.line + 1, problem)

    def _doubt(self, key: str, node: yaml.Node, *, in_list: bool) -> str:
        """Why an entry that is valid YAML would not match what its author meant, or nothing."""
        if _is_null(node):
            return ""
        text, style = node.value, getattr(node, "style", None)
        is_folded = not style and node.start_mark.line != node.end_mark.line
        is_verbose = text.startswith("(?x")
        if is_folded or ("\n" in text.strip() and key != "redact_patterns") or (not in_list and text.startswith("-")):
            return "has entries that run together. Begin each with '- ', at the same indentation"
        if key == "ignore" and (", " in text or (not in_list and not style and " " in text)):
            return "has several patterns in one entry. Give each a line that begins with '- '"
        if key == "redact_patterns" and style in ("|", ">") and "\n" in text and not is_verbose:
            return "has a line break in a pattern. Give each a line that begins with '- '"
        if "\b" in text:
            return "has \\b in double quotes, where it is a backspace. Use single quotes"
        if key == "redact_patterns":
            try:
                check_range(key, (self._scalar(node, str, key),))
            except ValueError as error:
                return str(error)
        # A denied command may name a variable of the shell.
        for variable in _VARIABLE.finditer(text if key != "deny" else ""):
            if not self._expand:
                return f"uses {variable[0]}, which is expanded only in a trusted project. Run: cc config trust"
            if variable[2] is None and not os.environ.get(variable[1]):
                return f"uses {variable[0]}, which is not set"
        return ""

    def _scalar(self, node: yaml.Node, hint: Any, name: str) -> Any:
        if not isinstance(node, yaml.ScalarNode):
            raise self.error(
                node, f"'{name}' must be a single value. Put it in quotes if it contains ': ' or brackets."
            )
        text = _VARIABLE.sub(self._variable, node.value) if self._expand else node.value
        try:
            return parse_scalar(text, hint)
        except ValueError as error:
            # The value is quoted as it was written: a variable may hold a secret.
            raise self.error(node, f"'{name}' {str(error).replace(repr(text), repr(node.value))}.") from None

    def _variable(self, match: re.Match[str]) -> str:
        if match[2] is not None:
            return os.environ.get(match[1]) or match[2]
        if match[1] not in os.environ:
            self.unset_variables.append(match[1])
        return os.environ.get(match[1], "")


def _is_keyed_by_name(node: yaml.Node) -> bool:
    """As other programs list their servers."""
    return isinstance(node, yaml.MappingNode) and all(isinstance(value, yaml.MappingNode) for _, value in node.value)


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"
