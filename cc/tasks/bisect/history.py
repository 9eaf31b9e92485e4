"""Runs the check on commits. A test that is newer than a commit is carried back to it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from cc.base.git import git, try_git
from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.states import State
from cc.core.changes import Change
from cc.text.secrets.redactor import Redactor


class History:
    def __init__(self, root: Path, judge: StateJudge, base: State, redactor: Redactor) -> None:
        self._redactor = redactor
        self.base = base  # what every commit's state has in common
        self.root = root
        self.judge = judge
        self._has_tests = False
        self._states: dict[str, State] = {}  # as each commit was judged
        self._verdicts: dict[str, StateVerdict] = {}

    @property
    def skipped(self) -> list[str]:
        return [commit for commit, verdict in self._verdicts.items() if verdict.is_skipped]

    def state(self, commit: str) -> State:
        return self._states[commit]

    def with_tests(self, tests: Iterable[Change]) -> "History":
        """For the commits before the one that made these changes."""
        carried = (*tests, *self.base.carried)
        older = History(self.root, self.judge, self.base._replace(carried=carried), self._redactor)
        older._has_tests = True
        return older

    def test(self, commits: Sequence[str]) -> list[StateVerdict]:
        """A test's own lines may need the rest of today's file, and that file may need today's code. So both are tried.

        Lines that land in the wrong place may never run, which shows only where the runner lists its tests.
        """
        assert self.judge.failure
        whole_first = not self.judge.failure.record.failed
        waiting = [commit for commit in commits if commit not in self._verdicts]
        self._try(waiting, whole_tests=whole_first)
        if any(change.before and self.judge.states.is_test(change.path) for change in self.base.carried):
            doubtful = [commit for commit in waiting if _certainty(self._verdicts[commit]) < 2]
            self._try(doubtful, whole_tests=not whole_first)
        return [self._verdicts[commit] for commit in commits]

    def parents(self, commit: str) -> list[str]:
        return git(self.root, "rev-parse", f"{commit}^@").decode().split()

    def first_parents(self, *span: str) -> list[str]:
        """The newest first."""
        return git(self.root, "rev-list", "--first-parent", *span, "--").decode().split()

    def subject(self, commit: str) -> str:
        subject = try_git(self.root, "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%s", commit)
        return self._redactor.redact(subject or "")

    def name(self, commit: str) -> str:
        return f"{commit[:10]} {self.subject(commit)[:60]}"

    def _try(self, commits: list[str], *, whole_tests: bool) -> None:
        states = [self.base._replace(commit=commit, whole_tests=whole_tests) for commit in commits]
        verdicts = self.judge.judge(list(zip(map(self.name, commits), states, strict=True)))
        for commit, state, verdict in zip(commits, states, verdicts, strict=True):
            if self._has_tests and verdict == StateVerdict.GOOD_UNTESTED:
                verdict = StateVerdict.SKIP
            if commit not in self._verdicts or _certainty(verdict) > _certainty(self._verdicts[commit]):
                self._states[commit], self._verdicts[commit] = state, verdict


def _certainty(verdict: StateVerdict) -> int:
    if verdict.is_skipped:
        return 0
    return 1 if verdict == StateVerdict.BAD_OTHERWISE else 2
