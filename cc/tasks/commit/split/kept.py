"""The last plan, kept in the repository's `.git` folder until all its commits are made."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.git import git_path, try_git
from cc.base.json_file import JsonFile
from cc.tasks.commit.split.hunks import Hunks
from cc.tasks.commit.split.plan import Planned, SplitPlan

VERSION = 1
FILE_NAME = "CC_SPLIT.json"


class Beginning(NamedTuple):
    """How things stood before a split's first commit."""

    branch: str
    head: str | None
    staged: str  # the index, as a tree
    commits: int  # how many the whole split makes

    def made(self, root: Path) -> int | None:
        """How many commits there are since. None if the branch has gone another way."""
        if current_branch(root) != self.branch:
            return None
        if self.head and try_git(root, "merge-base", "--is-ancestor", self.head, "HEAD") is None:
            return None
        count = int(try_git(root, "rev-list", "--count", f"{self.head}..HEAD" if self.head else "HEAD") or 0)
        return count if count <= self.commits else None

    def undo_command(self, root: Path) -> str:
        if not self.head:
            return f"git update-ref -d HEAD && git read-tree {self.staged[:12]}"
        if try_git(root, "rev-parse", f"{self.head}^{{tree}}") == self.staged:
            return f"git reset {self.head[:12]}"
        return f"git reset --soft {self.head[:12]} && git reset {self.staged[:12]} -- :/"


class KeptPlan(NamedTuple):
    """Its hunks are fingerprints, since their numbers change with every commit and edit."""

    hint: str
    commits: list[tuple[str, list[str]]]  # each message, with its hunks
    left_over: list[str]
    beginning: Beginning | None = None

    @classmethod
    def of(cls, plan: SplitPlan, hunks: Hunks, hint: str, beginning: Beginning | None) -> "KeptPlan":
        prints = _fingerprints(hunks)
        commits = [(commit.message, [prints[number] for number in commit.hunks]) for commit in plan.commits]
        return cls(hint, commits, [prints[number] for number in plan.left_over], beginning)

    def rest(self, hunks: Hunks) -> SplitPlan:
        """What it says about today's hunks. One that is new, changed or doubtful is nowhere in the result."""
        places = defaultdict[str, set[int]](set)
        for at, prints in enumerate([*(prints for _, prints in self.commits), self.left_over]):
            for fingerprint in prints:
                places[fingerprint].add(at)
        numbers = defaultdict[int, list[int]](list)
        for number, fingerprint in _fingerprints(hunks).items():
            if len(places[fingerprint]) == 1:
                numbers[min(places[fingerprint])].append(number)
        commits = (Planned(message, tuple(numbers[at])) for at, (message, _) in enumerate(self.commits))
        return SplitPlan(tuple(commits), tuple(numbers[len(self.commits)]))


def keep(root: Path, kept: KeptPlan) -> None:
    _file(root).write(kept._asdict() | {"beginning": kept.beginning and kept.beginning._asdict()})


def forget(root: Path) -> None:
    _file(root).path.unlink(missing_ok=True)


def load(root: Path) -> KeptPlan | None:
    return _file(root).try_read(_parse)


def current_branch(root: Path) -> str:
    return try_git(root, "symbolic-ref", "--quiet", "HEAD") or ""


def _parse(stored: dict[str, Any]) -> KeptPlan:
    beginning = Beginning(**stored["beginning"]) if stored["beginning"] else None
    # They become part of a command that the user is told to run.
    if beginning and not re.fullmatch("[0-9a-f]+", (beginning.head or "") + beginning.staged):
        raise ValueError
    commits = [(str(message), list(map(str, prints))) for message, prints in stored["commits"]]
    return KeptPlan(str(stored["hint"]), commits, list(map(str, stored["left_over"])), beginning)


def _fingerprints(hunks: Hunks) -> dict[int, str]:
    return {number: " ".join(piece.fingerprint for piece in pieces) for number, pieces in hunks.by_number.items()}


def _file(root: Path) -> JsonFile:
    return JsonFile(git_path(root, FILE_NAME), VERSION)
