"""Which hunks go into which commit."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cc.core.wording import first_names


class Planned(NamedTuple):
    message: str
    hunks: tuple[int, ...]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class SplitPlan(NamedTuple):
    commits: tuple[Planned, ...]
    left_over: tuple[int, ...] = ()

    @property
    def committed(self) -> list[int]:
        return [number for commit in self.commits for number in commit.hunks]


def flaws(plan: SplitPlan, numbers: Collection[int]) -> str:
    """Empty if every hunk is in exactly one commit, or is left over."""
    counts = Counter((*plan.committed, *plan.left_over))
    wrong = {
        "these hunks do not exist": (number for number in counts if number not in numbers),
        "these hunks are named more than once": (number for number in numbers if counts[number] > 1),
        "these hunks are neither in a commit nor left over": (number for number in numbers if not counts[number]),
        "these commits have no hunk": (at for at, commit in enumerate(plan.commits, 1) if not commit.hunks),
    }
    return "; ".join(f"{what}: {listed}" for what, found in wrong.items() if (listed := _listed(found)))


def _listed(numbers: Iterable[int]) -> str:
    return first_names([str(number) for number in sorted(numbers)], 60)
