"""Makes the commits of a plan with `git commit`, from a copy of the index. Only a hook can touch the working files."""

from collections.abc import Iterator
from pathlib import Path

from cc.base.git import commit_named, hand_over_to_git, try_git
from cc.core.errors import Error
from cc.core.user import User
from cc.core.wording import first_names
from cc.tasks.commit.split.hunks import Hunks
from cc.tasks.commit.split.plan import SplitPlan
from cc.tasks.commit.staged import CommitFailed, commit_arguments
from cc.workspace.staging import GitIndex, Updates, updates_between


def make_commits(root: Path, hunks: Hunks, plan: SplitPlan, scratch: Path, user: User) -> Iterator[str]:
    """Yields each commit once it is made. Raises `CommitFailed`."""
    head, planned = hunks.uncommitted.head, hunks.uncommitted.base
    numbers: list[int] = []
    for at, commit in enumerate(plan.commits, 1):
        if commit_named(root, "HEAD") != head:
            raise Error("HEAD has moved since the plan was made.")
        numbers += commit.hunks
        earlier, planned = planned, hunks.tree(numbers)
        updates = updates_between(root, earlier, planned)
        # Its version of such a file would take back what the hook has done.
        if altered := sorted(updates.keys() & updates_between(root, earlier, head or earlier).keys()):
            raise CommitFailed(f"a hook has changed what was committed of {first_names(altered)}.")
        message_file = scratch / "message"
        message_file.write_bytes(commit.message.encode(errors="replace"))
        made, expected = _commit(root, head or earlier, updates, message_file, scratch)
        if not made or made == head:
            raise CommitFailed(f'git did not make commit {at} of {len(plan.commits)}, "{commit.subject}".')
        head = made
        if altered := sorted(updates_between(root, expected, head)):
            user.warn(
                f'a hook has changed {first_names(altered)} in "{commit.subject}", which now differs from the plan'
            )
        yield head


def _commit(root: Path, parent: str, updates: Updates, message_file: Path, scratch: Path) -> tuple[str | None, str]:
    """Returns `HEAD` as it is afterwards, and the tree that was meant to be committed."""
    own, real = GitIndex(root, scratch / "commit-index"), GitIndex(root)
    staged = own.tree()
    own.reset(parent)
    own.update(updates)
    expected, before = own.tree(), commit_named(root, "HEAD")
    # The real index goes first. If we are killed while git commits, it then holds nothing that would revert the commit.
    real.update(updates)
    try:
        hand_over_to_git(root, *commit_arguments(root, message_file), env=own.env)
    finally:
        head = commit_named(root, "HEAD")
        if head and head != before:
            real.update(updates_between(root, expected, head))
        else:
            now = GitIndex(root, scratch / "commit-index").tree()
            real.update({path: file for path, file in updates_between(root, now, staged).items() if path in updates})
        try_git(root, "update-index", "-q", "--refresh")
    return head, expected
