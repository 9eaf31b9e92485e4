"""How formatters and coverage tools say that a check has failed. Few use the word "error", or name a line."""

import re
from collections.abc import Sequence

_MARKS = ("format", "sorted", "tyle", "Diff in ", "overage", "[warn] ")
_OF_A_FILE = re.compile(
    r"(?i)^would reformat:? \S|^unformatted: |^Diff in |should be clang-formatted|\S Imports are incorrectly sorted"
)
_OF_PRETTIER = re.compile(r"\[warn] \S+$")
_OF_ALL_FILES = re.compile(
    r"(?i)\b[1-9]\d* files? would be reformatted|Code style issues found|not (?:properly|correctly) formatted"
    r"|format violations"
)
_OF_COVERAGE = re.compile(
    r"(?i)Required test coverage .* not reached|^Coverage failure"
    r"|coverage (?:threshold )?for .*(?:not met|does not meet)"
)


def failed_checks(lines: Sequence[str]) -> list[int]:
    """The indexes of those lines: one for each file where the tool names them."""
    marked = [(at, line[:300]) for at, line in enumerate(lines) if any(mark in line for mark in _MARKS)]
    files, totals, coverage = (
        [at for at, line in marked if pattern.search(line)] for pattern in (_OF_A_FILE, _OF_ALL_FILES, _OF_COVERAGE)
    )
    if totals:
        files += (at for at, line in marked if _OF_PRETTIER.match(line))
    return sorted((*(files or totals), *coverage))
