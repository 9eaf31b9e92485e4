"""What the readers share: the result of reading, a failure's message and place, totals, and indented lists."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cc.core.results import Place, TestId, TestOutcome, TestResult

FAILED, PASSED, SKIPPED = TestOutcome.FAILED, TestOutcome.PASSED, TestOutcome.SKIPPED
EXPECTED_FAILURE = TestOutcome.EXPECTED_FAILURE
MAX_MESSAGE_LINES = 30
_MAX_BLOCK_LINES = 2000

_WORDS = {
    FAILED: "failed failing fail failure failures error errors cancelled subfailed ✖ ✕ × ✗",
    PASSED: "passed passing pass ok xpassed xpass ✔ ✓ √",
    SKIPPED: "skipped skip pending ignored todo ○ ✎ ↓ □ ﹣ -",
    EXPECTED_FAILURE: "xfailed xfail expected",
}
OUTCOMES = {word: outcome for outcome, words in _WORDS.items() for word in words.split()}

# A line of a stack trace, or of the source that is quoted with one.
_FRAME = re.compile(r"\s*(?:at \S.*[\d)\]] ?\{?$|❯ \S|>? *\d+ ?\||stack backtrace:|note: run with|goroutine \d+ \[)")
_PLACE = re.compile(
    r'File "([^"\n]+)", line (\d{1,7})'
    # Only a path from the root may hold a space, since only there is its beginning plain.
    r"|(?<![\w./\\@+~:-])((?:(?:\w:\\|/)(?:[\w./\\@+~-]| (?![/ ])){1,300}?|[\w./\\@+~-]{1,300})\.[A-Za-z]\w{0,5})"
    r"(?::line |:| line )(\d{1,7})(?::(\d{1,4}))?"
)
_LIBRARY = re.compile(r"node_modules|-packages[/\\]|lib/python\d|^/rustc/|/src/(?:runtime|testing)/|^internal/")


class Listed(NamedTuple):
    """The tests that one runner has named."""

    tests: list[TestResult]
    totals: Counter[TestOutcome] | None = None  # None unless it came to its end, and counted them
    is_stray: bool = False  # Nothing else shows that the runner ran, so a test may have printed these lines.

    @property
    def failed(self) -> list[TestResult]:
        return [test for test in self.tests if test.outcome == FAILED]

    @classmethod
    def whole(cls, tests: list[TestResult]) -> "Listed":
        """For a runner that is known to have named every test."""
        return cls(tests, Counter(test.outcome for test in tests))


def failure(test: TestId, lines: Sequence[str], heading: int, block: Iterable[int], trace: str = "") -> TestResult:
    """`heading` and `block` are indexes into `lines`. The block is the message, and then any stack trace."""
    block = list(block)
    said = _message_lines(lines, block)
    place = place_in(trace or "\n".join(lines[at] for at in block), test)
    message = "\n".join(lines[at].strip() for at in said)
    return TestResult(test, FAILED, message, place, tuple(at + 1 for at in (heading, *said)))


def message_in(text: str) -> str:
    """A failure's words without its stack trace."""
    lines = text.split("\n")
    return "\n".join(lines[at].strip() for at in _message_lines(lines, range(len(lines))))


def _message_lines(lines: Sequence[str], block: Iterable[int]) -> list[int]:
    said: list[int] = []
    for at in block:
        if len(said) == MAX_MESSAGE_LINES or (said and _FRAME.match(lines[at])):
            break
        if lines[at].strip():
            said.append(at)
    return said


def place_in(trace: str, test: TestId) -> Place | None:
    """Where the test's own file fails, or else the first place that is in no library."""
    places = []
    trace = re.sub(r"file://(\S*)", lambda address: address[1].replace("%20", " "), trace)
    if " " in test.file and (own_place := re.search(rf"{re.escape(test.file)}:(\d{{1,7}})(?::(\d{{1,4}}))?", trace)):
        return Place(test.file, int(own_place[1]), int(own_place[2] or 0))
    for quoted, quoted_line, path, line, column in _PLACE.findall(trace):
        if not _LIBRARY.search(quoted or path):
            places.append(Place((quoted or path).removeprefix("./"), int(quoted_line or line), int(column or 0)))
    own = {_stem(test.file), *re.findall(r"\w+", " ".join(test.suites))}
    return next((place for place in places if _stem(place.path) in own), places[0] if places else None)


def block_after(lines: Sequence[str], heading: int, end: re.Pattern[str]) -> range:
    """The lines up to the next one that matches `end`."""
    last = min(len(lines), heading + _MAX_BLOCK_LINES)
    return range(heading + 1, next((at for at in range(heading + 1, last) if end.match(lines[at])), last))


def matches(pattern: re.Pattern[str], lines: Sequence[str]) -> Iterator[tuple[int, re.Match[str]]]:
    for at, line in enumerate(lines):
        if match := pattern.match(line):
            yield at, match


def totals_in(lines: Sequence[str], summary: re.Pattern[str]) -> Counter[TestOutcome] | None:
    """Adds up `2 failed, 5 passed` and the like, over the lines that match."""
    totals = None
    for at, _ in matches(summary, lines):
        totals = totals or Counter[TestOutcome]()
        for count, word in re.findall(r"\b(\d{1,9}) (\w+)", lines[at]):
            if word in OUTCOMES:
                totals[OUTCOMES[word]] += int(count)
    return totals


class Headings:
    """The suites that are open in a list in which indentation shows what belongs to what."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def open(self, indent: int, name: str) -> None:
        self.above(indent)
        self._open.append((indent, name))

    def is_open(self, indent: int, name: str) -> bool:
        return (indent, name) in self._open

    def above(self, indent: int) -> tuple[str, ...]:
        """Those that hold a line with this indentation. The others are closed by it."""
        self._open = [heading for heading in self._open if heading[0] < indent]
        return tuple(name for _, name in self._open)


def without_repeats(tests: Iterable[TestResult]) -> list[TestResult]:
    """For a runner that names a test more than once. A failure outranks the rest, and then the first message."""
    found: dict[TestId, TestResult] = {}
    for test in tests:
        known = found.setdefault(test.id, test)
        if (test.outcome == FAILED, bool(test.message)) > (known.outcome == FAILED, bool(known.message)):
            found[test.id] = test
    return list(found.values())


def _stem(path: str) -> str:
    return re.split(r"[/\\]", path)[-1].rpartition(".")[0]
