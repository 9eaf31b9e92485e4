"""One split, from the uncommitted changes to the commits."""

import tempfile
from contextlib import closing
from pathlib import Path

from cc.agent.runtime import Runtime
from cc.base.git import commit_named
from cc.base.scratch import Scratch
from cc.core.errors import Error
from cc.core.wording import counted, first_names
from cc.tasks.commit.secrets import warn_of_secrets
from cc.tasks.commit.split import kept
from cc.tasks.commit.split.asking import ask_for_plan
from cc.tasks.commit.split.checking import Checked, CommitChecker
from cc.tasks.commit.split.committing import make_commits
from cc.tasks.commit.split.hunks import Hunks
from cc.tasks.commit.split.listing import describe
from cc.tasks.commit.split.plan import SplitPlan, flaws
from cc.tasks.commit.split.snapshot import take_uncommitted
from cc.tasks.commit.staged import CommitFailed
from cc.text.command_line import redact_command
from cc.workspace.diffs import change_between
from cc.workspace.staging import GitIndex, updates_between


class Split:
    def __init__(self, runtime: Runtime, hint: str, check: str) -> None:
        self.runtime, self.check = runtime, check
        self._hint, self._root = hint, runtime.project.root
        self._scratch = runtime.enter_context(closing(Scratch(Path(tempfile.gettempdir()), "split"))).path
        uncommitted = take_uncommitted(runtime.project, self._scratch)
        self._tell_not_taken(uncommitted.not_taken)
        self._kept = kept.load(self._root)
        self._beginning = self._unfinished()
        if uncommitted.tree == uncommitted.base:
            raise Error("there are no uncommitted changes to split.")
        self.hunks = Hunks(runtime.guard, uncommitted, self._scratch)
        redactor = runtime.strict_redactor
        self.descriptions = {number: describe(pieces, redactor) for number, pieces in self.hunks.by_number.items()}
        self._checker = CommitChecker(runtime, self.hunks, check) if check and not runtime.preview else None
        self.checked = Checked(SplitPlan(()))
        self.made: list[str] = []

    @property
    def plan(self) -> SplitPlan:
        return self.checked.plan

    @property
    def undo_command(self) -> str | None:
        return self._beginning and self._beginning.undo_command(self._root)

    def start(self, *, resume: bool) -> None:
        """With `resume`, the kept plan holds as far as it still fits the files."""
        if self._checker:
            self._checker.require_runnable()
        earlier = self._kept.rest(self.hunks) if resume and self._kept else None
        if not (self._kept and earlier and (earlier.committed or self._beginning)):
            return self.take(ask_for_plan(self.runtime, self.hunks, self._hint, None))
        is_same_hint = self._hint in ("", self._kept.hint)
        self._hint = self._hint or self._kept.hint
        rest = earlier._replace(commits=tuple(commit for commit in earlier.commits if commit.hunks))
        if is_same_hint and not flaws(rest, self.hunks.by_number):
            self.runtime.user.note("going on with the last plan; for a new one, leave out --apply")
            return self.take(rest)
        self.runtime.user.note("the last plan no longer fits, so the model brings it up to date")
        return self.take(ask_for_plan(self.runtime, self.hunks, self._hint, earlier))

    def revise(self, wish: str) -> None:
        self.take(ask_for_plan(self.runtime, self.hunks, self._hint, self.plan, wish))

    def take(self, plan: SplitPlan) -> None:
        self.checked = Checked(plan, "the check has not run") if self._checker else Checked(plan)
        self._keep()
        if self._checker:
            self.checked = self._checker.check(plan)
            self._keep()

    def secrets(self, *, committing: bool) -> list[str]:
        """Warns of those that the commits would add."""
        tree = self.hunks.tree(self.plan.committed)
        diff = change_between(self.runtime.project, self.hunks.uncommitted.base, tree)
        return warn_of_secrets(self.runtime, diff, committing=committing)

    def commit(self) -> None:
        user, root, head = self.runtime.user, self._root, self.hunks.uncommitted.head
        if commit_named(root, "HEAD") != head:
            raise Error(f"HEAD has moved since the plan was made, so nothing was committed. {self.way_on}")
        count = len(self.plan.commits)
        if self._beginning:
            self._beginning = self._beginning._replace(commits=(self._beginning.made(root) or 0) + count)
        else:
            staged = GitIndex(root, self._scratch / "staged").tree()
            self._beginning = kept.Beginning(kept.current_branch(root), head, staged, count)
        self._keep()
        # It is said now, since a killed process can say nothing.
        user.note(f"making {counted(count, 'commit')}. If this is cut short, run it again, or: {self.undo_command}")
        try:
            for commit in make_commits(root, self.hunks, self.plan, self._scratch, user):
                self.made.append(commit)
        except Error as error:
            error.args = (f"{error}\n{self._ways_out()}",)
            raise
        except (KeyboardInterrupt, SystemExit):
            user.error(f"the split was interrupted.\n{self._ways_out()}")
            raise
        kept.forget(root)
        if self._checker and not self.checked.problem:
            self.checked = self.checked._replace(problem=self._checker.check_as_made(self.made))
        altered = updates_between(root, self.hunks.tree(self.plan.committed), "HEAD")
        left = {piece.path for number in self.plan.left_over for piece in self.hunks.by_number[number]}
        if swept := sorted(left.intersection(altered)):
            raise CommitFailed(
                f"a hook has staged {first_names(swept)}, so what was to be left over may be committed.\n"
                f"To go back: {self.undo_command}"
            )
        rest = f", and left {counted(len(self.plan.left_over), 'hunk')} uncommitted" if self.plan.left_over else ""
        user.note(f"made {counted(count, 'commit')}{rest}. To undo the whole split: {self.undo_command}")

    @property
    def way_on(self) -> str:
        check = f" -- {redact_command(self.check, self.runtime.strict_redactor)}" if self.check else ""
        return f"The plan is kept. To go on: cc commit --split --apply{check}"

    def _ways_out(self) -> str:
        assert self._beginning
        made = self._beginning.made(self._root)
        if made == 0:
            return f"Nothing was committed. {self.way_on}"
        state = f"{counted(made, 'commit')} {'was' if made == 1 else 'were'} made. " if made else ""
        return f"{state}{self.way_on}\nTo go back: {self.undo_command}"

    def _unfinished(self) -> kept.Beginning | None:
        beginning = self._kept and self._kept.beginning
        if not (beginning and (made := beginning.made(self._root))):
            return None
        undo = beginning.undo_command(self._root)
        self.runtime.user.note(f"an earlier split stopped after {counted(made, 'commit')}. To undo it: {undo}")
        return beginning

    def _keep(self) -> None:
        hint = self.runtime.strict_redactor.redact(self._hint)
        kept.keep(self._root, kept.KeptPlan.of(self.plan, self.hunks, hint, self._beginning))

    def _tell_not_taken(self, reasons: dict[str, str]) -> None:
        for reason in dict.fromkeys(reasons.values()):
            names = first_names([path for path in reasons if reasons[path] == reason], 5)
            self.runtime.user.note(f"not taken unless you git add it ({reason}): {names}")
