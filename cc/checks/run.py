"""One run of a check, and how it compares with another."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cc.checks.spectrum import Coverage, score_lines
from cc.core.results import LineScores, RunRecord
from cc.core.sandbox import Finished
from cc.sandbox.endings import ending
from cc.text.cleaning import clean
from cc.text.failures import comparison
from cc.text.failures.record import MAX_CHARS, cut_short, in_project, read_record, tally
from cc.text.secrets.redactor import Redactor

_SPARE_SECONDS = 10


class Trace(NamedTuple):
    note: str  # for the user
    failing: Sequence[Coverage] = ()
    passing: Sequence[Coverage] = ()

    @property
    def line_scores(self) -> LineScores:
        return score_lines(self.failing, self.passing)


class CheckRun(NamedTuple):
    """All but `finished` is redacted."""

    finished: Finished
    seconds: float
    text: str  # the end of its output, cleaned
    printed: RunRecord  # as its output tells it
    reported: RunRecord | None = None  # with what the runners have told a probe
    trace: Trace | None = None  # None unless the check was traced, and started something that can be
    spoke: float = 0  # how many seconds after its start it last printed something
    sought: tuple[str, ...] = ()  # for a blind run: the source files that it has tried to read in the project itself

    @classmethod
    def read(cls, finished: Finished, seconds: float, root: Path, redactor: Redactor) -> "CheckRun":
        text = redactor.redact(clean(finished.output[-MAX_CHARS:]))
        record = in_project(read_record(text), root)
        return cls(finished, seconds, text, cut_short(record) if len(finished.output) > MAX_CHARS else record)

    @property
    def passed(self) -> bool:
        return self.finished.passed

    @property
    def output(self) -> str:
        return self.finished.output

    @property
    def record(self) -> RunRecord:
        return self.reported or self.printed

    @property
    def ending(self) -> str:
        return ending(self.finished)

    @property
    def summary(self) -> str:
        """Its ending, with the numbers of its tests and errors where those are known."""
        counts = tally(self.record)
        return f"{self.ending} ({counts})" if counts else self.ending

    @property
    def patience(self) -> float:
        """How long another run must last to have got as far, with time to spare."""
        if self.finished.stopped:
            return min(self.seconds, round(2 * self.spoke) + _SPARE_SECONDS)
        return round(3 * (self.seconds + _SPARE_SECONDS))

    def compared_with(self, earlier: "CheckRun") -> comparison.Comparison:
        return comparison.compare(*self._records_beside(earlier))

    def fails_like(self, original: "CheckRun") -> bool:
        """Whether it shows that failure. It may show others too."""
        theirs, ours = self._records_beside(original)
        return comparison.is_same_failure(theirs, original.text, ours, self.text)

    def has_messages_of(self, original: "CheckRun") -> bool:
        theirs, ours = self._records_beside(original)
        return comparison.has_same_messages(theirs, original.text, ours, self.text)

    def new_failures(self, original: "CheckRun") -> list[str]:
        theirs, ours = self._records_beside(original)
        return comparison.new_failures(theirs, original.text, ours, self.text)

    def agrees_with(self, original: "CheckRun") -> bool:
        """Whether it ends in the same way, and shows no other failure."""
        both_hang = bool(self.finished.stopped and original.finished.stopped)
        return (both_hang or self.ending == original.ending) and (self.passed or not self.new_failures(original))

    def _records_beside(self, earlier: "CheckRun") -> tuple[RunRecord, RunRecord]:
        """A report names a test more fully than the output does, so like is compared with like."""
        if self.reported and earlier.reported:
            return earlier.reported, self.reported
        return earlier.printed, self.printed
