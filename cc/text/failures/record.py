"""Makes the record of a run from what it printed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from cc.core.results import Diagnostic, Place, RunRecord, TestId, TestOutcome, TestResult
from cc.core.wording import counted
from cc.text.failures.identity import key_of
from cc.text.failures.readers.common import Listed
from cc.text.failures.runners import RUNNERS

MAX_CHARS = 20_000_000
_MAX_LINE_CHARS = 4001
# What Turborepo, pnpm, Compose and BuildKit put before the lines of the jobs that they run side by side, or a clock.
_WRAPPER = re.compile(
    r"(?P<package>[@\w./-]{1,60})[: ](?:build|test|lint)[\w:-]{0,20}:(?: |$)"
    r"|(?P<job>[\w.-]{2,40}[-_]\d+(?= +\|)|#\d+(?= \d+\.\d+ ))(?: +\| ?| \d+\.\d+ )"
    r"|\[?(?:\d+[-/]\d+[-/]\d+[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?]? "
)
_LEAST_WRAPPED_LINES = 3
_GO_EVENTS = ('{"Time":', '{"ImportPath":')


class _Stream(NamedTuple):
    """The lines of one of the jobs that ran side by side, without their prefix."""

    package: str
    lines: list[str]
    numbers: list[int]


def read_record(text: str) -> RunRecord:
    """`text` is cleaned. Of more than `MAX_CHARS`, only the end is read."""
    skipped = text.count("\n", 0, max(0, len(text) - MAX_CHARS))
    lines = text.split("\n")
    record = record_of_lines(lines[skipped:], range(skipped + 1, len(lines) + 1))
    return cut_short(record) if skipped else record


def record_of_lines(lines: Sequence[str], numbers: Sequence[int]) -> RunRecord:
    from cc.text.failures.diagnostics import read_diagnostics

    streams = list(_streams(lines, numbers))
    record = record_of_lists([listed for stream in streams for listed in _tests_of(stream)])
    diagnostics: list[Diagnostic] = []
    counts_agree = []
    for stream in streams:
        found, is_complete = read_diagnostics(stream.lines)
        diagnostics += (diagnostic._replace(line=stream.numbers[diagnostic.line - 1]) for diagnostic in found)
        if found or is_complete:
            counts_agree.append(is_complete)
    if record.failed:  # Lines that only have a place are then a test's messages and frames.
        diagnostics = [diagnostic for diagnostic in diagnostics if diagnostic.severity]
    return record._replace(diagnostics=tuple(diagnostics), diagnostics_complete=all(counts_agree or [False]))


def tests_in(text: str) -> list[tuple[str, Listed]]:
    """What each runner has printed, for a caller that has no use for the diagnostics."""
    lines = text[-MAX_CHARS:].split("\n")
    return tests_in_lines(lines, range(1, len(lines) + 1))


def tests_in_lines(lines: Sequence[str], numbers: Sequence[int]) -> list[tuple[str, Listed]]:
    return [listed for stream in _streams(lines, numbers) for listed in _tests_of(stream)]


def failed_tests(text: str) -> list[TestId]:
    return [test.id for test in record_of_lists(tests_in(text)).failed]


def record_of_lists(lists: Sequence[tuple[str, Listed]]) -> RunRecord:
    """One runner may run another, as CTest runs GoogleTest. A test that both name counts once."""
    lists = [(runner, listed) for runner, listed in lists if not listed.is_stray] or lists
    tests: list[TestResult] = []
    totals, is_finished, is_complete = Counter[TestOutcome](), bool(lists), bool(lists)
    named_by: dict[str, str] = {}
    for runner, listed in lists:
        own = listed.tests
        if len(lists) > 1:
            own = [test for test in own if named_by.setdefault(key_of(test.id), runner) == runner]
        if listed.tests and not own:
            continue
        tests += own
        totals += listed.totals or Counter()
        is_finished &= listed.totals is not None
        is_complete &= listed.totals == Counter(test.outcome for test in listed.tests)
    runners = tuple(dict.fromkeys(runner for runner, _ in lists))
    return RunRecord(tuple(tests), (), runners, dict(totals) if is_finished else None, is_complete)


def in_project(record: RunRecord, root: PurePath) -> RunRecord:
    """With paths from the project's root, in place of those that a runner has given in full."""

    def relative(path: str) -> str:
        return path.removeprefix(f"{root}/")

    def moved(place: Place) -> Place:
        return place._replace(path=relative(place.path))

    tests = (
        test._replace(id=test.id._replace(file=relative(test.id.file)), place=test.place and moved(test.place))
        for test in record.tests
    )
    diagnostics = (diagnostic._replace(place=moved(diagnostic.place)) for diagnostic in record.diagnostics)
    return record._replace(tests=tuple(tests), diagnostics=tuple(diagnostics))


def distinct_tests(tests: list[TestResult]) -> list[TestResult]:
    """A step may run its tests several times, as tox does for each Python."""
    first: dict[tuple[object, ...], TestResult] = {}
    for test in tests:
        first.setdefault((test.id, test.place and test.place.line), test)
    return list(first.values())


def cut_short(record: RunRecord) -> RunRecord:
    """For a run that was stopped, or of whose output a part is missing."""
    return record._replace(totals=None, tests_complete=False, diagnostics_complete=False)


def tally(record: RunRecord) -> str:
    """`2 failed, 214 passed`, or `12 errors`. Empty where the numbers are not known."""
    parts = []
    for outcome in TestOutcome:
        if count := (record.totals or {}).get(outcome):
            parts.append(f"{count:,} {'expected to fail' if outcome == TestOutcome.EXPECTED_FAILURE else outcome}")
    if record.diagnostics_complete and record.errors:
        parts.append(counted(len(record.errors), "error"))
    return ", ".join(parts)


def _streams(lines: Sequence[str], numbers: Sequence[int]) -> Iterable[_Stream]:
    wrappers = list(map(_WRAPPER.match, lines))
    counts = Counter(wrapper.group("package", "job") for wrapper in wrappers if wrapper)
    unwrapped = _Stream("", [], [])
    streams: dict[tuple[str | None, ...], _Stream] = {(None, None): unwrapped}
    for line, number, wrapper in zip(lines, numbers, wrappers, strict=True):
        stream = unwrapped
        if wrapper and counts[job := wrapper.group("package", "job")] >= _LEAST_WRAPPED_LINES:
            stream = streams.get(job) or streams.setdefault(job, _Stream(wrapper["package"] or "", [], []))
            line = line[wrapper.end() :]
        if line.startswith(_GO_EVENTS):
            package, line = _of_go_event(line)
            stream = streams.get((None, package)) or streams.setdefault((None, package), _Stream("", [], []))
        stream.lines.append(line[:_MAX_LINE_CHARS].removeprefix("##[error]").rstrip())
        stream.numbers.append(number)
    for stream in streams.values():
        if any("- Captured " in line for line in stream.lines):
            from cc.text.failures.readers.pytest import blank_captured_output

            blank_captured_output(stream.lines)
    return streams.values()


def _of_go_event(line: str) -> tuple[str, str]:
    """The package and the text in a line of `go test -json`, where the packages take turns."""
    import json

    try:
        event = json.loads(line)
    except ValueError:
        return "", line
    return str(event.get("Package") or event.get("ImportPath")), str(event.get("Output", ""))


def _tests_of(stream: _Stream) -> Iterator[tuple[str, Listed]]:
    text = "\n".join(("", *stream.lines, ""))
    for runner in RUNNERS:
        if not any(mark in text for mark in runner.marks):
            continue
        listed = import_module(f"cc.text.failures.readers.{runner.reader}").read(stream.lines, *runner.patterns)
        is_framed = runner.frame and re.search(rf"(?m)^(?:{runner.frame})", text)
        if listed.tests or listed.totals is not None or is_framed:
            # Node prints TAP where there is no terminal.
            name = "node" if runner.name == "tap" and "\n# duration_ms " in text else runner.name
            is_stray = listed.totals is None and not is_framed
            yield name, Listed([_located(test, stream) for test in listed.tests], listed.totals, is_stray)


def _located(test: TestResult, stream: _Stream) -> TestResult:
    if stream.package:
        test = test._replace(id=test.id._replace(suites=(stream.package, *test.id.suites)))
    return test._replace(lines=tuple(stream.numbers[line - 1] for line in test.lines))
