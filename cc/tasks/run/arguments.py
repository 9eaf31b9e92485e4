"""Tells the options of `cc run` from its command. It runs before the command starts, so it imports little."""

import os

_WITH_VALUE = ("--chars", "--hook")


def split_run_arguments(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Our options and the command, from what follows `run`. An unknown option is ours, for the parser to refuse."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("-") and arguments[at] not in ("-", "--"):
        at += 2 if arguments[at] in _WITH_VALUE else 1
    options, command = arguments[:at], arguments[at:]
    if command[:1] == ["--"]:
        del command[0]
    return options, command


def is_program(word: str) -> bool:
    paths = [word] if "/" in word else (os.path.join(folder, word) for folder in os.get_exec_path())
    return any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths)
