"""Learns what a harness puts before the lines of the tools that it runs. Harnesses nest, and so do their prefixes."""

import re
from collections import Counter
from collections.abc import Sequence

from cc.text.logs.scan import kinds

_FIELD = re.compile(
    r" {0,8}(?:\[[^]]{1,70}] ?"
    r"|(?:\w{3} +\d\d? |[A-Z]?[\d/-]{4,10}[T ])?\d\d?:\d\d:\d\d\S{0,16} "
    r"|(?:INFO|DEBUG|TRACE|NOTICE)(?: +[-|:] |:? )"
    r"|(?:[^\s:|]{1,40} ){0,3}?[^\s:|]{1,50}(?:(?::\d+)?: | {1,20}\| )|\d+>)"
)
_SURE = re.compile(r"\d:\d\d:\d\d|INFO|DEBUG")
_LEAST_LINES = 8
_LEAST_SHARE = 0.15
_MAX_DEPTH = 5
_SAMPLED_LINES = 60
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789 ")
_HARMLESS = kinds.INDENTED | kinds.LOCATION | kinds.PROGRESS


def without_prefixes(lines: Sequence[str]) -> list[str]:
    """For one stretch of a log. A prefix is a field that opens many lines, and says nothing about how they went."""
    bodies = list(lines)
    open_ = list(range(len(bodies)))
    for _ in range(_MAX_DEPTH):
        stride = len(open_) // _SAMPLED_LINES + 1
        if not (prefixes := _common_fields([bodies[at] for at in open_[::stride]], _LEAST_LINES / stride)):
            break
        fields = ((at, _FIELD.match(bodies[at])) for at in open_)
        ends = {at: field.end() for at, field in fields if field and field[0].translate(_WITHOUT_DIGITS) in prefixes}
        for at, end in ends.items():
            bodies[at] = bodies[at][end:]
        open_ = list(ends)
    return bodies


def without_prefix(line: str) -> str:
    """For a line by itself, where only a field with a time or a level is sure to be a prefix."""
    for _ in range(_MAX_DEPTH):
        if not ((field := _FIELD.match(line)) and _SURE.search(field[0])):
            break
        line = line[field.end() :]
    return line


def _common_fields(lines: Sequence[str], least: float) -> set[str]:
    fields = [field[0] for line in lines if (field := _FIELD.match(line))]
    examples = {field.translate(_WITHOUT_DIGITS): field for field in fields}
    counts = Counter(field.translate(_WITHOUT_DIGITS) for field in fields)
    return {
        shape
        for shape, count in counts.items()
        if count >= max(least, len(lines) * _LEAST_SHARE) and not kinds.classify(f"{examples[shape]}x") & ~_HARMLESS
    }
