"""Finds the first commit on which the check fails."""

from pathlib import Path

from cc.base.git import git, try_git
from cc.checks.judge import StateJudge, StateVerdict
from cc.checks.states import States
from cc.core.errors import Error

MAX_SKIPPED = 40
_NAMED = 10


class NoCulprit(Error):
    exit_code = 1


class CommitSearch:
    def __init__(self, root: Path, judge: StateJudge, states: States) -> None:
        self.skipped: list[str] = []
        self._root = root
        self._judge = judge
        self._states = states

    def first_bad(self, bad: str, good: str | None) -> str:
        """It follows first parents, and goes into a merged branch only if the merge is to blame."""
        line = self._commits(bad)
        first_step = len(self._commits(f"{good}..{bad}")) if good else 1
        found = self._search(line, max(first_step, 1))
        for branch in git(self._root, "rev-parse", f"{found}^@").decode().split()[1:]:
            if self._test([branch]) == [StateVerdict.BAD]:
                return self.first_bad(branch, f"{found}^")
        return found

    def subject(self, commit: str) -> str:
        return try_git(self._root, "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%s", commit) or ""

    def _search(self, line: list[str], step: int) -> str:
        """`line` has the newest first, which fails."""
        verdicts, jobs = {0: StateVerdict.BAD}, self._judge.jobs
        steps = sorted({min(step << power, len(line) - 1) for power in range(len(line).bit_length() + 1)} - {0})
        while True:
            good = min((at for at, verdict in verdicts.items() if verdict.is_good), default=len(line))
            bad = max(at for at, verdict in verdicts.items() if verdict == StateVerdict.BAD and at < good)
            untested = [at for at in range(bad + 1, good) if at not in verdicts]
            if not untested or len(self.skipped) >= MAX_SKIPPED:
                break
            back = [at for at in steps if at not in verdicts][:jobs] if good == len(line) else []
            chosen = back or sorted({untested[len(untested) * (n + 1) // (jobs + 1)] for n in range(jobs)})
            verdicts |= zip(chosen, self._test([line[at] for at in chosen]), strict=True)
        if good == len(line):
            shallow = try_git(self._root, "rev-parse", "--is-shallow-repository") == "true"
            advice = " This clone is shallow: run git fetch --unshallow." if shallow else ""
            raise NoCulprit(
                f"the check passes on no earlier commit. It fails as far back as {self._name(line[bad])}.{advice}"
            )
        if good > bad + 1:
            names = "".join(f"\n  {self._name(commit)}" for commit in line[bad:good][:_NAMED])
            raise NoCulprit(
                f"it is one of these {good - bad} commits, of which all but the first cannot be tested:{names}"
            )
        return line[bad]

    def _test(self, commits: list[str]) -> list[StateVerdict]:
        verdicts = self._judge.judge([(self._name(commit), self._states.of_commit(commit)) for commit in commits])
        self.skipped += (
            commit for commit, verdict in zip(commits, verdicts, strict=True) if verdict == StateVerdict.SKIP
        )
        return verdicts

    def _commits(self, span: str) -> list[str]:
        return git(self._root, "rev-list", "--first-parent", span, "--").decode().split()

    def _name(self, commit: str) -> str:
        return f"{commit[:10]} {self.subject(commit)[:60]}"
