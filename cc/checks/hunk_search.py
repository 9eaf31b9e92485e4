"""Finds a smallest set of hunks without which the check passes, by delta debugging."""

from collections.abc import Iterable, Sequence

from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.states import State
from cc.core.changes import Change, ChangeSet
from cc.core.wording import counted
from cc.workspace.kinds import is_test
from cc.workspace.patch.hunks import PatchHunk, split_hunks, with_hunks
from cc.workspace.text_edits import TextFile

MAX_TRIED_ALONE = 30

Choice = tuple[int, ...]  # the numbers of the hunks that are taken out


class HunkSearch:
    def __init__(self, judge: StateJudge, changes: Sequence[Change], base: State) -> None:
        """`base` is the failing state, which holds all the changes."""
        self.others_fail = False  # Without what was found, the failing tests pass, but the check does not.
        self._judge = judge
        self._changes = changes
        self._base = base
        # None stands for all of a file that cannot be divided.
        self._hunks: list[tuple[str, PatchHunk | None]] = [
            (change.path, hunk)
            for change in changes
            for hunk in (split_hunks(change, context=0) if _is_divisible(change) else (None,))
        ]
        self._known: dict[Choice, StateVerdict] = {}

    def __len__(self) -> int:
        return len(self._hunks)

    def find(self) -> ChangeSet:
        """As changes from the passing state to the failing one. Empty if it does not pass without them all."""
        everything = tuple(range(len(self)))
        # Taking out a new test also makes the check pass, but tells nothing.
        code = tuple(number for number in everything if not is_test(self._hunks[number][0]))
        chosen = self._first_passing((code, everything))
        if not chosen:
            self.others_fail = True
            chosen = self._first_passing((code, everything))
        if not chosen:
            return ()
        start, parts = chosen, 2
        while len(chosen) > 1:
            slices = [chosen[len(chosen) * at // parts : len(chosen) * (at + 1) // parts] for at in range(parts)]
            rests = [tuple(number for number in chosen if number not in part) for part in slices]
            if smaller := self._first_passing((*slices, *rests)):
                chosen, parts = smaller, min(len(smaller), 2 if smaller in slices else max(parts - 1, 2))
            elif parts < len(chosen):
                parts = min(len(chosen), 2 * parts)
            else:
                break
        if len(chosen) > 1 and len(start) <= MAX_TRIED_ALONE:
            chosen = self._first_passing((number,) for number in start) or chosen
        return self._without(chosen)

    def state(self, taken_out: ChangeSet) -> State:
        return {**self._base, **{change.path: change.before for change in taken_out}}

    def _first_passing(self, choices: Iterable[Choice]) -> Choice:
        waiting = [choice for choice in dict.fromkeys(choices) if choice]
        for start in range(0, len(waiting), self._judge.jobs):
            batch = waiting[start : start + self._judge.jobs]
            new = [choice for choice in batch if choice not in self._known]
            states = [
                (f"without {len(one)} of {counted(len(self), 'hunk')}", self.state(self._without(one))) for one in new
            ]
            self._known |= zip(new, self._judge.judge(states), strict=True)
            for choice in batch:
                if self._known[choice] == StateVerdict.GOOD or (self.others_fail and self._known[choice].is_good):
                    return choice
        return ()

    def _without(self, choice: Choice) -> ChangeSet:
        numbers, kept = set(choice), dict[str, list[PatchHunk]]()
        for number, (path, hunk) in enumerate(self._hunks):
            if hunk and number not in numbers:
                kept.setdefault(path, []).append(hunk)
        touched = {self._hunks[number][0] for number in choice}
        return tuple(
            change._replace(before=with_hunks(change, kept.get(change.path, ())).after)
            for change in self._changes
            if change.path in touched
        )


def _is_divisible(change: Change) -> bool:
    before, after = change.before, change.after
    return bool(before and after and before.executable == after.executable and TextFile.decode(after.data))
