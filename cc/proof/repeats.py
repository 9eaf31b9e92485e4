"""Repeats a check that has passed, to see whether that was luck."""

import time
from functools import partial

from cc.checks.probes.covering import Covering
from cc.checks.run import CheckRun
from cc.core.user import User
from cc.proof.chance import FLAKY_PASSES, SUSPECT_PASSES
from cc.proof.lab import Lab
from cc.proof.verdict import Kind, Remark, about_test


class Repeats:
    def __init__(self, lab: Lab, check: str, seconds: float, user: User) -> None:
        self.warnings: list[Remark] = []
        self.covering: Covering | None = None  # the trace, if its run has passed
        self._lab, self._seconds, self._user = lab, seconds, user
        self._command = f"export CC_AFRESH=1; {check}"  # Go would give the result that it has kept from the user's run.
        self._passes = 1
        self._failure: CheckRun | None = None

    def run(self, wanted: int, first: CheckRun, covering: Covering | None) -> list[Remark]:
        """The `first` run counts among the passes. One of the others is traced with `covering`."""
        self._user.note("repeating it")
        is_flaky = wanted >= FLAKY_PASSES
        if covering and not self._trace(covering, first):
            wanted = max(wanted, SUSPECT_PASSES)
        self._repeat_until(wanted)
        # The run beside it may have slowed it down, unless it is known to fail by itself.
        if self._failure and self._lab.side_by_side and not self._lab.chance:
            self._user.note("it failed once, so it is repeated more often")
            wanted, is_flaky, self._passes, self._failure = max(wanted, FLAKY_PASSES), True, 0, None
            self._repeat_until(wanted, alone=True)
            if not self._failure:
                self.warnings.append(
                    Remark(Kind.CHANCE, f"the check failed once, and then passed {self._passes} times")
                )
        if failure := self._failure:
            chancy = [about_test(Kind.CHANCE, test, "fails on some runs", why=True) for test in failure.record.failed]
            return chancy or [Remark(Kind.CHANCE, f"the pass was chance: on another run, the check {failure.summary}")]
        if self._passes < wanted and is_flaky:
            allowed = f"proof_timeout allowed only {self._passes} of the {wanted} passes that it needs"
            return [Remark(Kind.CHANCE, f"the check is flaky, and {allowed}")]
        return []

    def _trace(self, covering: Covering, first: CheckRun) -> bool:
        """False if the traced run fails, for which either the trace or chance may be to blame."""
        lab, plain = self._lab, partial(self._lab.run, self._lab.after, command=self._command)
        works = [partial(plain, probe=covering, seconds=1.5 * first.seconds + 0.3)]
        traced, *others = lab.all([*works, plain] if lab.side_by_side else works)
        self._count(others)
        if traced.passed:
            self._passes += 1
            self.covering = covering
        return traced.passed or bool(traced.finished.stopped)

    def _repeat_until(self, wanted: int, *, alone: bool = False) -> None:
        """It stops at the first failure, or when the time is up."""
        lab, deadline = self._lab, time.monotonic() + self._seconds
        while self._passes < wanted and not self._failure and time.monotonic() < deadline:
            # A second run beside the first adds little to the wait.
            count = 2 if lab.side_by_side and not alone else 1
            self._count(lab.all([partial(lab.run, lab.after, command=self._command)] * count))

    def _count(self, runs: list[CheckRun]) -> None:
        self._passes += sum(run.passed for run in runs)
        self._failure = next((run for run in runs if not run.passed), None)
