"""What the experiments have shown. All of it is redacted."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from cc.checks.chance import Chance
from cc.checks.run import CheckRun
from cc.core.results import TestId, TestResult
from cc.debug.values import Value


class FailureKind(StrEnum):
    CRASH = "crash"
    HANG = "hang"
    EXCEPTION = "exception"
    VALUE = "value"
    ORDER = "order"
    FLAKY = "flaky"
    OTHER = "other"


class Variable(NamedTuple):
    name: str
    value: Value


class StackFrame(NamedTuple):
    function: str
    path: str  # from the project's root, if it `is_own`
    line: int = 0  # 0 where there is no debug information
    is_own: bool = False
    variables: tuple[Variable, ...] = ()
    source: str = ""  # the text of its line


class Stack(NamedTuple):
    title: str
    frames: tuple[StackFrame, ...]  # the innermost first

    @property
    def own_frames(self) -> list[StackFrame]:
        return [frame for frame in self.frames if frame.is_own]


class FunctionCall(NamedTuple):
    function: str
    path: str
    line: int
    arguments: tuple[Variable, ...] | None  # None if they were not seen
    ending: str  # returns, raises or yields
    result: Value
    changed: Variable | None  # what it has changed in an argument, if it returns nothing
    steps: tuple[int, int]  # when it began and ended
    test_line: int  # where the test then stood
    lines: tuple[int, ...]  # those that it is known to have run


@dataclass
class Findings:
    """It is filled in as the experiments go, so that it is always the best so far."""

    run: CheckRun | None = None  # the first that has failed
    kind: FailureKind = FailureKind.OTHER
    test: TestResult | None = None  # the failure that was examined
    facts: list[str] = field(default_factory=list)  # sentences
    signal: str = ""
    running: list[str] = field(default_factory=list)  # the tests that were running when it hung
    spins: bool | None = None
    stacks: list[Stack] = field(default_factory=list)
    calls: list[FunctionCall] = field(default_factory=list)  # the most telling first
    calls_are_early: bool = False  # The recording ended before the test failed.
    passing_test: str = ""
    passing_calls: list[FunctionCall] = field(default_factory=list)
    polluters: list[TestId] = field(default_factory=list)
    decider: str = ""  # of a failure that does not show on every run
    has_sought_cause: bool = False
    chance: Chance | None = None
    command: str = ""  # one that makes it fail, as it may be shown
    passes: int = 0  # of a check that has never failed
    notes: list[str] = field(default_factory=list)  # on what was dropped, or could not be tried
