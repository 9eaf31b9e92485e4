"""The Test Anything Protocol, as `node --test`, tape, node-tap, Perl and bats print it."""

import re
from collections.abc import Iterator, Sequence

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import (
    EXPECTED_FAILURE,
    FAILED,
    PASSED,
    SKIPPED,
    Headings,
    Listed,
    block_after,
    failure,
    place_in,
)

_POINT = re.compile(r"( *)(not )?ok (\d+)(?: -)?(?: (.*?))??(?: # (?:(?i:(skip|todo))\S* ?(.*)|time=.*))?$")
_SUBTEST = re.compile(r"( *)# Subtest: (.*)")
_PLAN = re.compile(r"1\.\.(\d{1,9})(?: #.*)?$")
_PROVE_FILE = re.compile(r"(\S+\.t) \.{2,}(?: (\S+))?")
_PERL_FAILURE = re.compile(r"#   Failed test '(.*)'$")
_NEXT_POINT = re.compile(r" *(?:(?:not )?ok \d|1\.\.\d|# Subtest: )")
_FIELD = re.compile(r" *(\w+): *(.*)")
_SAYING = ("error", "message", "operator", "expected", "actual", "found", "wanted", "diff")


def read(lines: Sequence[str]) -> Listed:
    tests: list[TestResult] = []
    suites = Headings()
    seen: set[tuple[TestId, str, str]] = set()
    file, comment, planned, points = "", "", None, 0
    is_tape = any(line.startswith("# pass  ") for line in lines) or _is_unfinished_tape(lines)
    is_node = any(line.startswith("# duration_ms ") for line in lines)
    starts: dict[int, int] = {}  # by indentation: how many tests came before the subtest that is open there
    for at, line in enumerate(lines):
        if subtest := _SUBTEST.match(line):
            suites.open(len(subtest[1]), _unescaped(subtest[2]))
            starts[len(subtest[1])] = len(tests)
        elif point := _POINT.match(line):
            indent, name = len(point[1]), _unescaped(point[4] or "") or point[3]
            points += indent == 0
            # tape has no subtests, but puts the name of each test in a comment above its assertions.
            path = (comment,) if is_tape and comment else suites.above(indent)
            test = TestId(file, path, name)
            if not is_node and (test, point[2], point[3]) in seen:  # A script has picked it out, and printed it again.
                continue
            seen.add((test, point[2], point[3]))
            tests += _result(test, point, lines, at, tests[starts.pop(indent, len(tests)) :])
        elif plan := _PLAN.match(line):
            planned = (planned or 0) + int(plan[1])
        elif heading := _PROVE_FILE.match(line):
            file = heading[1]
        elif line.startswith("# "):
            comment = line[2:]
    if not points and file:
        return Listed(list(_under_quiet_prove(lines)))
    return Listed.whole(tests) if planned == points else Listed(tests)


def _is_unfinished_tape(lines: Sequence[str]) -> bool:
    """After a crash, its totals are missing. Other producers have subtests, or give their plan first."""
    return "TAP version 13" in lines and not any(_SUBTEST.match(line) or _PLAN.match(line) for line in lines)


def _result(
    test: TestId, point: re.Match[str], lines: Sequence[str], at: int, inner: list[TestResult]
) -> list[TestResult]:
    """None for a suite, unless it has failed for a reason of its own."""
    is_ok, directive = not point[2], (point[5] or "").lower()
    block = block_after(lines, at, _NEXT_POINT)
    fields = _fields(lines, block)
    is_suite = bool(inner) or "suite" in _value(lines, fields, "type")
    if is_suite and (is_ok or directive or any(one.outcome == FAILED for one in inner)):
        return []
    if directive or is_ok:
        outcome = PASSED if is_ok else EXPECTED_FAILURE
        return [TestResult(test, SKIPPED if directive == "skip" else outcome, point[6] or "", lines=(at + 1,))]
    where = place_in(_value(lines, fields, "location") or _value(lines, fields, "at"), test)
    if where and not test.file:
        test = test._replace(file=where.path)
    if is_suite:
        test = TestId(test.file, (*test.suites, test.name), "")
    said = [number for name in _SAYING for number in fields.get(name, ()) if not lines[number].endswith((" |-", " |"))]
    if not said:
        said = fields.get("stack", [])[1:] or [number for number in block if lines[number].lstrip().startswith("# ")]
    result = failure(test, lines, at, said, _value(lines, fields, "stack"))
    message = re.sub(r"(?m)^(?:# +|(?:error|message): +)", "", result.message)
    if kind := _value(lines, fields, "name"):
        message = f"{kind}: {message}"
    return [result._replace(message=message, place=result.place or where)]


def _fields(lines: Sequence[str], block: range) -> dict[str, list[int]]:
    """The lines of each field in the YAML below a test."""
    if not block or lines[block.start].strip() != "---":
        return {}
    indent = lines[block.start].index("-")
    fields: dict[str, list[int]] = {}
    current: list[int] = []
    for at in block[1:]:
        if lines[at][indent:] == "...":
            break
        # tape indents its fields further than the line that opens them.
        if (field := _FIELD.match(lines[at])) and (not fields or field.start(1) == indent):
            indent, current = field.start(1), fields.setdefault(field[1], [])
        if lines[at].strip() != "...":
            current.append(at)
    return fields


def _value(lines: Sequence[str], fields: dict[str, list[int]], name: str) -> str:
    return "\n".join(lines[at] for at in fields.get(name, ())).partition(":")[2].strip(" '")


def _under_quiet_prove(lines: Sequence[str]) -> Iterator[TestResult]:
    """prove keeps the protocol to itself, but lets through what Test::More says of a failure."""
    for at, line in enumerate(lines[:-1]):
        if (named := _PERL_FAILURE.match(line)) and (where := re.match(r"#   at (\S+) line \d", lines[at + 1])):
            block = block_after(lines, at + 1, re.compile(r"(?!#  )|#   Failed"))
            result = failure(TestId(where[1], (), named[1]), lines, at, block, lines[at + 1])
            yield result._replace(message=re.sub(r"(?m)^# +", "", result.message))


def _unescaped(name: str) -> str:
    return re.sub(r"\\([#\\])", r"\1", name)
