"""The end of a job: shows the patch and asks, until it is applied or declined."""

from collections.abc import Callable

from cc.agent.editing.question import PatchQuestion
from cc.core.errors import Error, Stopped
from cc.tasks.fix.run import FixJob
from cc.tasks.fix.warnings import patch_warnings
from cc.text.shorten import Limit, shorten_text

_FAILURE_CHARS = 1500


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
            if _fails(job):
                raise Unsolved("the patch is applied, but the check still fails.")
            return None


def _present(job: FixJob, show: Callable[[], str]) -> str:
    runtime, result = job.runtime, job.result
    try:
        if result.failure and not result.at_limit:
            raise result.failure
        job.merge()
    except Error:
        result.warnings = []
        show()
        raise
    result.warnings = patch_warnings(runtime, job.request, result, job.editing.trial) if result.changes else []
    result.warnings += job.editing.reminders()
    job.save()
    unseen = show()
    if result.check and _fails(job):
        runtime.user.show(shorten_text(result.check.output, runtime.redactor, Limit(_FAILURE_CHARS), lines_only=True))
    if result.proven:
        runtime.user.note("proven: the check passes with this patch")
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


def _objection(job: FixJob) -> Error | None:
    """Why only a person may apply the patch. Unfinished work counts only if it has made a failing check pass."""
    result = job.result
    if result.failure and not (result.proven and result.failed_before and job.runtime.user.assume_yes):
        return result.failure
    return Unsolved("the check still fails, so nothing was changed.") if _fails(job) else None


def _caveat(job: FixJob) -> str:
    caveat = " The model had not finished." if job.result.at_limit else ""
    return f"{caveat} The check still fails." if _fails(job) else caveat


def _still_holds(job: FixJob) -> bool:
    """After a yes: the user may have saved a file while the question was open."""
    failed = _fails(job)
    job.merge()
    return bool(job.result.changes) and _fails(job) <= failed


def _fails(job: FixJob) -> bool:
    return bool(job.result.changes and job.result.check and not job.result.check.passed)
