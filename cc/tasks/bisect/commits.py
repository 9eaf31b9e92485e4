"""Finds the first commit on which the check fails."""

from contextlib import suppress

from cc.base.git import GitError, try_git
from cc.checks.judge import StateVerdict
from cc.core.errors import Error
from cc.core.wording import counted
from cc.tasks.bisect.history import History

MAX_SKIPPED = 40
_NAMED = 10


class NoCulprit(Error):
    exit_code = 1


class NeverPassed(NoCulprit):
    """No earlier state was seen to pass."""


class CommitSearch:
    def __init__(self, history: History, good: str | None) -> None:
        self.history = history  # It comes to carry the tests that older commits lack.
        self._good = good
        self._jobs = history.judge.jobs

    def first_bad(self, bad: str) -> str:
        """It follows first parents, and goes into a merged branch only if the merge is to blame."""
        step = len(self.history.first_parents(bad, f"^{self._good}")) if self._good else 1
        found = self._search(self.history.first_parents(bad), max(step, 1))
        passing: list[str] = []
        while branch := self._failing_branch(found):
            passing.append(f"^{self.history.parents(found)[0]}")
            own = self.history.first_parents(branch, *passing)
            fork = self.history.parents(own[-1])[:1] if own else []
            # If it failed before the branch began, that fault was mended since, and may not be today's.
            if not (fork and self.history.test(fork)[0].is_good):
                raise self._inside(found, "which does not pass where it begins")
            found = self._search(own + fork, len(own))
        return found

    def _failing_branch(self, merge: str) -> str | None:
        branches = self.history.parents(merge)[1:]
        verdicts = self.history.test(branches)
        failing = [branch for branch, verdict in zip(branches, verdicts, strict=True) if verdict.is_bad]
        if not failing and any(verdict.is_skipped for verdict in verdicts):
            raise self._inside(merge, "which cannot be tested")
        return failing[0] if failing else None

    def _search(self, line: list[str], step: int) -> str:
        """`line` has the newest first, which fails."""
        verdicts, asked = {0: StateVerdict.BAD}, set[int]()
        steps = sorted({min(step << power, len(line) - 1) for power in range(len(line).bit_length() + 1)} - {0})
        while True:
            good = min((at for at, verdict in verdicts.items() if verdict.is_good), default=len(line))
            bad = max(at for at, verdict in verdicts.items() if verdict.is_bad and at < good)
            if bad + 1 in verdicts and bad + 1 < good and bad not in asked:
                asked.add(bad)
                if found := self._search_with_tests(line[bad:]):
                    return found
            untested = _gap_at_first_change(verdicts) or _gap_after(bad, verdicts)
            back = [at for at in steps if at > bad and at not in verdicts] if good == len(line) else []
            if not (untested or back):
                untested = [at for at in range(bad + 1, good) if at not in verdicts]
            if not (untested or back) or len(self.history.skipped) >= MAX_SKIPPED:
                break
            chosen = self._spread(untested) if untested else back[: self._jobs]
            verdicts |= zip(chosen, self.history.test([line[at] for at in chosen]), strict=True)
        if good == len(line):
            raise self._never_passed(line[bad], len(verdicts))
        if good > bad + 1:
            names = "".join(f"\n  {self.history.name(commit)}" for commit in line[bad:good][:_NAMED])
            raise NoCulprit(
                f"it is one of these {good - bad} commits, of which all but the first cannot be tested:{names}"
            )
        return line[bad]

    def _spread(self, untested: list[int]) -> list[int]:
        return sorted({untested[len(untested) * (job + 1) // (self._jobs + 1)] for job in range(self._jobs)})

    def _search_with_tests(self, line: list[str]) -> str | None:
        """The second commit was skipped, perhaps only because the check names a test that came with the first."""
        history, states = self.history, self.history.judge.states
        try:
            tests = [change for change in states.made_by(line[0]) if states.is_test(change.path)]
        except GitError:  # It was skipped because its files cannot be had.
            return None
        self.history = history.with_tests(tests)
        if tests and not self.history.test([line[1]])[0].is_skipped:
            with suppress(NeverPassed):
                return self._search(line, 1)
        self.history = history
        return None

    def _never_passed(self, oldest: str, tried: int) -> NeverPassed:
        shallow = try_git(self.history.root, "rev-parse", "--is-shallow-repository") == "true"
        advice = " This clone is shallow: run git fetch --unshallow." if shallow else ""
        return NeverPassed(
            f"the check passes on no earlier commit, of {counted(tried, 'commit')} tried. "
            f"It fails as far back as {self.history.name(oldest)}.{advice}"
        )

    def _inside(self, merge: str, why: str) -> NoCulprit:
        return NoCulprit(f"it is the merge {self.history.name(merge)}, or a commit of the merged branch, {why}.")


def _gap_at_first_change(verdicts: dict[int, StateVerdict]) -> list[int]:
    """Where today's failure begins. The check may have passed just before, though older commits fail otherwise."""
    changed = min((at for at, verdict in verdicts.items() if verdict != StateVerdict.BAD), default=0)
    return _gap_after(max((at for at in verdicts if at < changed), default=max(verdicts)), verdicts)


def _gap_after(start: int, verdicts: dict[int, StateVerdict]) -> list[int]:
    """The untested commits from one that was tested to the next."""
    return list(range(start + 1, min((at for at in verdicts if at > start), default=start)))
