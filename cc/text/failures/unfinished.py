"""Tells a test runner that began and did not come to its end. Its other tests may have failed, or may not."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class RunFrame(NamedTuple):
    mark: str  # in every line that shows it to be running
    running: str
    ended: str


_FRAMES = (
    RunFrame("test session starts", r"=+ test session starts", r"\b(?:\d+ [a-z ]+|no tests .*) in [\d.]+ ?s|\[100%]$"),
    RunFrame("%]", r"\S.* \[ *\d\d?%]$", r"\b\d+ [a-z]+ in [\d.]+ ?s|\[100%]$"),  # a quiet pytest
    RunFrame("PASS ", r"^ ?PASS  ?\S+\.[cm]?[jt]sx?\b", r"^Tests: +.*\d+ total|^ *Test Files "),
    RunFrame(" RUN ", r"^ RUN  v\d", r"^ *Test Files |No test files found"),
    RunFrame("running ", r"^running \d+ tests?$", r"test result: "),
    RunFrame("=== RUN ", r"^=== RUN ", r"^(?:ok|FAIL|PASS)\b"),
    RunFrame("Test project ", r"^Test project ", r"% tests passed|No tests were found|^Total Tests: "),
    RunFrame("TAP version ", r"^TAP version \d", r"^1\.\.\d"),
)
_CLOSING_LINES = 200
# It has given up, and says so.
_STOPPED = re.compile(
    r"!{3,} (?:stopping after|KeyboardInterrupt|Interrupted|xdist.dsession.Interrupted|\S*Exit\b)"
    r"|^Test Suites: .* \d+ of \d+ total"
)


def is_unfinished(lines: Sequence[str]) -> bool:
    """Only the last run counts, since a test may print a part of another."""
    for mark, running, ended in _FRAMES:
        starts = (at for at in reversed(range(len(lines))) if mark in lines[at] and re.search(running, lines[at][:300]))
        start = next(starts, None)
        if start is not None and not any(re.search(ended, line[-300:]) for line in lines[start:]):
            return True
    return any(_STOPPED.search(line[:300]) for line in lines[-_CLOSING_LINES:] if "skipped" not in line)
