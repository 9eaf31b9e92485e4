"""`cc chat`: a conversation whose model can also edit a trial of the project."""

import os
import re
import shlex
from collections.abc import Callable

from cc.agent.editing.proving import Proving
from cc.agent.editing.session import EditSession
from cc.agent.history.conversation import Conversation
from cc.agent.prompt import offered_tools
from cc.agent.request.inputs import Inputs, read_file
from cc.agent.runner import RunResult
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.changes import ChangeSet
from cc.core.errors import Error
from cc.core.messages import Event
from cc.core.tool import Tool
from cc.core.wording import first_names
from cc.proof.verdict import Proof
from cc.tasks.ask import Question, ask, full_prompt
from cc.text.command_line import redact_command
from cc.text.secrets.redactor import placeholders_in
from cc.text.spool.spool import Spool
from cc.workspace.watcher import Watcher

MAX_NAMED_CHANGES = 30


class Chat:
    def __init__(
        self, conversation: Conversation, inputs: Inputs, check: str = "", *, accept_test_changes: bool = False
    ) -> None:
        """`inputs` go with the first question."""
        self.conversation = conversation
        self.waiting_inputs = inputs
        self.news: list[str] = []  # for the model, at the start of the next turn
        runtime, project = self.runtime, self.runtime.project
        self.editing = None if project.is_broad else EditSession(runtime)
        self.proving: Proving | None = None
        if self.editing:
            self.proving = Proving(runtime, self.editing, accept_test_changes=accept_test_changes)
        self._proof: tuple[ChangeSet, Proof] | None = None  # the last one, and what it is about
        self._watcher = None if project.is_broad else Watcher(project)
        self.applied: set[str] = set()  # the files that /commit stages
        if self.editing and (saved := conversation.job) and not conversation.edits_another_project:
            self.editing.resume(saved)
            if not check and saved.cwd == str(project.cwd) and not placeholders_in(saved.check):
                check = saved.check
        if check:
            self.use_check(check)
        if self.editing and self.editing.trial.changes:
            runtime.user.note("the unapplied edits are in place; /diff shows them")

    def save_edits(self) -> bool:
        """Returns whether `--continue` will find them."""
        if not self.editing or self.runtime.preview:
            return False
        trial, earlier = self.editing.trial, self.conversation.job
        if not (trial.changes or earlier) or self.conversation.edits_another_project:
            return False
        job = self.editing.to_save("cc chat", earlier)
        if self.check:
            job = job._replace(check=self.check, cwd=str(trial.cwd))
        return self.conversation.save_job(job)

    @property
    def check(self) -> str:
        return self.editing.sandbox.check if self.editing else ""

    def use_check(self, check: str) -> None:
        if not self.editing:
            raise Error(f"{self.runtime.project.root} is not a project, so there are no edits to check.")
        self.editing.use_check(check)
        self.forget_runs()
        command = redact_command(check, self.runtime.redactor)
        if folder := self.editing.trial.cwd.relative_to(self.editing.trial.root).parts:
            command = f"cd {shlex.quote('/'.join(folder))} && {command}"
        self.news.append(render_prompt("chat_check", command=command))

    def proof(self) -> Proof:
        """Of the pending edits, merged with the user's. It is made again only if either has changed."""
        assert self.editing
        assert self.proving
        self._notice_changes()
        self.editing.merge_with_project()
        if not self._proof or self._proof[0] != self.editing.trial.changes:
            proof = self.proving.prove()
            self._proof = self.editing.trial.changes, proof
        return self._proof[1]

    def forget_runs(self) -> None:
        self._proof = None
        if self.proving:
            self.proving.before = None

    def send_back(self, proof: Proof) -> str:
        """The findings wait for the next turn. Returns the words that start it."""
        assert self.proving
        if proof.run and not proof.run.passed:
            output = self.runtime.enter_context(Spool.of_text(proof.run.output or "(no output)", "check"))
            self.waiting_inputs = self.waiting_inputs.plus(Inputs((output,)))
        self.news.append(self.proving.send_back(proof))
        return render_prompt("chat_again")

    @property
    def runtime(self) -> Runtime:
        return self.conversation.runtime

    def turn(self, text: str, on_event: Callable[[Event], None]) -> RunResult:
        """A turn that fails or is cancelled leaves the conversation, the inputs and the news as they were."""
        self._notice_changes()
        if self.editing:
            self.editing.sandbox.reset()  # Its commands must see what the user has changed meanwhile.
        question = self._question(text, self.waiting_inputs.plus(self._mentioned_files(text)))
        result = ask(self.runtime, question, on_event, self.conversation).result
        self.waiting_inputs, self.news = Inputs(), []
        return result

    def tools(self) -> tuple[Tool, ...]:
        prompt = full_prompt(self.runtime, self._question("", self.waiting_inputs), self.conversation)
        return offered_tools(self.runtime, prompt.tools)

    def switch_model(self, name: str) -> None:
        other = self.runtime.enter_context(self.runtime.with_model(name))
        _ = other.info  # An unknown model is an error now, and the old one stays.
        self.conversation.runtime = other

    def _notice_changes(self) -> None:
        if changed := self._watcher and self._watcher.take_changes():
            self.news.append(f"Files changed since your last turn: {first_names(changed, MAX_NAMED_CHANGES)}.")
            self.forget_runs()

    def _question(self, text: str, inputs: Inputs) -> Question:
        question = Question(text, inputs, news="\n".join(self.news))
        return question._replace(role="chat", tools=self.editing.tools) if self.editing else question

    def _mentioned_files(self, text: str) -> Inputs:
        """Each `@path` that names a file. A decorator or a handle is just text."""
        inputs, project = Inputs(), self.runtime.project
        words = (word.replace("\\ ", " ") for word in re.findall(r"(?<!\S)@((?:\\ |\S)+)", text))
        for word in dict.fromkeys(words):
            names = (word, word.rstrip(".,;:?!)"))
            paths = (
                os.path.join(base, os.path.expanduser(name)) for name in names for base in (project.cwd, project.root)
            )
            if path := next(filter(os.path.isfile, paths), None):
                inputs = inputs.plus(read_file(self.runtime, os.path.relpath(path)))
            elif "/" in word:
                self.runtime.user.warn(f"there is no file {word}, so it is sent as a word")
        return inputs
