"""One search: among the uncommitted hunks, then among the commits, and then among the guilty commit's hunks."""

import math
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from cc.agent.runtime import Runtime
from cc.base.git import commit_named
from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.original import require_copy_is_read
from cc.checks.runner import CheckRunner, Flaky
from cc.checks.states import State, States
from cc.core.changes import ChangeSet
from cc.core.errors import Error, Stopped
from cc.core.results import TestResult
from cc.core.wording import first_names
from cc.sandbox.choose import unconfined
from cc.sandbox.endings import why_unrunnable
from cc.tasks.bisect.commits import CommitSearch, NeverPassed, NoCulprit
from cc.tasks.bisect.history import History
from cc.tasks.bisect.narrowing import Narrowed, narrow
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial


@dataclass
class Culprit:
    changes: ChangeSet = ()
    commit: str | None = None
    subject: str | None = None
    skipped: list[str] = field(default_factory=list)
    carried: list[str] = field(default_factory=list)  # the files whose later changes the commit was checked with
    runs: int = 0
    failed: list[TestResult] = field(default_factory=list)  # the tests whose failure was traced
    others_fail: bool = False  # Without the changes, those tests pass, but the check does not.


class Bisection:
    def __init__(self, runtime: Runtime, check: str, jobs: int, seconds: float | None) -> None:
        self.found = Culprit()
        self._user = runtime.user
        self._redactor = runtime.redactor
        self._root = runtime.project.root
        head = commit_named(self._root, "HEAD") if runtime.project.is_git else None
        if head is None:
            raise Error("there is no git history to search. Run it in a repository with at least one commit.")
        self._head = head
        self._good: str | None = None
        trial = runtime.enter_context(closing(Trial(runtime.project)))
        sandbox = TrialSandbox(trial, runtime.user, lambda: unconfined(runtime.settings), lambda *edit: None, check)
        self._states = States(trial, check)
        self._runner = CheckRunner(sandbox, runtime.settings, runtime.redactor, runtime.settings.command_timeout)
        self._judge = StateJudge(
            self._runner, self._states, seconds=seconds or math.inf, jobs=jobs, report=runtime.user.note
        )

    def run(self, good: str | None) -> None:
        """Raises unless something is found."""
        self._good = commit_named(self._root, good) if good else None
        if good and not self._good:
            raise Error(f"--good: git knows no commit named {good!r}. Check the name, or fetch it first.")
        try:
            self._see_it_fail()
            self._search()
        except Flaky as error:
            raise NoCulprit(str(error)) from None
        except NoCulprit as error:
            if self._judge.obstacle:
                raise NoCulprit(f"{error}\nA commit could not be checked out: {self._judge.obstacle}") from None
            raise
        finally:
            self.found.runs = self._runner.runs

    def _see_it_fail(self) -> None:
        self._user.note("running the check")
        run = self._judge.run_plainly()
        if run.passed:
            raise Error("the check passes, so there is nothing to find.")
        if complaint := why_unrunnable(run.finished):
            raise Error(f"cannot run the check: {complaint}")
        self._user.note(f"it {run.summary}")
        if not run.finished.stopped:
            require_copy_is_read(self._runner, run, partial(self._states.put, State()))
        self.found.failed = self._judge.take_failure(run).record.failed

    def _search(self) -> None:
        """Leftovers stay at first, since the check may need them. They go if an old build may have decided."""
        try:
            self._search_uncommitted(State())
        except _StaleBuild:
            self._search_uncommitted(State(clean=True))
        except NeverPassed:
            if not self._fails_without_leftovers():
                raise
            self._search_uncommitted(State(clean=True))

    def _search_uncommitted(self, today: State) -> None:
        changes = self._states.uncommitted()
        settings = tuple(filter(self._states.is_local_setting, changes))
        history = History(self._root, self._judge, today._replace(carried=settings), self._redactor)
        narrowed = narrow(self._judge, changes, today)
        may_be_older = narrowed.is_test or not narrowed.hunks
        if not (may_be_older and self._search_before(narrowed, self._head, history, "uncommitted changes")):
            self._blame_uncommitted(today, narrowed)

    def _search_before(self, narrowed: Narrowed, parent: str, history: History, origin: str) -> bool:
        """With the tests of a later change. False if that change is the cause after all."""
        if narrowed.tests:
            history = history.with_tests(narrowed.tests)
        verdict = history.test([parent])[0]
        if verdict.is_good:
            return False
        try:
            if verdict.is_skipped:
                raise NeverPassed(f"{history.name(parent)} {verdict.value}, and there is no state to compare with.")
            self._search_commits(parent, history)
        except NeverPassed:
            if not narrowed.is_test:
                raise
            if not narrowed.is_new_test:
                return False
            paths = first_names([change.path for change in narrowed.hunks])
            raise NeverPassed(
                f"the failing test came with {origin}, in {paths}, and was not seen to pass there or before.\n"
                "If it once did, look outside the history: at installed packages, untracked files or the date."
            ) from None
        return True

    def _search_commits(self, bad: str, history: History) -> None:
        if self._good and history.test([self._good])[0].is_bad:
            raise NeverPassed(
                "the check does not pass on the commit given with --good. Name an older one, or leave it out."
            )
        search = CommitSearch(history, self._good)
        try:
            commit = search.first_bad(bad)
        finally:
            self.found.skipped = search.history.skipped
        history = search.history
        parent = history.parents(commit)[0]
        history.test([commit])
        state = history.state(commit)
        self._judge.confirm(state, history.state(parent))
        run, failure = self._judge.last_bad, self._judge.failure
        unexplained = run.compared_with(failure).fixed if run and failure else []
        self._rule_out_other_causes(commit, parent, history)
        changes = self._states.made_by(commit)
        try:
            narrowed = narrow(self._judge, changes, state)
        except Stopped:
            if any(self._states.is_test(change.path) for change in changes):
                raise
            narrowed = Narrowed()  # The commit is worth having by itself.
        is_doubtful = narrowed.is_test or (narrowed.tests and not narrowed.hunks)
        if is_doubtful and self._search_before(narrowed, parent, history, history.name(commit)):
            return
        removed = [change.path for change in narrowed.hunks if change.after is None]
        if yours := list(filter(self._states.checkouts.is_untracked, removed)):
            raise NoCulprit(
                f"the cause is in your own {first_names(yours)}, which git has not tracked since "
                f"{history.name(commit)}. The check passes with the version before that."
            )
        self.found.commit, self.found.subject = commit, history.subject(commit)
        self.found.changes = narrowed.hunks
        self.found.carried = sorted({change.path for change in state.carried})
        if unexplained:
            names = first_names([str(test.id) for test in unexplained], 3)
            self._user.note(f"these still pass on that commit, so they have another cause: {names}")
        if not narrowed.hunks:
            self._user.note("the commit was not narrowed to hunks")

    def _rule_out_other_causes(self, commit: str, parent: str, history: History) -> None:
        absent = self._states.checkouts.absent
        if moved := sorted({path for path, _ in absent[commit].items() ^ absent[parent].items()}):
            raise NoCulprit(
                f"the check first fails on {history.name(commit)}, but that may be only because this clone lacks "
                f"the submodule {first_names(moved)}."
            )
        state = history.state(commit)
        if self._states.leftovers and not state.clean:
            verdict = self._judge.judge([("the same without ignored files", state._replace(clean=True))])[0]
            if verdict.is_good and self._fails_without_leftovers():
                raise _StaleBuild

    def _fails_without_leftovers(self) -> bool:
        if not self._states.leftovers:
            return False
        return self._judge.judge([("your files without the ignored ones", State(clean=True))])[0].is_bad

    def _blame_uncommitted(self, today: State, narrowed: Narrowed) -> None:
        if not narrowed.hunks:
            raise NoCulprit(
                "the last commit passes, but the cause has no hunks. Look at submodules, links, the index and very "
                "large files, with git status."
            )
        self._judge.confirm(today, today._replace(files={change.path: change.before for change in narrowed.hunks}))
        self.found.changes = narrowed.hunks
        self.found.others_fail = narrowed.verdict == StateVerdict.GOOD_IN_PART


class _StaleBuild(Exception):
    """The commit fails only with what the user has built, which today's failure does not need."""
