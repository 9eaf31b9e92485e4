"""`cc chat`: a conversation whose model can also edit a trial of the project."""

import os
import re
from collections.abc import Callable

from cc.agent.editing.session import EditSession
from cc.agent.history.conversation import Conversation
from cc.agent.prompt import offered_tools
from cc.agent.request.inputs import Inputs, read_file
from cc.agent.runner import RunResult
from cc.agent.runtime import Runtime
from cc.core.messages import Event
from cc.core.tool import Tool
from cc.core.wording import first_names
from cc.tasks.ask import Question, ask, full_prompt
from cc.workspace.watcher import Watcher

MAX_NAMED_CHANGES = 30


class Chat:
    def __init__(self, conversation: Conversation, inputs: Inputs) -> None:
        """`inputs` go with the first question."""
        self.conversation = conversation
        self.waiting_inputs = inputs
        self.news: list[str] = []  # for the model, at the start of the next turn
        runtime, project = self.runtime, self.runtime.project
        self.editing = None if project.is_broad else EditSession(runtime)
        self._watcher = None if project.is_broad else Watcher(project)
        self.applied: set[str] = set()  # the files that /commit stages
        if self.editing and (saved := conversation.job) and not conversation.edits_another_project:
            self.editing.resume(saved)
        if self.editing and self.editing.trial.changes:
            runtime.user.note("the unapplied edits are in place; /diff shows them")

    def save_edits(self) -> bool:
        """Returns whether `--continue` will find them."""
        if not self.editing or self.runtime.preview:
            return False
        trial, earlier = self.editing.trial, self.conversation.job
        if not (trial.changes or earlier) or self.conversation.edits_another_project:
            return False
        return self.conversation.save_job(self.editing.to_save("cc chat", earlier))

    @property
    def runtime(self) -> Runtime:
        return self.conversation.runtime

    def turn(self, text: str, on_event: Callable[[Event], None]) -> RunResult:
        """A turn that fails or is cancelled leaves the conversation, the inputs and the news as they were."""
        if changed := self._watcher and self._watcher.take_changes():
            self.news.append(f"Files changed since your last turn: {first_names(changed, MAX_NAMED_CHANGES)}.")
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
