"""Runs the check on each planned commit, and joins one that fails to those that it needs."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from cc.agent.facts import require_runnable
from cc.agent.runtime import Runtime
from cc.base.git import git
from cc.checks.original import require_copy_is_read
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Prepare
from cc.checks.states import State, States
from cc.core.errors import Error
from cc.core.wording import first_names
from cc.sandbox.choose import unconfined
from cc.tasks.commit.split.hunks import Hunks
from cc.tasks.commit.split.plan import Planned, SplitPlan
from cc.text.command_line import learn_command
from cc.text.shorten import Limit, shorten_text
from cc.workspace.kinds import is_test
from cc.workspace.staging import TreeChange, updates_between
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial

_EXCERPT_CHARS = 1200
_IDENTITY = {f"GIT_{role}_{key}": "cc" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


class Checked(NamedTuple):
    plan: SplitPlan
    problem: str = ""  # Without one, the check passes on every commit.
    excerpt: str = ""


class CommitChecker:
    """The code is the user's own, so it runs with their rights, as in `cc bisect`. What it writes is thrown away."""

    def __init__(self, runtime: Runtime, hunks: Hunks, check: str) -> None:
        if not hunks.uncommitted.head:
            raise Error("a check needs a first commit to start from. Make one, or leave the check out.")
        learn_command(check, runtime.strict_redactor)
        self._runtime, self._hunks = runtime, hunks
        self._trial = runtime.enter_context(closing(Trial(runtime.project)))
        sandbox = TrialSandbox(self._trial, runtime.user, lambda: unconfined(runtime.settings), lambda *_: None, check)
        self._states = States(self._trial, check)
        self._runner = CheckRunner(sandbox, runtime.settings, runtime.strict_redactor, runtime.settings.command_timeout)
        self._runs: dict[str, CheckRun] = {}
        # A checkout leaves untracked files alone, and a commit must not pass thanks to one that it lacks.
        new = [file.change.new.path for file in hunks.files if file.change.new and not _is_in_place(file.change)]
        self._new_files = [
            path for path in (*new, *hunks.uncommitted.loose_files) if not self._states.is_check_script(path)
        ]

    def require_runnable(self) -> None:
        """Before the model is asked, so that a mistyped check costs no request."""
        run = self._run(list(self._hunks.by_number), "all the changes")
        require_runnable(self._runtime, run.finished)
        if run.passed:
            require_copy_is_read(self._runner, run, self._prepare(self._hunks.uncommitted.tree))

    def check(self, plan: SplitPlan) -> Checked:
        if not plan.commits:
            return Checked(plan)
        if not (last := self._run(plan.committed, "all the commits")).passed:
            limit = Limit(_EXCERPT_CHARS)
            excerpt = shorten_text(last.output, self._runtime.strict_redactor, limit, lines_only=True)
            return Checked(plan, f"the check fails even with all the commits{self._cause(plan)}", excerpt)
        done: list[Planned] = []
        waiting = list(plan.commits)
        while waiting:
            first, *needed = group = self._smallest_group(done, waiting)
            # Where the check failed before the split, a commit needs nothing of the one that mends it.
            if needed and not done and not self._passes([]) and self._passes(needed):
                self._runtime.user.note(f"the check already fails, so this goes first: {_subjects(needed)}")
                waiting = [*needed, *(commit for commit in waiting if commit not in needed)]
                continue
            if needed:
                self._runtime.user.note(f"{_subjects([first])} fails alone, so it is joined to {_subjects(needed)}")
            done.append(self._joined(group))
            waiting = [commit for commit in waiting if commit not in group]
        return Checked(plan._replace(commits=tuple(done)))

    def check_as_made(self, commits: Sequence[str]) -> str:
        """The problem, if there is one. Only a commit that a hook has changed costs a run."""
        for commit in commits:
            tree = git(self._trial.root, "rev-parse", f"{commit}^{{tree}}").decode().strip()
            if not self._run_on(tree, f"{commit[:10]} as it was committed").passed:
                return f"the check fails on {commit[:10]}, as the hooks have left it"
        return ""

    def _smallest_group(self, done: list[Planned], waiting: list[Planned]) -> list[Planned]:
        """The next commit, with the later ones without which it fails. All of them together are known to pass."""
        end = next(end for end in range(1, len(waiting) + 1) if self._passes(done, waiting[:end]))
        group = waiting[:end]
        for commit in reversed(waiting[1 : end - 1]):
            fewer = [other for other in group if other != commit]
            if self._passes(done, fewer):
                group = fewer
        return group

    def _passes(self, done: Sequence[Planned], more: Sequence[Planned] = ()) -> bool:
        numbers = [number for commit in (*done, *more) for number in commit.hunks]
        return self._run(numbers, _subjects(more or done) or "the last commit").passed

    def _run(self, numbers: Sequence[int], name: str) -> CheckRun:
        return self._run_on(self._hunks.tree(numbers), name)

    def _run_on(self, tree: str, name: str) -> CheckRun:
        if tree not in self._runs:
            self._runs[tree] = self._runner.run(self._prepare(tree), probes=())
            self._runtime.user.note(f"with {name}, the check {self._runs[tree].summary}")
        return self._runs[tree]

    def _prepare(self, tree: str) -> Prepare:
        head = self._hunks.uncommitted.head or ""
        arguments = ("commit-tree", "--no-gpg-sign", "-p", head, "-m", "A planned commit", tree)
        commit = git(self._trial.root, *arguments, env=_IDENTITY).decode().strip()

        present = updates_between(self._trial.root, head, tree)

        def prepare(layer: Layer) -> None:
            layer.remove([path for path in self._new_files if path not in present], self._trial.cwd)
            self._states.put(State(commit), layer)

        return prepare

    def _cause(self, plan: SplitPlan) -> str:
        if plan.left_over and self._run(list(self._hunks.by_number), "all the changes").passed:
            return ". It passes only with the hunks that are left over"
        loose = self._hunks.uncommitted.loose_files
        if loose and self._runner.run(probes=()).passed:
            return f". It passes on your files, so it may need one that you have not added: {first_names(loose)}"
        return ""

    def _joined(self, group: Sequence[Planned]) -> Planned:
        """The commit with the most code gives the subject. The other messages follow whole."""

        def code(commit: Planned) -> int:
            pieces = (piece for number in commit.hunks for piece in self._hunks.by_number[number])
            return sum(sum(piece.size) for piece in pieces if not is_test(piece.path))

        lead = max(group, key=code)
        messages = [lead.message, *(commit.message for commit in group if commit is not lead)]
        return Planned("\n".join(messages), tuple(sorted(number for commit in group for number in commit.hunks)))


def _is_in_place(change: TreeChange) -> bool:
    return bool(change.old and change.old.path == change.path)


def _subjects(commits: Sequence[Planned]) -> str:
    return " and ".join(f'"{commit.subject}"' for commit in commits)
