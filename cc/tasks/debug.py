"""`cc debug`: run a check in trial copies, and then the experiments that its failure calls for."""

from contextlib import closing

from cc.agent.facts import require_runnable
from cc.agent.request.inputs import EXPERIMENTS, Inputs
from cc.agent.runtime import Runtime
from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner
from cc.debug.evidence import with_findings
from cc.debug.experiments import Experiments
from cc.debug.hangs import watched_run
from cc.debug.investigation import RUNS, Investigation
from cc.debug.report import report
from cc.knowledge.suspects.clues import Observed
from cc.sandbox.choose import unconfined
from cc.text.command_line import learn_command, redact_command
from cc.text.shorten import SCREEN_CHARS
from cc.text.spool.spool import Spool
from cc.workspace.printed import without_quotes
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial


def open_experiments(runtime: Runtime, check: str) -> Experiments:
    settings = runtime.settings
    learn_command(check, runtime.strict_redactor)
    trial = runtime.enter_context(closing(Trial(runtime.project)))
    sandbox = TrialSandbox(trial, runtime.user, lambda: unconfined(settings), lambda *edit: None, check)
    return Experiments(
        CheckRunner(sandbox, settings, runtime.redactor, settings.command_timeout), settings, runtime.guard
    )


def debug(runtime: Runtime, experiments: Experiments, runs: int | None = None) -> CheckRun:
    """Fills in the findings, and returns a run that has failed if any has. Raises `Error` if the check cannot run.

    A given number of `runs` has time for them all.
    """
    user, redactor, settings = experiments.user, experiments.redactor, experiments.settings
    user.note(f"running the check: {redact_command(experiments.check, redactor)}")
    run = watched_run(experiments)
    require_runnable(runtime, run.finished)
    user.note(f"it {run.summary}")
    investigation = Investigation(experiments, runs or RUNS)
    if run.passed:
        investigation.seek_failure(run, runs and max(settings.debug_timeout, runs * run.patience))
    else:
        investigation.explain(run, is_plain=False)
    return experiments.found.run or (run if run.passed else experiments.run())


def check_as_inputs(runtime: Runtime, check: str) -> tuple[Inputs, Observed | None]:
    """For `cc ask`: what the check has printed, and what the experiments have shown."""
    experiments = open_experiments(runtime, check)
    run = debug(runtime, experiments)
    text = report(experiments, SCREEN_CHARS, with_output=False)
    runtime.user.show(text)
    heading = f"$ {redact_command(check, runtime.redactor)}"
    texts = {"check": f"{heading}\n{without_quotes(runtime.guard, run.output)}", EXPERIMENTS: text}
    inputs = Inputs(tuple(runtime.enter_context(Spool.of_text(text, name)) for name, text in texts.items()))
    return inputs, None if run.passed else with_findings(Observed(check), run, experiments.found)
