"""One job: the model edits, the patch is judged, and a finding feeds back. Every step is stored as it is made."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from cc.agent.editing.patch import apply_patch, masked_patch
from cc.agent.editing.proving import MAX_ROUNDS, Proving, objections
from cc.agent.editing.session import Conflict, EditSession
from cc.agent.history.conversation import Conversation
from cc.agent.limits import Limits
from cc.agent.prefetch import Prefetch
from cc.agent.request.assemble import Prompt
from cc.agent.runner import RunResult, run_prompt
from cc.base.prompts import render_prompt
from cc.core.changes import ChangeSet
from cc.core.errors import Error, ModelError, Stopped, ToolsUnsupported
from cc.core.messages import Event, Message, Reply
from cc.proof.verdict import Proof
from cc.store.jobs import SavedJob
from cc.tasks.fix import planning
from cc.tasks.fix.first_runs import FirstRun, check_unedited
from cc.tasks.fix.merging import left_to_user, remaining_steps
from cc.tasks.fix.request import FixRequest, FixResult
from cc.tasks.fix.start import first_prompt, no_tools, with_check_output, with_text
from cc.text.command_line import redact_command
from cc.workspace.patch.merge import rebase


class FixJob:
    def __init__(self, conversation: Conversation, request: FixRequest, prefetch: Prefetch) -> None:
        runtime = self.runtime = conversation.runtime
        if not runtime.settings.tools or runtime.settings.read_only:
            raise Error(
                f"cc {runtime.command} needs the tools that edit. Drop --no-tools and --read-only, or use cc ask."
            )
        self.request = request
        self.result = FixResult()
        self.editing = EditSession(runtime, request.check, request.cwd)
        self.proving = Proving(runtime, self.editing, accept_test_changes=request.accept_test_changes)
        self.proving.resolves = request.resolves
        self._conversation = conversation
        self._earlier = conversation.job
        self._prefetch = prefetch
        self._prompt: Prompt | None = None  # the latest
        self._typed = ""  # what the user said, until it is stored
        self._news: list[str] = []  # for the model, with the next question
        self._finished = not (self._earlier and self._earlier.unfinished)
        self._has_started = False  # Until then, the trial lacks the saved patch.
        self._to_redo: ChangeSet = ()  # what conflicts of the saved patch

    def start(self) -> None:
        """What a limit or the model cut short is in `result` all the same, with its `failure`."""
        request, result, trial = self.request, self.result, self.editing.trial
        if self._earlier:
            self.editing.resume(self._earlier)
            result.explanation = self._earlier.explanation
        self._has_started = True
        if trial.changes and not (request.text or any(request.inputs)):
            result.changes, result.at_limit = trial.changes, not self._finished
            with suppress(Conflict):  # It is reported with the patch.
                if not self.merge():
                    self.check()
            return
        for line in left_to_user(request.conflicts):
            self.runtime.user.note(line)
        with self._working():
            if self._earlier:
                self._tell_of_earlier_edits(self._earlier)
            first = None
            if request.check and not trial.changes:  # It runs unconfined, so never on a model's edits.
                first = check_unedited(self.runtime, request, self.proving.runner, trial, self._prefetch)
                result.check = self.proving.before = first.run
                result.already_passing = result.check.passed and request.is_fix
            if not result.already_passing:
                self._work(self._first_prompt(first))

    def revise(self, words: str) -> None:
        """Another round, with fresh limits. With no words, the model goes on where it stopped."""
        self._typed, self.result.review = words, ""
        self.proving.before = None  # The user may have saved files while the question was open.
        if self.result.proof.for_model:
            self._news.append(objections(self.result.proof))
        with self._working():
            prompt = self._prompt or self._first_prompt(None)
            prompt = prompt._replace(question=words or render_prompt("fix_go_on"), parts=(), images=())
            if (run := self.result.check) and not run.passed:
                prompt = with_check_output(self.runtime, prompt, run, self.request.text)
            self._edit(prompt)

    def take_users_version(self) -> None:
        self._news = [render_prompt("fix_changed")]
        self.proving.before = None
        self.check()

    def merge(self) -> bool:
        """With what the user has saved since. Returns whether that changed the patch. Raises `Conflict`."""
        if merged := self.editing.merge_with_project():
            self.proving.before = None
            self.check()
            self.result.already_made = not self.result.changes
        return merged

    def check(self, limits: Limits | None = None) -> None:
        """Judge the trial's changes as they are now."""
        self._take_result(Proof(None))
        self._take_result(self.proving.prove(limits))

    def apply(self) -> None:
        apply_patch(self.editing.trial, self._title, self.runtime.user, self.runtime.strict_redactor)
        self.result.applied = True
        self.save()
        if steps := remaining_steps(self.runtime.project, [change.path for change in self.result.changes]):
            self.runtime.user.note(steps)

    def save(self) -> bool:
        """Returns whether a later run can go on from here."""
        if self.runtime.preview or not self._has_started:
            return False
        job = self.editing.to_save(self._title)._replace(
            check=self.request.check,
            is_fix=self.request.is_fix,
            unfinished=not self._finished,
            explanation=self.runtime.strict_redactor.redact(self.result.explanation),
        )
        if self.result.applied:
            job = job._replace(applied=True, unfinished=False, install_commands=(), changes=())
        elif not (job.changes and self._finished):
            job = _with_changes(job, self._to_redo)
        return self._conversation.save_job(job)

    @property
    def _title(self) -> str:
        if self._earlier and self._earlier.changes:
            return self._earlier.title
        return self.runtime.strict_redactor.redact(f"{self.runtime.command} {self.request.text or self._subject}")

    @property
    def _subject(self) -> str:
        if self.request.resolves:
            return "the conflicts"
        return redact_command(self.request.check, self.runtime.strict_redactor)

    @contextmanager
    def _working(self) -> Iterator[None]:
        result = self.result
        result.failure, result.at_limit = None, False
        try:
            yield
        except ToolsUnsupported:
            raise no_tools(self.runtime) from None
        except (Stopped, ModelError) as error:
            result.failure = error
        if result.changes != self.editing.trial.changes:
            self._take_result(Proof(None))

    def _tell_of_earlier_edits(self, earlier: SavedJob) -> None:
        trial = self.editing.trial
        merged, conflicting = rebase(trial.root, trial.changes)
        self._to_redo = conflicting
        self.editing.carry_over(merged)
        if earlier.applied or merged:
            self._news.append(render_prompt("fix_applied" if earlier.applied else "fix_in_place"))
        if conflicting:
            self._finished = False
            names = ", ".join(change.path for change in conflicting)
            self.runtime.user.warn(f"you have changed the same lines of {names}, so the model redoes those edits")
            self._news.append(render_prompt("fix_conflict"))
            patch = masked_patch(conflicting, self.runtime.redactor)
            self.request = with_text(self.runtime, self.request, patch, "the edits that no longer apply")

    def _first_prompt(self, first: FirstRun | None) -> Prompt:
        return first_prompt(self._conversation, self.request, self.editing, self._prefetch, first)

    def _work(self, first: Prompt) -> None:
        runtime, result, prompt = self.runtime, self.result, first
        result.suspects = first.suspects
        self._typed = self.request.text or f"fix {self._subject}".strip()
        if self.request.plan:
            result.plan, prompt = planning.agree_on_plan(runtime.user, prompt, self._turn)
        self._edit(prompt)
        if self.request.plan and result.changes and not result.failure:
            result.review = planning.review(runtime, first, result.plan, result.changes)

    def _edit(self, prompt: Prompt) -> None:
        runtime, result, trial = self.runtime, self.result, self.editing.trial
        limits = Limits(runtime.settings)
        for number in range(1, MAX_ROUNDS + 1):
            self._prompt, self._finished = prompt, False
            installed = len(self.editing.sandbox.installs.commands)
            turn = self._turn(prompt, limits)
            result.explanation = turn.outcome.answer
            if turn.outcome.stopped:
                result.failure, result.at_limit = Stopped(f"stopped: {turn.outcome.stopped}."), True
            elif turn.declined and not trial.changes:
                raise Stopped("there is no patch: a call that the model needed was not approved.")
            self._finished = not result.at_limit
            if trial.changes == result.changes and installed == len(self.editing.sandbox.installs.commands):
                return
            self.check(limits)
            if result.at_limit or not result.proof.for_model or number == MAX_ROUNDS:
                return
            prompt = turn.follow_up(self.proving.send_back(result.proof))
            if result.check and not result.check.passed:
                prompt = with_check_output(runtime, prompt, result.check, self.request.text)

    def _turn(self, prompt: Prompt, limits: Limits | None = None) -> RunResult:
        question, self._news = "\n\n".join((*self._news, prompt.question)), []
        inputs = prompt.tools.inputs if prompt.tools else ()
        new = [spool for spool in inputs if self._conversation.inputs.get(spool.name) is not spool]

        def store(messages: Sequence[Message]) -> None:
            self._conversation.add_turn(self._typed, messages, new)
            self._typed = ""
            new.clear()
            self.save()

        prompt = self._conversation.continued(prompt._replace(question=question))
        return run_prompt(self.runtime, prompt, on_event=self._show_lead_in, on_step=store, limits=limits)

    def _take_result(self, proof: Proof) -> None:
        result = self.result
        result.changes, result.check, result.proof = self.editing.trial.changes, proof.run, proof

    def _show_lead_in(self, event: Event) -> None:
        if isinstance(event, Reply) and event.message.calls:
            self.runtime.user.show(event.message.text)


def _with_changes(job: SavedJob, set_aside: ChangeSet) -> SavedJob:
    """These stay part of the patch, where the model has not redone their files."""
    redone = {change.path for change in job.changes}
    kept = [change for change in set_aside if change.path not in redone]
    others = tuple(change for change in job.set_aside if change not in kept)
    return job._replace(changes=tuple(sorted((*job.changes, *kept))), set_aside=others)
