"""One search: among the uncommitted hunks if the last commit passes, and otherwise among the commits."""

import math
from contextlib import closing, suppress
from dataclasses import dataclass, field

from cc.agent.runtime import Runtime
from cc.base.git import try_git
from cc.checks.hunk_search import HunkSearch
from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.runner import CheckRunner, Flaky
from cc.checks.states import States
from cc.core.changes import ChangeSet
from cc.core.errors import Error, Stopped
from cc.core.results import TestResult
from cc.sandbox.choose import unconfined
from cc.sandbox.endings import why_unrunnable
from cc.tasks.bisect.commits import CommitSearch, NoCulprit
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial


@dataclass
class Culprit:
    changes: ChangeSet = ()
    commit: str | None = None
    subject: str | None = None
    skipped: list[str] = field(default_factory=list)
    runs: int = 0
    failed: list[TestResult] = field(default_factory=list)  # the tests whose failure was traced
    others_fail: bool = False  # Without the changes, those tests pass, but the check does not.


class Bisection:
    def __init__(self, runtime: Runtime, check: str, jobs: int, seconds: float | None) -> None:
        self.found = Culprit()
        self._runtime = runtime
        self._root = runtime.project.root
        if not runtime.project.is_git or self._commit("HEAD") is None:
            raise Error("there is no git history to search. Run it in a repository with at least one commit.")
        trial = runtime.enter_context(closing(Trial(runtime.project)))
        sandbox = TrialSandbox(trial, runtime.user, lambda: unconfined(runtime.settings), lambda *edit: None, check)
        self._states = States(trial, check)
        self._runner = CheckRunner(sandbox, runtime.settings, runtime.redactor, runtime.settings.command_timeout)
        self._judge = StateJudge(
            self._runner, self._states, seconds=seconds or math.inf, jobs=jobs, report=runtime.user.note
        )

    def run(self, good: str | None) -> None:
        """Raises unless something is found."""
        good_commit = self._commit(good) if good else None
        if good and not good_commit:
            raise Error(f"--good: git knows no commit named {good!r}. Check the name, or fetch it first.")
        try:
            self._see_it_fail()
            if not self._search_uncommitted():
                self._search_commits(good_commit)
        except Flaky as error:
            raise NoCulprit(str(error)) from None
        finally:
            self.found.runs = self._runner.runs

    def _see_it_fail(self) -> None:
        self._runtime.user.note("running the check")
        run = self._judge.run_plainly()
        if run.passed:
            raise Error("the check passes, so there is nothing to find.")
        if complaint := why_unrunnable(run.finished):
            raise Error(f"cannot run the check: {complaint}")
        self._runtime.user.note(f"it {run.summary}")
        self.found.failed = self._judge.take_failure(run).record.failed

    def _search_uncommitted(self) -> bool:
        changes = self._states.uncommitted()
        tracked = self._states.of_commit("HEAD")
        # The last commit may need a new file, such as the failing test, to show anything.
        for candidates in (changes, [change for change in changes if change.path in tracked]):
            search = HunkSearch(self._judge, candidates, {})
            if found := search.find():
                self._judge.confirm({}, search.state(found))
                self.found.changes, self.found.others_fail = found, search.others_fail
                return True
            if all(change.path in tracked for change in changes):
                break
        verdict = self._judge.judge([("the last commit", tracked)])[0] if tracked else StateVerdict.BAD
        if verdict.is_good:
            raise NoCulprit(
                "the last commit passes, but the cause is in a link or a very large file, which has no hunks."
            )
        if verdict == StateVerdict.SKIP:
            raise NoCulprit(
                "the last commit fails too, but in another way, so there is no passing state to compare with."
            )
        return False

    def _search_commits(self, good: str | None) -> None:
        judge, states, found = self._judge, self._states, self.found
        if good and not judge.judge([("the good commit", states.of_commit(good))])[0].is_good:
            raise NoCulprit(
                "the check does not pass on the commit given with --good. Name an older one, or leave it out."
            )
        commits = CommitSearch(self._root, judge, states)
        found.skipped = commits.skipped
        commit = commits.first_bad("HEAD", good)
        base = states.of_commit(commit)
        judge.confirm(base, states.of_commit(f"{commit}^"))
        found.commit, found.subject = commit, commits.subject(commit)
        with suppress(Stopped):  # The commit is worth having by itself.
            found.changes = HunkSearch(judge, states.made_by(commit), base).find()
        if not found.changes:
            self._runtime.user.note("the commit was not narrowed to hunks")

    def _commit(self, name: str) -> str | None:
        return try_git(self._root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
