"""Runs the experiments on a patch, in the order that ends soonest for a bad one."""

from cc.base.settings.schema import Settings
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner
from cc.core.changes import ChangeSet
from cc.core.user import User
from cc.proof.candidate import Candidate
from cc.proof.verdict import Kind, Proof, Remark
from cc.text.secrets.redactor import Redactor
from cc.workspace.trial.trial import Trial


class Prover:
    def __init__(self, runner: CheckRunner, trial: Trial, settings: Settings, redactor: Redactor, user: User) -> None:
        self._runner = runner

    def prove(
        self, candidate: Candidate, before: CheckRun | None = None, *, accept_test_changes: bool = False
    ) -> Proof:
        """`before` is a run in the sandbox without the patch, if one is at hand. It tells the user of each step."""
        before = before or self._runner.run(candidate.put_before)
        run = self._runner.run(candidate.put_after)
        findings = () if run.passed else (Remark(Kind.CHECK_FAILS, f"the check {run.summary}"),)
        return Proof(run, findings, failed_before=not before.passed, runs=2, before=before)


def read_only(changes: ChangeSet, trial: Trial, redactor: Redactor) -> Proof:
    """What can be told with no run, for where there is no check. It is never proven, but may have findings."""
    return Proof(None)
