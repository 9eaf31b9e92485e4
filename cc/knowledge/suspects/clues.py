"""What is known of a failure, and what each piece of evidence says about the code."""

from types import MappingProxyType
from typing import NamedTuple

from cc.core.results import LineScores, Place, TestId
from cc.knowledge.symbols.module import Symbol


class Witnessed(NamedTuple):
    """A line that an experiment has caught in the act."""

    path: str
    line: int
    weight: float
    reason: str


class Observed(NamedTuple):
    """What running the check has shown, beyond its output."""

    check: str = ""
    traced: LineScores = MappingProxyType({})  # how closely running a line goes with failing
    blamed: LineScores = MappingProxyType({})  # uncommitted lines without which the check passes
    failed: tuple[TestId, ...] = ()
    places: tuple[Place, ...] = ()  # where they have failed, which a condensed output may not show
    warnings: tuple[Place, ...] = ()
    witnessed: tuple[Witnessed, ...] = ()
    raised: tuple[Witnessed, ...] = ()  # the frames of an exception
    polluters: tuple[TestId, ...] = ()  # the tests after which the failing one fails
    is_explained: bool = False  # The experiments tell the first failure's message and stack.

    @property
    def has_failing_tests(self) -> bool:
        """A file of tests that cannot be loaded does not count."""
        return any(test.name for test in self.failed)


class Clue(NamedTuple):
    symbol: Symbol
    weight: float
    reason: str
    lines: tuple[int, ...] = ()  # those to show if the whole symbol does not fit, the most telling first
