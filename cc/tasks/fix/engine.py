"""The rounds of one job: the model edits, the check runs, and a failure feeds back."""

import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cc.base.prompts import render_prompt
from cc.context.spool import Spool
from cc.core.changes import ChangeSet
from cc.core.errors import Error, ModelError, Stopped, ToolsUnsupported
from cc.core.messages import Event, Reply
from cc.core.sandbox import Finished
from cc.tasks.briefing import Briefing, brief, prepare
from cc.tasks.converse import Allowance, converse
from cc.tasks.fix import baseline, planning
from cc.tasks.fix.delivery import masked_patch
from cc.tasks.fix.workshop import Workshop
from cc.tasks.inputs import Inputs, evidence, input_part
from cc.tasks.prompt import Prompt
from cc.tasks.session import Session

MAX_ROUNDS = 5


class Order(NamedTuple):
    text: str  # the task, or for a fix the user's hint
    inputs: Inputs
    is_fix: bool
    check: str = ""  # a shell command line
    cwd: Path | None = None  # of the check, if not the current folder
    plan: bool = False


@dataclass
class Attempt:
    changes: ChangeSet = ()
    explanation: str = ""
    check: Finished | None = None  # the check's run on exactly these changes
    proven: bool = False
    needless: bool = False  # the check passed before any edit
    plan: str = ""
    review: str = ""
    failure: Error | None = None  # what cut the work short


class Engine:
    def __init__(self, session: Session, order: Order) -> None:
        if not session.settings.tools or session.settings.read_only:
            raise Error(
                f"cc {session.command} needs the tools that edit. Drop --no-tools and --read-only, or use cc ask."
            )
        self._session = session
        self._order = order
        self._texts = list(order.inputs.texts)
        self._attempt = Attempt()
        self.workshop = Workshop(session, order.check, order.cwd)

    def run(self) -> Attempt:
        """An attempt that a limit or the model cut short is returned all the same, with its `failure`."""
        attempt = self._attempt
        try:
            self._check_unedited()
            if not attempt.needless:
                self._work()
        except ToolsUnsupported:
            raise self._no_tools() from None
        except (Stopped, ModelError) as error:
            attempt.failure = error
        if attempt.changes != self.workshop.trial.changes:
            attempt.changes, attempt.check = self.workshop.trial.changes, None
        attempt.proven = bool(
            attempt.changes and attempt.check and attempt.check.passed and self.workshop.bench.isolated
        )
        return attempt

    def _check_unedited(self) -> None:
        session, order, bench = self._session, self._order, self.workshop.bench
        if not order.check:
            return
        session.user.note(f"running the check: {session.redactor.redact(order.check)}")
        allowance = Allowance(session)
        reference = self._attempt.check = baseline.run_unconfined(session, bench)
        if limit := allowance.time_limit():
            raise Stopped(f"stopped: {limit}.")
        if order.is_fix and reference.passed:
            self._attempt.needless = True
            return
        if order.is_fix and (complaint := baseline.why_unrunnable(reference)):
            raise Error(f"cannot run the check: {session.redactor.redact(complaint)}")
        self._require_tools()
        prepare(session)
        if reference.stopped:  # A second wait would tell nothing new.
            session.user.note(f"it {baseline.ending(reference)}")
        else:
            session.user.note(f"it {baseline.ending(reference)}; running it in the sandbox ({bench.name})")
            self._attempt.check = baseline.run_confined(session, bench, reference)
        if not self._attempt.check.passed:
            self._texts.insert(0, self._spool(self._attempt.check, "check"))

    def _work(self) -> None:
        session, order, attempt = self._session, self._order, self._attempt
        self._require_tools()
        question = self._question()
        briefing = brief(session, render_prompt("fix"), question, evidence(self._texts, session.redactor, order.text))
        parts = (*(input_part(spool, session.redactor, order.text) for spool in self._texts), *briefing.parts)
        prompt = Prompt(briefing.system, question, parts, order.inputs.images)
        if order.plan:
            gate = self.workshop.gate(briefing, self._texts, read_only=True)
            attempt.plan, prompt = planning.agree_on_plan(session, prompt, gate, self._show_lead_in)
        self._edit(prompt, briefing)
        if order.plan and attempt.changes:
            gate = self.workshop.gate(briefing, self._texts, read_only=True)
            attempt.review = planning.review(session, question, attempt.plan, attempt.changes, gate)

    def _edit(self, prompt: Prompt, briefing: Briefing) -> None:
        session, attempt, trial = self._session, self._attempt, self.workshop.trial
        allowance = Allowance(session)
        for number in range(1, MAX_ROUNDS + 1):
            gate = self.workshop.gate(briefing, self._texts)
            exchange = converse(session, prompt, gate, on_event=self._show_lead_in, allowance=allowance)
            attempt.explanation = exchange.answer()
            if gate and gate.declined and not trial.changes:
                raise Stopped("there is no patch: a call that the model needed was not approved.")
            if trial.changes == attempt.changes:
                return
            run = self._check_edited(allowance)
            attempt.changes, attempt.check = trial.changes, run
            if run is None or run.passed:
                return
            self._texts.insert(0, self._spool(run, f"check {number + 1}"))
            part = input_part(self._texts[0], session.redactor, self._order.text)._replace(share=0.5)
            question = render_prompt("fix_again", ending=baseline.ending(run))
            prompt = Prompt(prompt.system, question, (part,), history=exchange.outcome.messages)

    def _check_edited(self, allowance: Allowance) -> Finished | None:
        session, bench, changes = self._session, self.workshop.bench, self.workshop.trial.changes
        if not bench.check or not changes:
            return None
        if not bench.isolated:
            asked = time.monotonic()
            question = "Run the check on these edits (there is no sandbox, so they run with all your rights)?"
            if not session.user.confirm(question, detail=masked_patch(changes, session.redactor)):
                return None
            allowance.extend(time.monotonic() - asked)
        session.user.note("running the check on the edits")
        run = bench.run_check(baseline.check_seconds(session))
        session.user.note(f"it {baseline.ending(run)}")
        return run

    def _question(self) -> str:
        order, trial = self._order, self.workshop.trial
        lines = [render_prompt("fix_failure"), order.text] if order.is_fix else [order.text]
        if order.check and self._attempt.check:
            folder = os.path.relpath(trial.cwd, trial.root)
            command = order.check if folder == "." else f"cd {shlex.quote(folder)} && {order.check}"
            lines.append(render_prompt("fix_check", command=command, ending=baseline.ending(self._attempt.check)))
        return "\n\n".join(filter(None, lines))

    def _spool(self, run: Finished, name: str) -> Spool:
        return self._session.enter_context(Spool.of_text(run.output or "(no output)", name))

    def _show_lead_in(self, event: Event) -> None:
        if isinstance(event, Reply) and event.message.calls:
            self._session.user.show(event.message.text)

    def _require_tools(self) -> None:
        if not self._session.info.tools:
            raise self._no_tools()

    def _no_tools(self) -> Error:
        return Error(
            f"{self._session.info.name} does not support tools, so it cannot edit files. "
            "Choose a model that does with -m (cc models lists them), or use cc ask."
        )
