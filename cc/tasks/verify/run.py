"""Has a change judged, and tells a check that cannot run from one that fails."""

from contextlib import closing
from typing import NamedTuple

from cc.agent.runtime import Runtime
from cc.checks.runner import CheckRunner
from cc.core.errors import Error
from cc.proof.prover import Prover
from cc.proof.verdict import Proof
from cc.sandbox.endings import why_unrunnable
from cc.tasks.verify.from_git import change_in_git
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial


class Verified(NamedTuple):
    proof: Proof
    files: list[str]


def verify(runtime: Runtime, check: str, base: str | None, *, accept_test_changes: bool) -> Verified:
    settings, redactor, user = runtime.settings, runtime.redactor, runtime.user
    trial = runtime.enter_context(closing(Trial(runtime.project)))
    subject = change_in_git(trial, check, base)
    sandbox = TrialSandbox(trial, user, runtime.registry.open_sandbox, lambda *edit: None, check)
    runner = CheckRunner(sandbox, settings, redactor, settings.command_timeout)
    prover = Prover(runner, trial, settings, redactor, user)
    proof = prover.prove(subject.candidate, accept_test_changes=accept_test_changes)
    if proof.run and (complaint := why_unrunnable(proof.run.finished)):
        raise Error(f"cannot run the check: {redactor.redact(complaint)}")
    return Verified(proof, subject.paths)
