"""pytest names a test in up to three places: as it runs, above its traceback, and in the closing summary."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cc.core.results import TestId, TestResult
from cc.text.failures.readers.common import (
    FAILED,
    OUTCOMES,
    PASSED,
    Listed,
    block_after,
    failure,
    matches,
    totals_in,
    without_repeats,
)

_STATUS = r"(?P<status>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN|SUBFAILED)"
_NODE = r"(?P<node>[\w.][^:\n]{0,300}\.\w+::[^\s\[]+(?:\[.*?])?"
_IN_SUMMARY = re.compile(
    rf"(?:\[gw\d+] (?:\[[ \d%/]+] )?)?{_STATUS}(?P<subtest>[(\[].*?[)\]])? (?:\[[\d.]+s] )?"
    rf"{_NODE}|\S+\.py)(?: - (?P<why>.*))?$"
)
_AS_IT_RUNS = re.compile(rf"{_NODE})(?: <- \S+)? {_STATUS}(?: \((?P<why>.*)\))?(?: \[[\d.]+s])?(?: +\[[ \d%/]+])?$")
_PART = re.compile(r"=+ (\w[\w ]*) =+$")
_TRACEBACK = re.compile(r"_+ (?!_ )(ERROR collecting |ERROR at \w+ of |\[doctest] )?(.+) _+$")
_TRACEBACK_END = re.compile(r"_+ (?!_ ).+ _+$|=+ .* =+$|-+ Captured .* -+$")
_CAPTURED = re.compile(r"-+ Captured .* -+$")
_TOTALS = re.compile(r"(?:=+ )?(?:no tests ran|\d+ [a-z][a-z -]*(?:, \d+ [a-z][a-z -]*)*) in [\d.]+(?:s| seconds)\b")


def read(lines: Sequence[str]) -> Listed:
    named, rerun = [], set()
    for at, line in enumerate(lines):
        match = ("::" in line or ".py" in line) and (_IN_SUMMARY.match(line) or _AS_IT_RUNS.match(line))
        if match and match["status"] == "RERUN":
            rerun.add(id_of_node(match["node"]))
        elif match and not re.match(r"contains \d+ failed subtest", match["why"] or ""):
            outcome, test_id = OUTCOMES[match["status"].lower()], id_of_node(match["node"])
            if subtest := match.groupdict().get("subtest"):
                test_id = test_id._replace(name=f"{test_id.name} {subtest}")
            named.append(TestResult(test_id, outcome, match["why"] or "", lines=(at + 1,)))
    tests = {test.id: test for test in without_repeats(named)}
    totals = totals_in(lines, _TOTALS)
    for test in _with_tracebacks(lines, tests):
        tests[test.id] = test
    # Unless it is verbose, it only counts the reruns.
    failed = {test.id for test in tests.values() if test.outcome == FAILED}
    counts = (int(count) for at, _ in matches(_TOTALS, lines) for count in re.findall(r"(\d{1,9}) rerun", lines[at]))
    if not rerun and sum(counts) >= len(failed):
        rerun = failed
    for again in rerun & tests.keys():
        outcome = tests[again].outcome
        tests[again] = tests[again]._replace(flaky=outcome == PASSED, retried=outcome == FAILED)
    return Listed(list(tests.values()), totals)


def blank_captured_output(lines: list[str]) -> None:
    """What a test has printed may read like the results of any runner, even like a whole run of pytest."""
    last_totals = max((at for at, _ in matches(_TOTALS, lines)), default=-1)
    part, is_captured, is_nested = "", False, False
    for at, line in enumerate(lines):
        heading = _PART.match(line)
        if is_captured and heading and heading[1] in ("test session starts", part) and at < last_totals:
            is_nested = True
        elif is_nested:
            is_nested = not _TOTALS.match(line) and at < last_totals
        elif _CAPTURED.match(line):
            is_captured = True
            continue
        elif at == last_totals or (heading and not _TOTALS.match(line)) or _TRACEBACK.match(line):
            part, is_captured = heading[1] if heading else part, False
        if is_captured and at != last_totals:
            lines[at] = ""


def id_of_node(node: str) -> TestId:
    """Parameters may hold anything, `::` too."""
    file, _, rest = node.partition("::")
    path, bracket, parameters = rest.partition("[")
    *suites, name = path.split("::")
    return TestId(file.replace("\\", "/"), tuple(suites), name + bracket + parameters)


def _with_tracebacks(lines: Sequence[str], named: dict[TestId, TestResult]) -> Iterator[TestResult]:
    """A traceback's title lacks the file, so namesakes are told apart by the files in it, and then by their order."""
    waiting = defaultdict(list)
    for test in named.values():
        if test.outcome == FAILED:
            waiting[".".join((*test.id.suites, test.id.name)) or test.id.file].append(test)
    for at, phase, title in _titles(lines):
        block = block_after(lines, at, _TRACEBACK_END)
        trace = "\n".join(lines[block.start : block.stop])
        if waiting.get(title):
            test = next((test for test in waiting[title] if f"{test.id.file}:" in trace), waiting[title][0])
            waiting[title].remove(test)
        elif waiting:  # It is a second error of one test, or that of a test whose subtests have failed.
            continue
        else:
            test = TestResult(_id_of_title(phase, title, trace), FAILED, lines=(at + 1,))
        explained = failure(test.id, lines, test.lines[0] - 1, _errors(lines, block), trace)
        yield explained._replace(message=re.sub(r"(?m)^E\b *", "", explained.message) or test.message)


def _titles(lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    parts = [(at, match[1]) for at, match in matches(_PART, lines)]
    for (start, part), (end, _) in zip(parts, [*parts[1:], (len(lines), "")], strict=False):
        if part in ("FAILURES", "ERRORS"):
            for at, match in matches(_TRACEBACK, lines[start:end]):
                yield start + at, match[1] or "", match[2]


def _errors(lines: Sequence[str], block: range) -> list[int]:
    """Of a chain of exceptions, the last ended the test."""
    marked = [at for at in block if lines[at] == "E" or lines[at].startswith("E  ")]
    if not marked:  # as with --tb=native
        return [at for at in block if re.match(r"[\w.]+(?:Error|Exception)\b", lines[at])][-1:]
    start = len(marked) - 1
    while start and marked[start - 1] == marked[start] - 1:
        start -= 1
    return marked[start:]


def _id_of_title(phase: str, title: str, trace: str) -> TestId:
    """With no summary, the file is that of the outermost frame, unless that is a fixture's."""
    if "collecting" in phase:
        return TestId(title, (), "")
    frame = None if phase else re.search(r"(?m)^(?!\.\./|/)(\S+\.py):\d+:", trace)
    path, bracket, parameters = title.partition("[")
    return id_of_node(f"{frame[1] if frame else ''}::{path.replace('.', '::')}{bracket}{parameters}")
