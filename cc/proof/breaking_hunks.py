"""Finds the hunk that breaks a test, where the test cannot even be built without the patch."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from cc.checks.run import CheckRun
from cc.checks.runner import Prepare
from cc.core.changes import Change
from cc.core.results import Place, TestResult
from cc.proof.lab import Lab
from cc.proof.tree import edits_in
from cc.workspace.patch.hunks import PatchHunk, split_hunks, with_hunks

_MAX_HUNKS = 60


class _Suspect(NamedTuple):
    change: Change
    hunks: list[PatchHunk]  # all of that change
    at: int

    @property
    def only_adds(self) -> bool:
        """Such a hunk seldom breaks old behaviour, and is often what the build needs."""
        return all(edit.start == edit.end for edit in self.hunks[self.at].edits)

    @property
    def place(self) -> Place:
        edits = edits_in(self.change)  # With no context, each hunk is one of these.
        return Place(self.change.path, edits[self.at].line if edits else 0)

    def taken_out(self, lab: Lab) -> Prepare:
        others = self.hunks[: self.at] + self.hunks[self.at + 1 :]
        return lab.variant({self.change.path: with_hunks(self.change, others).after})


def breaking_hunk(
    lab: Lab, code: Sequence[Change], failing: CheckRun, run: Callable[[Prepare], CheckRun | None]
) -> tuple[Place, list[TestResult]] | None:
    """The first hunk without which some of the failed tests pass, and those tests. `run` gives None past its time."""
    suspects: list[_Suspect] = []
    for change in code:
        hunks = split_hunks(change, context=0)
        suspects += (_Suspect(change, hunks, at) for at in range(len(hunks)))
    suspects = sorted(suspects, key=lambda suspect: suspect.only_adds)[:_MAX_HUNKS]
    for start in range(0, len(suspects), 2):
        pair = suspects[start : start + 2]
        runs = lab.all([partial(run, suspect.taken_out(lab)) for suspect in pair])
        for suspect, result in zip(pair, runs, strict=True):
            if result is None:
                return None
            if mended := result.compared_with(failing).fixed:
                return suspect.place, mended
    return None
