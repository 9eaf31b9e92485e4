"""The runs of the check before any edit: as the user would run it, in the sandbox, traced, and for the experiments."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from cc.agent.facts import require_runnable
from cc.agent.limits import Limits
from cc.agent.prefetch import Prefetch
from cc.agent.runtime import Runtime
from cc.checks.baseline import baseline
from cc.checks.blame import blamed_lines
from cc.checks.chance import Chance
from cc.checks.first_runs import SandboxRuns
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Flaky
from cc.core.errors import Error, Stopped
from cc.debug.evidence import with_findings
from cc.debug.experiments import Experiments
from cc.debug.hangs import plain_run
from cc.debug.investigation import Investigation
from cc.debug.neighbours import with_neighbours
from cc.debug.report import has_news, report, report_for_model
from cc.knowledge.suspects.clues import Observed
from cc.tasks.fix.request import FixRequest
from cc.text.command_line import redact_command
from cc.text.shorten import SCREEN_CHARS
from cc.workspace.trial.trial import Trial

PASSING_SECONDS = 10  # for repeating a check that passes, in case it is flaky


class FirstRun(NamedTuple):
    run: CheckRun
    observed: Observed | None = None  # None if it passes
    report: str = ""  # of the experiments, if they have shown anything
    report_for_model: str = ""


def check_unedited(
    runtime: Runtime, request: FixRequest, runner: CheckRunner, trial: Trial, prefetch: Prefetch
) -> FirstRun:
    user, settings, redactor = runtime.user, runtime.settings, runtime.redactor
    user.note(f"running the check: {redact_command(request.check, redactor)}")
    limits, experiments = Limits(settings), Experiments(runner, settings, runtime.guard)
    with ExitStack() as stack:
        inside = stack.enter_context(SandboxRuns(runner, trial, settings))
        kept = runner.sandbox.installs.times_kept
        reference = plain_run(experiments)
        inside.take_reference(reference)
        if limit := limits.time_limit():
            raise Stopped(f"stopped: {limit}.")
        if request.is_fix and reference.passed:
            inside.close()
            reference = Investigation(experiments).fail_by_chance(reference, PASSING_SECONDS)
        if request.is_fix and reference.passed:
            return FirstRun(reference)
        if request.is_fix:
            require_runnable(runtime, reference.finished)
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

        def agreeing() -> CheckRun:
            nonlocal inside
            confined = inside.confined(reference)
            if not confined.agrees_with(reference):
                inside = afresh()
            return baseline(runner, reference, confined, user, request.trust_sandbox)

        run = _unless_flaky(experiments, agreeing) if request.is_fix and settings.debug_timeout else agreeing()
        trace = inside.trace() if run and not (run.passed or reference.finished.stopped) else None
    if trace:
        user.note(trace.note)
        trace = with_neighbours(experiments, run, trace) if run else trace
    return _examined(experiments, request, reference, run, Observed(request.check, trace.line_scores if trace else {}))


def _unless_flaky(experiments: Experiments, agreeing: Callable[[], CheckRun]) -> CheckRun | None:
    """Two runs of a flaky check say nothing of the sandbox, nor of the probes."""
    probes = experiments.runner.probes
    try:
        return None if experiments.found.chance else agreeing()
    except Flaky:
        experiments.found.chance, experiments.runner.probes = Chance(1, 2), probes
        return None


def _examined(
    experiments: Experiments, request: FixRequest, reference: CheckRun, run: CheckRun | None, observed: Observed
) -> FirstRun:
    """`run` is the failure in the sandbox. A flaky check has none yet."""
    runner, found = experiments.runner, experiments.found
    run = run or _fail_in_sandbox(experiments, reference)
    if reference.finished.stopped:
        run = reference
    elif run.passed:
        return FirstRun(run)
    elif experiments.settings.project_context and not found.chance:
        observed = observed._replace(blamed=blamed_lines(runner, runner.sandbox.trial, run, reference.seconds))
    if request.is_fix:
        Investigation(experiments, traced=observed.traced).explain(run, found.chance)
    runner.chance = found.chance
    first = FirstRun(run, with_findings(observed, run, found))
    if not has_news(experiments):
        return first
    text = report(experiments, SCREEN_CHARS, with_output=False)
    return first._replace(report=text, report_for_model=report_for_model(experiments))


def _fail_in_sandbox(experiments: Experiments, reference: CheckRun) -> CheckRun:
    """Where it never fails, its passes would prove nothing."""
    runner = experiments.runner
    runner.chance = experiments.found.chance
    experiments.user.note("it is flaky; repeating it until it fails in the sandbox")
    run = runner.run_until_failure(seconds=experiments.settings.debug_timeout)
    if run.passed:
        raise Error("the check is flaky, and did not fail again in the sandbox. To look for the cause, use cc debug.")
    if not (reference.finished.stopped or run.agrees_with(reference) or run.record.failed):
        raise Flaky
    return run
