"""Reads a program's arguments against the options that are known to be harmless."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class NotReadOnly(Exception):
    """The command may write or run something. An allow rule overrides this."""


class Arguments(NamedTuple):
    options: list[tuple[str, str]]  # each name with its value, which may be empty
    operands: list[str]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]


def read_options(words: Sequence[str], known: str, *, leading: bool = False) -> Arguments:
    """Raises `NotReadOnly` for any other option. Unlike `getopt`, it takes no abbreviation: `--pre` is no `--pretty`.

    In `known`, `-ab` names two flags, `-n=` and `--lines=` take a value, `-U?` and `--color?` may have one attached,
    and `-#` stands for a count such as `-5`. With `leading`, options end at the first operand.
    """
    kinds = option_kinds(known)
    found = Arguments([], [])
    rest = list(words)
    while rest:
        word = rest.pop(0)
        if word == "--":
            break
        if word == "-" or not word.startswith("-"):
            found.operands.append(word)
            if leading:
                break
        elif "-#" in kinds and re.fullmatch("-[0-9]+", word):
            found.options.append(("-#", word[1:]))
        else:
            found.options.extend(_long(word, kinds, rest) if word.startswith("--") else _short(word, kinds, rest))
    found.operands.extend(rest)
    return found


def option_kinds(known: str) -> dict[str, str]:
    """Each option's name, with the mark that says whether it takes a value."""
    kinds = {}
    for entry in known.split():
        name = entry.rstrip("=?")
        for option in [name] if name.startswith("--") else [f"-{letter}" for letter in name[1:]]:
            kinds[option] = entry[len(name) :]
    return kinds


def _long(word: str, kinds: dict[str, str], rest: list[str]) -> list[tuple[str, str]]:
    name, equals, attached = word.partition("=")
    return [(name, _value(name, attached, [] if equals else rest) if _kind(name, kinds) == "=" else attached)]


def _short(word: str, kinds: dict[str, str], rest: list[str]) -> list[tuple[str, str]]:
    options: list[tuple[str, str]] = []
    for position, letter in enumerate(word[1:], 2):
        name, attached = f"-{letter}", word[position:]
        if kind := _kind(name, kinds):
            return [*options, (name, _value(name, attached, rest) if kind == "=" else attached)]
        options.append((name, ""))
    return options


def _value(name: str, attached: str, rest: list[str]) -> str:
    """Programs differ on a value that is empty, starts with `=`, or looks like another option."""
    value = attached or (rest.pop(0) if rest and not re.match("-[^0-9]", rest[0]) else "")
    if not value or (value.startswith("=") and value != "="):
        raise NotReadOnly(f"the value of the option {name} is unclear")
    return value


def _kind(name: str, kinds: dict[str, str]) -> str:
    if name not in kinds:
        raise NotReadOnly(f"the option {name} is not known to be read-only")
    return kinds[name]
