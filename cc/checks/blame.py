"""The search among the uncommitted hunks, where it takes only a few seconds."""

import math
from collections.abc import Iterator
from contextlib import suppress

from cc.checks.hunk_search import HunkSearch
from cc.checks.judge import StateJudge
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner
from cc.checks.states import State, States
from cc.core.changes import Change
from cc.core.errors import Error
from cc.core.results import LineScores
from cc.workspace.patch.line_diff import line_edits, lines_of
from cc.workspace.trial.trial import Trial

MAX_SECONDS = 4


def blamed_lines(runner: CheckRunner, trial: Trial, failure: CheckRun, run_seconds: float) -> LineScores:
    """The lines without which the failure is gone. One hunk needs no search: it is the first suspect anyway."""
    sandbox = runner.sandbox
    if not (trial.is_git and sandbox.isolated and sandbox.is_quick) or 3 * run_seconds > MAX_SECONDS:
        return {}
    with suppress(Error, OSError):
        states = States(trial, sandbox.check)
        judge = StateJudge(runner, states, seconds=MAX_SECONDS)
        judge.failure = failure
        search = HunkSearch(judge, states.uncommitted(), State())
        if len(search) > 1 and run_seconds * (1 + 1.5 * math.log2(len(search))) <= MAX_SECONDS:
            return {change.path: dict.fromkeys(_changed(change), 1) for change in search.find() if change.after}
    return {}


def _changed(change: Change) -> Iterator[int]:
    """As the lines are numbered after it. A removal is marked by its neighbours."""
    for edit in line_edits(lines_of(change.after), lines_of(change.before)):
        yield from range(edit.start + 1, edit.end + 1) or (edit.start, edit.start + 1)
