"""The reader for a runner that gives each test one line, and whose row in the table has the pattern for it."""

import re
from collections.abc import Sequence

from cc.core.results import Place, TestId, TestResult
from cc.text.failures.readers.common import (
    FAILED,
    OUTCOMES,
    SKIPPED,
    Listed,
    block_after,
    failure,
    matches,
    without_repeats,
)


def read(lines: Sequence[str], test: str, detail_end: str, end: str) -> Listed:
    """`test` has the groups `name` and `status`, and may have `file`, `suite`, `line` and `message`."""
    tests = []
    for at, match in matches(re.compile(test), lines):
        found = {name: value for name, value in match.groupdict().items() if value}
        suites = tuple(found["suite"].split(" > ")) if "suite" in found else ()
        test_id = TestId(found.get("file", "").removeprefix("./"), suites, found["name"])
        outcome = SKIPPED if "skipped" in found else OUTCOMES.get(found.get("status", "").lower(), FAILED)
        result = TestResult(test_id, outcome, lines=(at + 1,))
        if outcome == FAILED and detail_end:
            result = failure(test_id, lines, at, block_after(lines, at, re.compile(detail_end)))
        if "line" in found:
            result = result._replace(place=Place(test_id.file, int(found["line"])))
        tests.append(result._replace(message=result.message or found.get("message", "")))
    tests = without_repeats(tests)
    return Listed.whole(tests) if end and any(matches(re.compile(end), lines)) else Listed(tests)
