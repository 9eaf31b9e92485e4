"""Narrows a change to its guilty hunks, and tells a test that only shows a fault from the code that has it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cc.base.languages import language_of
from cc.base.text_files import decode_text
from cc.checks.hunk_search import HunkSearch
from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.states import State, States
from cc.core.changes import Change, ChangeSet
from cc.core.results import RunRecord
from cc.workspace.kinds import is_test
from cc.workspace.patch.line_diff import line_edits, lines_of

_WORD = r"[\w./-]+"
_EXPECTATION = r"(?m)^[\s/!]*(?:>>> |assert\w*!)"  # of a doctest, or of Rust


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
        adds_to_tests = all(_adds_a_test(change, judge.states, record) for change in hunks)
        # To a compiler or a linter, a test is code like any other.
        if not (vanishes or adds_to_tests) or (record.errors and not record.failed):
            return Narrowed(hunks, search.verdict)
        if not test.hunks:
            test = Narrowed(hunks, search.verdict, is_test=True, is_new_test=vanishes or not record.failed)
        search.keep_found()
    return test._replace(tests=search.kept_and_tests())


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(_WORD, text))


def _adds_a_test(change: Change, states: States, record: RunRecord) -> bool:
    """A test, an assertion in one, or the words in a Makefile or a script that start one."""
    old = lines_of(change.before)
    edits = line_edits(old, lines_of(change.after))
    added = decode_text(b"".join(line for edit in edits for line in edit.lines))
    removed = decode_text(b"".join(line for edit in edits for line in old[edit.start : edit.end]))
    if states.is_test(change.path):
        # In a list of cases, the line before a new one often gains a comma.
        is_data = language_of(change.path).kind != "code"
        return bool(added) and (not removed or (is_data and _words(removed) < _words(added)))
    if language_of(change.path).kind != "code" or language_of(change.path).family == "shell":
        new_words = set(re.findall(_WORD, added)) - set(re.findall(_WORD, removed))
        return set(re.findall(_WORD, removed)) <= set(re.findall(_WORD, added)) and any(map(is_test, new_words))
    holds_test = any(change.path in (test.id.file, test.place and test.place.path) for test in record.failed)
    return holds_test and not removed and bool(re.search(_EXPECTATION, added))
