"""The end of a job: shows the patch and asks, until it is applied or declined."""

from collections.abc import Callable

from cc.agent.editing.patch import newly_broken
from cc.agent.editing.proving import caveat, has_new_findings, refusal
from cc.agent.editing.question import PatchQuestion
from cc.core.errors import Error, Stopped
from cc.proof.telling import warning_lines
from cc.tasks.fix.run import FixJob


class Unsolved(Error):
    exit_code = 1


def offer_patch(job: FixJob, show: Callable[[], str]) -> None:
    """`show` prints the result, and returns what of it is not on the screen. Raises unless the exit code is 0."""
    runtime, result, user = job.runtime, job.result, job.runtime.user
    question = PatchQuestion(job.editing.trial, user, runtime.redactor)
    in_person = user.reachable and not user.assume_yes
    while True:
        unseen = _present(job, show)
        may_go_on = in_person and result.at_limit and not (runtime.used_model and runtime.model.cost_limit())
        if not result.changes:
            if not (may_go_on and user.confirm("Let the model go on?", detail=str(result.failure))):
                return _end_without_patch(job)
            job.revise("")
            continue
        if not in_person and (objection := _objection(job)):
            raise objection
        if not (user.assume_yes or user.reachable):
            return user.note("nothing was changed: there is no terminal to ask on. Add --yes, or use git apply")
        decision = question.ask(unseen, caveat=_caveat(job), may_go_on=may_go_on)
        if decision.action == "decline":
            raise _objection(job) or Stopped("the patch was not applied, so nothing was changed.")
        if decision.action == "changed":
            job.take_users_version()
        elif decision.action != "apply":
            job.revise(decision.words)
        elif _still_holds(job):
            job.apply()
            if result.proof.findings:
                raise Unsolved(f"the patch is applied, but {refusal(result.proof)}.")
            return None


def _present(job: FixJob, show: Callable[[], str]) -> str:
    result = job.result
    try:
        if result.failure and not result.at_limit:
            raise result.failure
        job.merge()
    except Error:
        result.warnings = []
        show()
        raise
    result.warnings = _warnings(job) if result.changes else []
    result.warnings += job.editing.reminders()
    job.save()
    unseen = show()
    job.proving.tell(result.proof)
    return unseen


def _end_without_patch(job: FixJob) -> None:
    if job.result.failure:
        raise job.result.failure
    if job.result.already_passing:
        job.runtime.user.note("the check passes, so there is nothing to fix")
    elif job.result.already_made:
        job.runtime.user.note("your files already hold these changes")
    else:
        raise Unsolved("there is no patch: the model changed nothing. Give a hint, or try a stronger model.")


def _warnings(job: FixJob) -> list[str]:
    runtime, result = job.runtime, job.result
    broken = newly_broken(job.editing.trial, runtime.settings, runtime.user, runtime.redactor)
    warnings = [*(f"new since the edits: {problem}" for problem in broken), *warning_lines(result.proof)]
    if result.at_limit:
        warnings.append(f"the model had not finished{str(result.failure or '').removeprefix('stopped').rstrip('.')}")
    if not (result.check or result.proof.findings):
        why = "the check was not run" if job.request.check else "no check was given"
        warnings.append(f"the patch is unproven: {why}")
    return warnings


def _objection(job: FixJob) -> Error | None:
    """Why only a person may apply the patch. Unfinished work counts only if it has made a failing check pass."""
    failure, proof = job.result.failure, job.result.proof
    if failure and not (proof.proven and proof.failed_before and job.runtime.user.assume_yes):
        return failure
    return Unsolved(f"nothing was changed, since {refusal(proof)}.") if proof.findings else None


def _caveat(job: FixJob) -> str:
    return (" The model had not finished." if job.result.at_limit else "") + caveat(job.result.proof)


def _still_holds(job: FixJob) -> bool:
    """After a yes: the user may have saved a file while the question was open."""
    seen = job.result.proof
    job.merge()
    return bool(job.result.changes) and not has_new_findings(job.result.proof, seen)
