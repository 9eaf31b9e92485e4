"""The runs of the check before any edit: as the user would run it, in the sandbox, and traced."""

from typing import NamedTuple

from cc.agent.limits import Limits
from cc.agent.prefetch import Prefetch
from cc.agent.runtime import Runtime
from cc.checks.baseline import baseline
from cc.checks.blame import blamed_lines
from cc.checks.first_runs import SandboxRuns
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner
from cc.core.errors import Error, Stopped
from cc.knowledge.suspects.clues import Observed
from cc.sandbox.endings import why_unrunnable
from cc.tasks.fix.request import FixRequest
from cc.text.command_line import redact_command
from cc.workspace.trial.trial import Trial


class FirstRun(NamedTuple):
    run: CheckRun
    observed: Observed | None = None  # None if it passes


def check_unedited(
    runtime: Runtime, request: FixRequest, runner: CheckRunner, trial: Trial, prefetch: Prefetch
) -> FirstRun:
    user, settings, redactor = runtime.user, runtime.settings, runtime.redactor
    user.note(f"running the check: {redact_command(request.check, redactor)}")
    limits = Limits(settings)
    with SandboxRuns(runner, trial, settings) as inside:
        reference = runner.run(confined=False, probes=())
        inside.take_reference(reference)
        if limit := limits.time_limit():
            raise Stopped(f"stopped: {limit}.")
        if request.is_fix and reference.passed:
            return FirstRun(reference)
        if request.is_fix and (complaint := why_unrunnable(reference.finished)):
            raise Error(f"cannot run the check: {redactor.redact(complaint)}")
        prefetch.start()
        if reference.finished.stopped:  # A second wait would tell nothing new.
            user.note(f"it {reference.summary}")
            return FirstRun(reference, Observed(request.check))
        user.note(f"it {reference.summary}; running it in the sandbox ({runner.sandbox.name})")
        run = baseline(runner, reference, inside.confined(reference), user, request.trust_sandbox)
        if run.passed:
            return FirstRun(run)
        trace = inside.trace()
    if trace:
        user.note(trace.note)
    blamed = blamed_lines(runner, trial, run, reference.seconds) if settings.project_context else {}
    failed = tuple(test.id for test in run.record.failed)
    return FirstRun(run, Observed(request.check, trace.line_scores if trace else {}, blamed, failed))
