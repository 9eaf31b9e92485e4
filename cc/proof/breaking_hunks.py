"""Finds the hunk that breaks a test, where the test cannot even be built without the patch."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from cc.checks.run import CheckRun
from cc.checks.runner import Prepare
from cc.core.changes import Change
from cc.core.results import Place, TestResult
from cc.proof.lab import Lab
from cc.workspace.patch.hunks import PatchHunk, split_hunks, with_hunks

_MAX_HUNKS = 60


def breaking_hunk(
    lab: Lab, code: Sequence[Change], failing: CheckRun, run: Callable[[Prepare], CheckRun | None]
) -> tuple[Place, list[TestResult]] | None:
    """The first hunk without which some of the failed tests pass, and those tests. `run` gives None past its time."""
    hunks = sorted(_hunks_of(code), key=lambda one: _only_adds(one[1]))[:_MAX_HUNKS]
    for start in range(0, len(hunks), 2):
        pair = hunks[start : start + 2]
        runs = lab.all([partial(run, _without(lab, change, hunk)) for change, hunk, _ in pair])
        for (_, _, place), result in zip(pair, runs, strict=True):
            if result is None:
                return None
            if mended := result.compared_with(failing).fixed:
                return place, mended
    return None


def _hunks_of(code: Sequence[Change]) -> Iterator[tuple[Change, PatchHunk, Place]]:
    for change in code:
        shift = 0
        for hunk in split_hunks(change, context=0):
            yield change, hunk, Place(change.path, hunk.edits[0].start + shift + 1 if hunk.edits else 0)
            shift += sum(len(edit.lines) - (edit.end - edit.start) for edit in hunk.edits)


def _only_adds(hunk: PatchHunk) -> bool:
    """Such a hunk seldom breaks old behaviour, and is often what the build needs."""
    return all(edit.start == edit.end for edit in hunk.edits)


def _without(lab: Lab, change: Change, hunk: PatchHunk) -> Prepare:
    others = [other for other in split_hunks(change, context=0) if other != hunk]
    return lab.variant({change.path: with_hunks(change, others).after})
