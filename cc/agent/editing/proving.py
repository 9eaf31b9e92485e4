"""The proof of a model's edits, and what the user and the model hear of it."""

import time

from cc.agent.editing.patch import masked_patch
from cc.agent.editing.session import EditSession
from cc.agent.limits import Limits
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.checks.allowing import as_advice, in_words
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner
from cc.core.wording import fenced
from cc.proof.candidate import Candidate
from cc.proof.prover import Prover, read_only
from cc.proof.telling import advice, failure_excerpt, finding_lines, limit_lines, summary, verdict_lines
from cc.proof.verdict import Proof

MAX_ROUNDS = 5


class Proving:
    def __init__(self, runtime: Runtime, editing: EditSession, *, accept_test_changes: bool) -> None:
        seconds = min(runtime.settings.command_timeout, runtime.settings.timeout)
        self.runner = CheckRunner(editing.sandbox, runtime.settings, runtime.redactor, seconds)
        self.before: CheckRun | None = None  # the check without the edits, until the project may have changed
        self.resolves = False  # The task is the conflicts of an unfinished merge.
        self._runtime = runtime
        self._editing = editing
        self._accept_test_changes = accept_test_changes

    def prove(self, limits: Limits | None = None) -> Proof:
        """Of the trial's changes as they are now. Where no check may run, they are only read."""
        runtime, trial = self._runtime, self._editing.trial
        if not trial.changes or runtime.preview:
            return Proof(None)
        if not (self._editing.sandbox.check and self._may_run(limits)):
            return read_only(trial.changes, trial, runtime.redactor, resolves=self.resolves)
        prover = Prover(self.runner, trial, runtime.settings, runtime.redactor, runtime.user)
        judged = None
        while judged != trial.changes:  # A run takes the files that it writes itself out of the patch.
            judged = trial.changes
            proof = prover.prove(Candidate.of_trial(trial), self.before, accept_test_changes=self._accept_test_changes)
            self.before = proof.before or self.before
            if not trial.changes:
                return Proof(None)
        if proof.run:
            runtime.report("check", passed=proof.run.passed, status=proof.run.finished.status)
        return proof

    def send_back(self, proof: Proof) -> str:
        """What the model is told of the findings."""
        self._runtime.user.note(f"back to the model: {summary(proof)}")
        return objections(proof)

    def tell(self, proof: Proof) -> None:
        """All but the warnings."""
        user = self._runtime.user
        user.show(failure_excerpt(proof, self._runtime.redactor))
        if proof.run or proof.findings:
            verdict, *findings = verdict_lines(proof)
            user.note(verdict)
            user.show("\n".join(findings))
        for line in filter(None, (*limit_lines(proof), advice(proof), self._doubt_on_sandbox(proof))):
            user.note(line)

    def _doubt_on_sandbox(self, proof: Proof) -> str:
        """The edits may take a check further than it has ever come outside the sandbox."""
        if not proof.run or proof.run.passed:
            return ""
        named = self.runner.withheld().named_in(proof.run.text, self.before.text if self.before else "")
        if not named:
            return ""
        return f"the output names {in_words(named[0])}, which the sandbox withholds. {as_advice(named[0])}"

    def _may_run(self, limits: Limits | None) -> bool:
        if self._editing.sandbox.isolated:
            return True
        asked = time.monotonic()
        question = "Run the check on these edits (there is no sandbox, so they run with your full permissions)?"
        patch = masked_patch(self._editing.trial.changes, self._runtime.redactor)
        agreed = self._runtime.user.confirm(question, detail=patch)
        if limits:
            limits.extend(time.monotonic() - asked)
        return agreed


def objections(proof: Proof) -> str:
    """For the model. The output of a check that fails has to go with it."""
    findings = fenced("\n".join(finding_lines(proof._replace(findings=proof.for_model))))
    if proof.run and not proof.run.passed:
        return f"{render_prompt('fix_again', ending=proof.run.ending)}\n\n{findings}"
    return render_prompt("fix_findings", findings=findings)


def refusal(proof: Proof) -> str:
    """Why only a person may apply the patch, as a clause. It is empty if there is no finding."""
    if proof.run and not proof.run.passed:
        return "the check still fails"
    return f"the patch is not proven: {summary(proof)}" if proof.findings else ""


def caveat(proof: Proof) -> str:
    """For the question about the patch."""
    reason = refusal(proof)
    return reason and f" {reason[0].upper()}{reason[1:]}."


def has_new_findings(proof: Proof, seen: Proof) -> bool:
    """Lines move and counts change, so neither makes a finding new."""
    known, found = (
        {(finding.kind, finding.test, finding.place and finding.place.path) for finding in one.findings}
        for one in (seen, proof)
    )
    return not found <= known
