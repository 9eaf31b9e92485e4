"""The runs of the check before any edit: as the user would run it, in the sandbox, and traced."""

from contextlib import ExitStack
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
    with ExitStack() as stack:
        inside = stack.enter_context(SandboxRuns(runner, trial, settings))
        kept = runner.sandbox.installs.times_kept
        reference = runner.run(confined=False, probes=())
        inside.take_reference(reference)
        if limit := limits.time_limit():
            raise Stopped(f"stopped: {limit}.")
        if request.is_fix and reference.passed:
            return FirstRun(reference)
        if request.is_fix and (complaint := why_unrunnable(reference.finished)):
            raise Error(f"cannot run the check: {redactor.redact(complaint)}")
        prefetch.start()
        user.note(f"it {reference.summary}; running it in the sandbox ({runner.sandbox.name})")

        def afresh() -> SandboxRuns:
            """The runs that have begun lack something that later ones have."""
            inside.close()
            runs = stack.enter_context(SandboxRuns(runner, trial, settings, at_once=False))
            runs.take_reference(reference)
            return runs

        if runner.sandbox.installs.times_kept != kept:
            inside = afresh()
        confined = inside.confined(reference)
        if not confined.agrees_with(reference):
            inside = afresh()
        run = baseline(runner, reference, confined, user, request.trust_sandbox)
        if reference.finished.stopped:
            return FirstRun(reference, Observed(request.check))
        if run.passed:
            return FirstRun(run)
        trace = inside.trace()
    if trace:
        user.note(trace.note)
    blamed = blamed_lines(runner, trial, run, reference.seconds) if settings.project_context else {}
    failed = tuple(test.id for test in run.record.failed)
    return FirstRun(run, Observed(request.check, trace.line_scores if trace else {}, blamed, failed))
