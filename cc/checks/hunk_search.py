"""Finds a smallest set of hunks without which the check passes, by delta debugging."""

from collections.abc import Iterable, Sequence

from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.states import State
from cc.core.changes import Change, ChangeSet
from cc.core.wording import counted
from cc.workspace.patch.hunks import PatchHunk, split_hunks, with_hunks
from cc.workspace.text_edits import TextFile

MAX_TRIED_ALONE = 30

Choice = tuple[int, ...]  # the numbers of the hunks that are taken out


class HunkSearch:
    def __init__(self, judge: StateJudge, changes: Sequence[Change], base: State) -> None:
        """`base` is the failing state, which holds all the changes."""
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
        self._others_may_fail = False  # It is enough that the failing tests pass.
        self._found: Choice = ()
        self._kept: set[int] = set()  # never taken out again

    def __len__(self) -> int:
        return len(self._hunks)

    def find(self) -> ChangeSet:
        """As changes from the passing state to the failing one. Empty if it does not pass without them all."""
        everything = tuple(number for number in range(len(self)) if number not in self._kept)
        # Taking out a new test or a new input also makes the check pass, but tells nothing.
        new_files = {change.path for change in self._changes if change.before is None}
        edits = tuple(number for number in everything if self._hunks[number][0] not in new_files)
        preferred = (self._outside_tests(edits), self._outside_tests(everything), edits, everything)
        self._others_may_fail = False
        chosen = self._first_passing(preferred)
        if not chosen:
            self._others_may_fail = True
            chosen = self._first_passing(preferred)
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
        self._found = chosen
        return self._without(chosen)

    @property
    def verdict(self) -> StateVerdict:
        """On the state without what was found last."""
        return self._known[self._found]

    def keep_found(self) -> None:
        """The next search leaves in what was found last."""
        self._kept.update(self._found)

    def kept_and_tests(self) -> ChangeSet:
        """The changes that were kept, with all those in test files."""
        tests = (number for number, (path, _) in enumerate(self._hunks) if self._judge.states.is_test(path))
        return self._without(tuple(self._kept.union(tests)))

    def _state(self, taken_out: ChangeSet) -> State:
        return self._base._replace(files={change.path: change.before for change in taken_out})

    def _outside_tests(self, choice: Choice) -> Choice:
        return tuple(number for number in choice if not self._judge.states.is_test(self._hunks[number][0]))

    def _first_passing(self, choices: Iterable[Choice]) -> Choice:
        waiting = [choice for choice in dict.fromkeys(choices) if choice]
        for start in range(0, len(waiting), self._judge.jobs):
            batch = waiting[start : start + self._judge.jobs]
            new = [choice for choice in batch if choice not in self._known]
            states = [
                (f"without {len(one)} of {counted(len(self), 'hunk')}", self._state(self._without(one))) for one in new
            ]
            self._known |= zip(new, self._judge.judge(states), strict=True)
            for choice in batch:
                verdict = self._known[choice]
                if verdict.is_good and (self._others_may_fail or verdict != StateVerdict.GOOD_IN_PART):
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
