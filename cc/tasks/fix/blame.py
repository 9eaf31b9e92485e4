"""The search of `cc bisect` among the uncommitted hunks, where it takes only a few seconds."""

import math
from collections.abc import Iterator
from contextlib import suppress

from cc.agent.editing.session import EditSession
from cc.core.changes import Change
from cc.core.errors import Error
from cc.core.sandbox import Finished
from cc.knowledge.suspects.clues import LineScores
from cc.tasks.bisect.hunks import HunkSearch
from cc.tasks.bisect.states import States
from cc.tasks.bisect.tester import Tester
from cc.workspace.patch.line_diff import line_edits, lines_of

MAX_SECONDS = 4


def blamed_lines(editing: EditSession, failure: Finished, run_seconds: float) -> LineScores:
    """The lines without which the check passes. One hunk needs no search: it is the first suspect anyway."""
    trial, sandbox = editing.trial, editing.sandbox
    if not (trial.is_git and sandbox.isolated and sandbox.is_quick) or 3 * run_seconds > MAX_SECONDS:
        return {}
    with suppress(Error, OSError):
        states = States(trial, sandbox.check)
        tester = Tester(sandbox, states, run_seconds=MAX_SECONDS, all_seconds=MAX_SECONDS)
        tester.failure = failure
        search = HunkSearch(tester, states.uncommitted(), {})
        if len(search) > 1 and run_seconds * (1 + 1.5 * math.log2(len(search))) <= MAX_SECONDS:
            return {change.path: dict.fromkeys(_changed(change), 1) for change in search.find() if change.after}
    return {}


def _changed(change: Change) -> Iterator[int]:
    """As the lines are numbered after it. A removal is marked by its neighbours."""
    for edit in line_edits(lines_of(change.after), lines_of(change.before)):
        yield from range(edit.start + 1, edit.end + 1) or (edit.start, edit.start + 1)
