"""A conversation that outlives the run. Trouble with the store is a warning, and never prevents an answer."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cc.agent.history.preamble import can_keep, preamble_of, under
from cc.agent.request.assemble import Prompt
from cc.agent.runtime import Runtime
from cc.base.folders import project_root
from cc.core.errors import Error, ModelError
from cc.core.messages import Message, Opaque
from cc.store import conversations as store
from cc.store.database import StoreError
from cc.text.spool.spool import Spool

if TYPE_CHECKING:
    from cc.store.jobs import SavedJob

MAX_KEPT_INPUT_BYTES = 2_000_000
# Which of the project's conversations count: those of this terminal, then any, or those with an unapplied patch.
Scope = Literal["here", "project", "patch"]


class Conversation:
    def __init__(self, runtime: Runtime, terminal: Callable[[], str | None], name: str | None = None) -> None:
        self.runtime = runtime
        self._terminal = terminal
        self._name = name
        self._summary = ""
        self._summarised = 0
        self._last_trouble = ""
        self._recent: list[Message] = []
        self._preamble: store.Preamble | None = None
        self._stored_preamble: store.Preamble | None = None
        self._void: list[Opaque] = []
        self.id: int | None = None
        self.inputs: dict[str, Spool] = {}
        self.job: SavedJob | None = None

    @property
    def history(self) -> tuple[Message, ...]:
        """The earlier turns, as the model is to see them."""
        if not self._summary:
            return tuple(self._recent)
        summary = Message("user", f"A summary of our conversation so far:\n\n{self._summary}")
        return (summary, Message("assistant", "Understood."), *self._recent)

    @property
    def skills(self) -> Sequence[str]:
        """A skill's words stay in the conversation, and so do its limits."""
        return self._preamble.skills if self._preamble else ()

    def continued(self, prompt: Prompt) -> Prompt:
        """The prompt as the next turn, so that its request only adds to the last one."""
        earlier, wanted = self._preamble, preamble_of(self.runtime, prompt)
        if earlier and self.history and can_keep(earlier, wanted, prompt):
            wanted = earlier._replace(skills=wanted.skills)
        elif earlier:
            self._drop_reasoning([message.opaque for message in self._recent if message.opaque])
        self._preamble = wanted
        return under(wanted, prompt, self.history, self.runtime)._replace(history=self.history)

    def _drop_reasoning(self, void: Sequence[Opaque]) -> None:
        self._void += (message.opaque for message in self._recent if message.opaque and message.opaque in void)
        self._recent = [replace(one, opaque=None) if one.opaque in void else one for one in self._recent]

    def afresh(self) -> "Conversation":
        return Conversation(self.runtime, self._terminal)

    def resume(self, scope: Scope = "here") -> None:
        """Load the named conversation, if there is one by that name. Without a name, load the last one in `scope`."""
        with self._tolerantly("going on without the earlier conversation"):
            if header := store.named(self._name) if self._name else self._latest(scope):
                self._load(header)
                if not self._name:
                    self.runtime.user.note(f"continuing conversation {header.id}: {header.title}")
            elif not self._name:
                here = "at this terminal" if self._place.terminal else "in this folder"
                missing = {"here": f"conversation to continue {here}", "project": "conversation to continue"}
                advice = "See cc history." if self.runtime.settings.history else "The 'history' setting is off."
                what = missing.get(scope, "unapplied patch")
                raise Error(f"there is no {what} for {self.runtime.project.root}. {advice}")

    @property
    def edits_another_project(self) -> bool:
        return self.job is not None and self.job.project != self._project_key

    def save_job(self, job: "SavedJob") -> bool:
        """Returns whether it is stored."""
        from cc.agent.history.saved_job import without_needless_secrets
        from cc.store import jobs

        job = without_needless_secrets(job, self.runtime.strict_redactor)._replace(project=self._project_key)
        if job != self.job and self.id is not None and self.runtime.settings.history:
            with self._tolerantly("the patch was not saved"):
                jobs.save(self.id, job)
                self.job = job
        return job == self.job

    def add_turn(self, question: str, turn: Sequence[Message], inputs: Sequence[Spool] = ()) -> None:
        self._recent += turn
        self._drop_reasoning(self.runtime.model.stale_reasoning)
        self.inputs |= {spool.name: spool for spool in inputs}
        settings, redact = self.runtime.settings, self.runtime.strict_redactor.redact
        if not settings.history:
            return
        texts = {spool.name: self._whole_text(spool) for spool in inputs}
        messages = [self._redacted(replace(one, opaque=None) if one.opaque in self._void else one) for one in turn]
        # With --no-redact it may hold secrets. No reasoning is kept then, so nothing is bound to it.
        preamble = self._preamble if settings.redact and self._preamble != self._stored_preamble else None
        stored = store.Turn(redact(question), self.runtime.info.name, messages, texts, preamble, self._void)
        with self._tolerantly("the conversation was not saved"):
            self.id = store.append(self.id, self._name, self._place, stored, keep_days=settings.history_days)
            self._stored_preamble, self._void = self._preamble, []

    def compact(self, *, now: bool = False) -> bool:
        """Summarise the oldest part if the conversation has grown long, or `now`. Returns whether it did."""
        from cc.agent.history.compaction import oldest_part, summarise

        redact = self.runtime.strict_redactor.redact
        count = len(self._recent) if now else oldest_part(self.runtime, self._recent)
        if not count or self.runtime.preview:
            return False
        try:
            summary = summarise(self.runtime, self._summary, self._recent[:count])
        except ModelError as error:
            if now:
                raise
            self.runtime.user.warn(f"the conversation was not summarised: {redact(str(error))}")
            return False
        self._summary = redact(summary)
        self._summarised += count
        # A provider's signed blocks are bound to everything before them, which has just changed.
        self._recent = [replace(message, opaque=None) for message in self._recent[count:]]
        self.runtime.user.note(f"summarised the oldest {count} messages")
        if self.id is not None and self.runtime.settings.history:
            with self._tolerantly("the summary was not saved"):
                store.summarise(self.id, self._summary, self._summarised)
        return True

    @property
    def _place(self) -> store.Origin:
        return store.Origin(self._terminal(), str(self.runtime.project.cwd))

    def _latest(self, scope: Scope) -> store.Header | None:
        from cc.store import jobs

        found = list(store.recent(self._place))
        if scope != "here":
            found += store.headers()
        root, known = self.runtime.project.root, jobs.without_changes()

        def is_ours(header: store.Header) -> bool:
            """A job knows its project wherever that has moved. A name may have taken its conversation elsewhere."""
            job = known.get(header.id)
            if job and job.project == self._project_key:
                return True
            if job and (scope != "here" or job.root == str(root)):
                return False
            return project_root(Path(header.folder)) == root

        if scope != "patch":
            return next(filter(is_ours, found), None)
        patched = jobs.with_patch()
        ours = (header for header in found if header.id in patched and is_ours(header))
        return next((header for header in ours if (job := self._saved_job(header)) and job.changes), None)

    @cached_property
    def _project_key(self) -> str:
        from cc.store.projects import project_key

        return project_key(self.runtime.project.root)

    def _saved_job(self, header: store.Header) -> "SavedJob | None":
        from cc.store import jobs

        job = jobs.load(header.id)
        if job is None or job.project != self._project_key:
            return job
        from cc.agent.history.saved_job import fitted

        return fitted(job, self.runtime.project.root)

    def _load(self, header: store.Header) -> None:
        messages, inputs = store.messages(header.id), store.inputs(header.id)
        self.job = self._saved_job(header)
        self._preamble = self._stored_preamble = store.preamble(header.id)
        self._recent = messages[header.summarised :]
        self.id, self._summary, self._summarised = header.id, header.summary, header.summarised
        for name, text in inputs.items():
            if text is None:
                self.runtime.user.note(f"{name} was too big to keep, so only its excerpt is at hand")
            else:
                self.inputs[name] = self.runtime.enter_context(Spool.of_text(text, name))
                self.runtime.strict_redactor.reserve(text)
        for text in (json.dumps(self._preamble), *(message.text for message in self.history)):
            self.runtime.strict_redactor.reserve(text)

    def _whole_text(self, spool: Spool) -> str | None:
        return spool.text(self.runtime.strict_redactor) if spool.size <= MAX_KEPT_INPUT_BYTES else None

    def _redacted(self, message: Message) -> Message:
        calls = tuple(call._replace(arguments=self._redacted_json(call.arguments)) for call in message.calls)
        return replace(
            message,
            text=self.runtime.strict_redactor.redact(message.text),
            calls=calls,
            answers=message.answers
            and message.answers._replace(arguments=self._redacted_json(message.answers.arguments)),
            opaque=message.opaque if self._is_clean(message.opaque) else None,
        )

    def _is_clean(self, opaque: Opaque | None) -> bool:
        """Signed blocks cannot be edited, so one that may hold a secret is not kept."""
        text = json.dumps(opaque)
        return self.runtime.settings.redact and self.runtime.strict_redactor.redact(text) == text

    def _redacted_json(self, text: str) -> str:
        redact = self.runtime.strict_redactor.redact

        def walk(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: walk(entry) for key, entry in value.items()}
            if isinstance(value, list):
                return [walk(entry) for entry in value]
            return redact(value) if isinstance(value, str) else value

        if redact(text) == text:
            return text
        try:
            return json.dumps(walk(json.loads(text)))
        except ValueError:
            return redact(text)

    @contextmanager
    def _tolerantly(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            trouble = f"{consequence}: {error}"
            if trouble != self._last_trouble:  # A job saves at every step.
                self.runtime.user.warn(trouble)
            self._last_trouble = trouble
