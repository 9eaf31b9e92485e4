"""Prints what came of `cc fix` or `cc do`."""

from typing import Any

from cc.agent.history.conversation import Conversation
from cc.agent.prefetch import Prefetch
from cc.agent.runtime import Runtime
from cc.cli.output.console import Console
from cc.cli.output.patches import patch_report, print_patch, show_patch
from cc.cli.reports.proof import describe_proof
from cc.cli.reports.record import describe_record
from cc.tasks.fix.offer import offer_patch
from cc.tasks.fix.request import FixRequest, FixResult
from cc.tasks.fix.run import FixJob
from cc.text.command_line import redact_command


def run_and_print(conversation: Conversation, console: Console, request: FixRequest, prefetch: Prefetch) -> None:
    runtime, job = conversation.runtime, FixJob(conversation, request, prefetch)
    result, shown = job.result, False

    def show() -> str:
        nonlocal shown
        shown = True
        asking = not (console.assume_yes or (result.failure and not result.at_limit))
        unseen = show_patch(runtime, console, result.changes, asking=asking) if result.changes else ""
        console.show(runtime.redactor.redact(result.explanation))
        console.show(result.review and f"Review: {result.review}")
        for warning in result.warnings:
            console.warn(warning)
        return unseen

    try:
        job.start()
        offer_patch(job, show)
    finally:
        if job.save() and not (result.applied or result.already_passing or result.already_made):
            again = "offers the patch again, and with words goes on" if job.editing.trial.changes else '"WORDS" goes on'
            console.note(f"saved: cc {runtime.command} --continue {again}")
        # A program gets one patch: the last.
        if shown and console.as_json:
            report = _report(runtime, console, request, result)
            installs = [redact_command(command, runtime.redactor) for command in job.editing.install_commands]
            console.print_json(report | {"install_commands": installs})
        elif shown and result.changes and not console.stdout_is_terminal:
            print_patch(runtime, console, result.changes, applied=result.applied)


def _report(runtime: Runtime, console: Console, request: FixRequest, result: FixResult) -> dict[str, Any]:
    run = result.check
    check = {
        "command": redact_command(request.check, runtime.redactor),
        "passed": run.passed if run else None,
        "record": describe_record(run.record) if run else None,
    }
    return {
        "version": 1,
        **patch_report(runtime, console, result.changes),
        "check": check if request.check else None,
        **describe_proof(result.proof),
        "explanation": result.explanation,
        "plan": result.plan or None,
        "review": result.review or None,
        "stopped": str(result.failure) if result.failure else None,
        **(runtime.model.report() if runtime.used_model or result.failure else {"model": None, "usage": None}),
        "applied": result.applied,
        "warnings": result.warnings,  # Here they are strings.
        "suspects": [suspect._asdict() for suspect in result.suspects],
    }
