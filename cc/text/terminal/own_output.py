"""Recognises our own calls and answers, so that asking twice still sees the failure."""

import re
from collections.abc import Sequence

from cc.text.terminal.prompts import entry_at

# How our note on what we read begins. On a screen, what follows it is our answer, and then the count of tokens.
NOTE_OPENING = "using "
_CLOSING_NOTE = re.compile(r"cc: .* tokens in")
# As in the launcher, `cc` with an option or a file name is the compiler.
_CALL = re.compile(
    r"""(?:^|\|&?\s*)(?:\w+=\S*\s+|command\s+)*(?:\S*/)?
        (?:cc-ai(?:\s|$) | cc(?:$|\s+(?:-h$|--help$|\w[\w-]*(?:\s|$)|["'][^"']*\s)))""",
    re.VERBOSE,
)


def is_call(line: str) -> bool:
    """Whether the line is one pipeline with us in it. `cc run` counts as the command that it runs."""
    return bool(_CALL.search(line)) and not is_list(line) and not is_run(line)


def is_run(line: str) -> bool:
    return bool(re.search(r"(?:^|[\s;&/])cc(?:-ai)? +run +(?!.*\| *cc(?:-ai)? )", line))


def is_list(line: str) -> bool:
    return bool(re.search(r";|&&|\|\|", re.sub(r"""(["']).*?\1""", "", line)))


def is_note(row: str) -> bool:
    return row.startswith(f"cc: {NOTE_OPENING}")


def before_answer(rows: Sequence[str]) -> Sequence[str]:
    return rows[: next((index for index, row in enumerate(rows) if is_note(row)), len(rows))]


def without_answers(rows: Sequence[str]) -> list[str]:
    """An answer may show commands after a prompt sign, which would pass for commands that ran."""
    kept: list[str] = []
    start = None
    for row in rows:
        if start is not None and _CLOSING_NOTE.match(row):
            del kept[start:]
            start = None
        elif start is not None and (entry := entry_at([row], 0)) and is_call(entry.typed):
            start = None  # That answer broke off.
        kept.append(row)
        if is_note(row):
            start = len(kept)
    return kept
