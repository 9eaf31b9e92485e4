"""The findings as text, for the user and for a model."""

from dataclasses import replace

from cc.debug.experiments import Experiments
from cc.debug.findings import FailureKind, Findings
from cc.debug.screen import screen
from cc.knowledge.lookups.table import SEARCHED_CHARS, as_screen, look_up
from cc.text.shorten import SCREEN_CHARS, Limit, shorten, shorten_text
from cc.text.spool.spool import Spool
from cc.workspace.printed import without_quotes

_VALUE_CHARS = 1200


def report(experiments: Experiments, chars: int, *, with_output: bool = True) -> str:
    """`with_output` adds the check's own, where no test's message tells of the failure, and what is looked up."""
    found, output = experiments.found, ""
    facts = as_screen(looked_up(experiments), chars // 3) if with_output else ""
    chars -= len(facts) + 1 if facts else 0
    if with_output and found.run and found.run.output.strip() and not (found.test and found.test.message):
        room = chars // 5 if found.stacks or found.calls else chars - 150
        if found.kind != FailureKind.HANG or not found.stacks:
            with Spool.of_text(without_quotes(experiments.guard, found.run.output), "check") as spool:
                limit, status = Limit(max(room, 100)), found.run.finished.status
                output = shorten(spool, experiments.redactor, limit, brief=True, lines_only=True, status=status).text
    return "\n".join(filter(None, (_screen(experiments, found, chars, output), facts)))


def looked_up(experiments: Experiments) -> list[str]:
    run, redactor = experiments.found.run, experiments.redactor
    if not (run and experiments.settings.project_context):
        return []
    text = shorten_text(run.output, redactor, Limit(SEARCHED_CHARS), lines_only=True)
    return look_up(text, experiments.guard.project, redactor, experiments.check)


def report_for_model(experiments: Experiments) -> str:
    """Shorter for a wrong value, whose calls matter less beside the code. Calls long before the failure mislead."""
    found = experiments.found
    if found.calls_are_early:
        found = replace(found, calls=[], passing_calls=[], calls_are_early=False)
    return _screen(experiments, found, _VALUE_CHARS if found.kind == FailureKind.VALUE else SCREEN_CHARS)


def _screen(experiments: Experiments, found: Findings, chars: int, output: str = "") -> str:
    text = experiments.frames.values.redact(screen(found, chars, output))
    # A placeholder may be longer than its secret.
    return text if len(text) <= chars else text[:chars].rpartition("\n")[0]


def has_news(experiments: Experiments) -> bool:
    """Whether the experiments have shown more than the check's own output."""
    found = experiments.found
    return bool(found.stacks or found.calls or found.facts or found.notes or found.chance or found.spins is not None)
