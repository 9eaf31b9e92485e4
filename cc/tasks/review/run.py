"""Reviews a scope page by page, a few pages at a time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from cc.agent.parallel import run_each
from cc.agent.request.assemble import Prompt
from cc.agent.runtime import Runtime
from cc.agent.structured import run_structured
from cc.core.errors import ContextOverflow, Error
from cc.core.wording import first_names
from cc.tasks.review.findings import Review, Unreviewed, merge_duplicates
from cc.tasks.review.plan import ReviewJob, plan
from cc.tasks.review.replies import check_claim, mend_reply
from cc.tasks.review.scope import Scope

if TYPE_CHECKING:
    from cc.tasks.review.checked import CheckResult

Claims = list[dict[str, Any]]  # findings as the model gave them


class ReviewResult(NamedTuple):
    review: Review
    error: Error | None  # why some of it could not be reviewed


def run_review(runtime: Runtime, scope: Scope, checked: "CheckResult | None" = None) -> ReviewResult:
    """Raises the error if no page at all could be reviewed, and no check has anything to report."""
    shown = checked.findings(runtime) if checked else []
    _tell_skipped(runtime, scope.skipped)
    if not scope.sources:
        return ReviewResult(Review(shown, [], scope.skipped, [], 0), None)
    jobs = plan(runtime, scope, checked)
    if len(jobs) > 1:
        runtime.user.note(f"reviewing in {len(jobs):,} parts, {min(len(jobs), runtime.settings.jobs)} at a time")
    results = run_each(runtime, "reviewing", lambda job: _ask(runtime, job.prompt), jobs)
    errors = [result for result in results if isinstance(result, Error)]
    if len(errors) == len(jobs) and not shown:
        raise _could_not_review("could not review", errors[0])
    review = _gathered(runtime, scope, list(zip(jobs, results, strict=True)))
    review = review._replace(findings=[*shown, *review.findings])
    if not errors:
        return ReviewResult(review, None)
    names = first_names(list(dict.fromkeys(path for path, _ in review.failed)))
    what = f"could not review {len(errors)} of {len(jobs)} parts ({names})"
    return ReviewResult(review, _could_not_review(what, errors[0]))


def _gathered(runtime: Runtime, scope: Scope, results: Sequence[tuple[ReviewJob, Claims | Error]]) -> Review:
    checked, failed = [], []
    for job, result in results:
        if isinstance(result, Error):
            why = runtime.strict_redactor.redact(str(result))
            failed += [
                Unreviewed(file.path, f"lines {rows[0].number} to {rows[-1].number}: {why}") for file, rows in job.page
            ]
        else:
            checked += [check_claim(runtime, claim, scope.sources, job.citations) for claim in result]
    unfinished = {path for path, _ in failed}
    reviewed = list(dict.fromkeys(source.path for source in scope.sources if source.path not in unfinished))
    return Review(merge_duplicates(filter(None, checked)), reviewed, scope.skipped, failed, checked.count(None))


def _ask(runtime: Runtime, prompt: Prompt) -> Claims:
    return list(run_structured(runtime, prompt, adapt=mend_reply).value["findings"])


def _could_not_review(what: str, cause: Error) -> Error:
    advice = " Lower --budget to review in smaller parts." if isinstance(cause, ContextOverflow) else ""
    error = Error(f"{what}: {cause}{advice}")
    error.exit_code = cause.exit_code
    return error


def _tell_skipped(runtime: Runtime, skipped: Sequence[Unreviewed]) -> None:
    by_reason: dict[str, list[str]] = {}
    for path, reason in skipped:
        by_reason.setdefault(reason, []).append(path)
    for reason, paths in by_reason.items():
        runtime.user.note(f"not reviewed ({reason}): {first_names(paths)}")
