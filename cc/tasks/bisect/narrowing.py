"""Narrows a change to its guilty hunks, and tells a test that only shows a fault from the code that has it."""

from collections.abc import Sequence
from typing import NamedTuple

from cc.checks.hunk_search import HunkSearch
from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.states import State
from cc.core.changes import Change, ChangeSet
from cc.workspace.patch.line_diff import line_edits, lines_of


class Narrowed(NamedTuple):
    hunks: ChangeSet = ()  # The check passes without them.
    verdict: StateVerdict | None = None  # on the state without them
    tests: ChangeSet = ()  # what to carry back, to see whether the fault is older
    is_test: bool = False  # The hunks add a test, or add to one.
    is_new_test: bool = False  # Without them, the failing tests were not seen to pass.


def narrow(judge: StateJudge, changes: Sequence[Change], failing: State) -> Narrowed:
    """Hunks that add a test are the answer only if no others will do while they stay in."""
    assert judge.failure
    search, test, record = HunkSearch(judge, changes, failing), Narrowed(), judge.failure.record
    while hunks := search.find():
        # A test may be in any file, as Rust's and doctests are. Then only the run tells that it is one.
        vanishes = search.verdict == StateVerdict.GOOD_UNTESTED
        adds_to_tests = all(judge.states.is_test(change.path) and _only_adds(change) for change in hunks)
        # To a compiler or a linter, a test is code like any other.
        if not (vanishes or adds_to_tests) or (record.errors and not record.failed):
            return Narrowed(hunks, search.verdict)
        if not test.hunks:
            test = Narrowed(hunks, search.verdict, is_test=True, is_new_test=vanishes or not record.failed)
        search.keep_found()
    return test._replace(tests=search.kept_and_tests())


def _only_adds(change: Change) -> bool:
    edits = line_edits(lines_of(change.before), lines_of(change.after))
    return bool(edits) and all(edit.start == edit.end for edit in edits)
