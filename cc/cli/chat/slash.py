"""The commands that begin with a slash."""

import re

from cc.agent.editing.patch import apply_patch, summary
from cc.agent.editing.proving import caveat, has_new_findings
from cc.agent.editing.question import Decision, PatchQuestion
from cc.agent.request.inputs import Inputs
from cc.base.git import hand_over_to_git
from cc.base.prompts import render_prompt
from cc.base.settings.values import suggestion
from cc.cli.input.commit_question import commit_on_yes
from cc.cli.output.console import Console
from cc.cli.output.patches import print_patch, show_patch
from cc.core.changes import ChangeSet
from cc.core.errors import Error
from cc.core.wording import first_names
from cc.knowledge.skills.catalog import load_catalog
from cc.knowledge.skills.choice import find_skill
from cc.proof.telling import warning_lines
from cc.proof.verdict import Proof
from cc.tasks.chat import Chat
from cc.tasks.commit import staged
from cc.tasks.commit.compose import compose
from cc.tasks.commit.secrets import warn_of_secrets
from cc.tasks.undo import undo
from cc.text.command_line import redact_command
from cc.workspace.diffs import require_repository

COMMANDS = {
    "/help": "list the commands",
    "/tools": "list the model's tools",
    "/status": "show the model, project, skills, edits and cost",
    "/model": "show the model, or switch with /model NAME",
    "/skill": "list the skills, or turn one on or off with /skill NAME",
    "/check": "test the pending edits with the check, or set one with /check COMMAND",
    "/diff": "show the pending edits",
    "/apply": "show the pending edits and ask to apply them",
    "/undo": "discard the pending edits, or if there are none, undo the last applied change",
    "/commit": "apply the pending edits, and commit the files that this chat has changed",
    "/compact": "summarise the conversation to free up context",
    "/clear": "start a new conversation",
    "/exit": "quit",
}
_SHELL = "!COMMAND  run it in your shell, and send its output with your next message"
_KEYS = "Enter sends, Alt+Enter starts a new line, Tab completes @file, and Ctrl+C cancels the turn."


class SlashCommands:
    """Each command is the method of its name, and takes the rest of the line."""

    def __init__(self, chat: Chat, console: Console) -> None:
        self._chat = chat
        self._console = console
        self._revision: str | None = None
        self.leaving = False

    @property
    def pending(self) -> ChangeSet:
        return self._chat.editing.trial.changes if self._chat.editing else ()

    def run(self, line: str) -> bool:
        """False if the line is no command. One that begins with a path, such as /usr/bin/ld, is a question."""
        command = re.fullmatch(r"(/[A-Za-z]+)(?:\s+(.*))?", line, re.DOTALL)
        if not command:
            return False
        name = command[1].lower()
        if name not in COMMANDS:
            raise Error(f"there is no command {name}. {suggestion(name, COMMANDS)}")
        getattr(self, name[1:])(command[2] or "")
        return True

    def take_revision(self) -> str | None:
        """The sentence that was typed at the last question about a patch."""
        words, self._revision = self._revision, None
        return words

    def tell_of_pending_edits(self, is_saved: bool) -> None:
        if self.pending and is_saved:
            self._console.note(f"edits that were not applied are saved ({summary(self.pending)}): cc do --continue")
        elif self.pending:
            self._console.warn(f"edits that were not applied are dropped ({summary(self.pending)})")

    def help(self, _: str) -> None:
        self._console.print("\n".join((*(f"{name:<10}{about}" for name, about in COMMANDS.items()), _SHELL, _KEYS)))

    def tools(self, _: str) -> None:
        rows = [f"{tool.name:<18}{' '.join(tool.description.split())[:100]}" for tool in self._chat.tools()]
        self._console.print("\n".join(rows) or "This model is offered no tools.")

    def status(self, _: str) -> None:
        runtime, conversation = self._chat.runtime, self._chat.conversation
        facts = {
            "model": runtime.model.summary() if runtime.used_model else runtime.info.name,
            "project": runtime.project.root,
            "skills": ", ".join(runtime.skills) or "chosen for each question",
            "messages": len(conversation.history),
            "saved as": conversation.id or "not saved",
            "edits": summary(self.pending) if self.pending else "none waiting",
        }
        self._console.print("\n".join(f"{name:<10}{fact}" for name, fact in facts.items()))

    def model(self, name: str) -> None:
        if name:
            self._chat.switch_model(name)
        self._console.print(self._chat.runtime.info.name)

    def skill(self, name: str) -> None:
        runtime = self._chat.runtime
        catalog = load_catalog(runtime.project)
        if name:
            runtime.skills = sorted({*runtime.skills} ^ {find_skill(catalog, name).name})
        shown = [name.lower()] if name else sorted(catalog.skills)
        self._console.print("\n".join(f"{one}: {'on' if one in runtime.skills else 'off'}" for one in shown))

    def check(self, line: str) -> None:
        if line:
            self._chat.use_check(line)
        if not self._chat.check:
            raise Error("there is no check. Set one, as in: /check pytest")
        self._console.print(redact_command(self._chat.check, self._chat.runtime.redactor))
        if self.pending:
            self._chat.forget_runs()  # The user may have installed something.
            self._tell(self._chat.proof())

    def diff(self, _: str) -> None:
        self._require_edits()
        print_patch(self._chat.runtime, self._console, self.pending)

    def apply(self, title: str) -> None:
        chat, console, editing = self._chat, self._console, self._chat.editing
        self._require_edits()
        assert editing is not None
        chat.save_edits()
        decision = self._decide(PatchQuestion(editing.trial, console, chat.runtime.redactor))
        if decision.action == "apply":
            if self.pending:
                apply_patch(editing.trial, title or "cc chat", console, chat.runtime.strict_redactor)
            for reminder in editing.reminders():
                console.warn(reminder)
            chat.applied |= {change.path for change in self.pending}
            editing.clear()
            chat.news.append("The user applied your edits.")
            return
        chat.news.append("The user has not applied your edits. They are still in the trial copy.")
        self._revision = decision.words or None
        if not self._revision:
            console.note("not applied. /apply offers the edits again, and /undo drops them")

    def commit(self, hint: str) -> None:
        chat, project = self._chat, self._chat.runtime.project
        require_repository(project)
        if self.pending:
            self.apply("")
        if self.pending:
            return
        if chat.applied:
            if hand_over_to_git(project.root, "update-index", "--add", "--remove", "--", *sorted(chat.applied)):
                raise Error("git did not stage the files, so nothing was committed.")
            self._console.note(f"staged {first_names(sorted(chat.applied))}")
        described = staged.snapshot(project)
        change = staged.next_commit(project, hint, amend=False)
        secrets = warn_of_secrets(chat.runtime, change.diff, committing=True)
        message = compose(chat.runtime, change)
        self._console.print(message)
        commit_on_yes(project, self._console, message, described, secrets, amend=False)
        chat.applied.clear()
        chat.news.append("The user committed the applied edits.")

    def undo(self, _: str) -> None:
        if self._chat.editing and self.pending:
            self._chat.editing.clear()
            self._console.note("dropped the edits that were not applied")
            self._chat.news.append("The user dropped your edits.")
        else:
            undo(self._chat.runtime)
            self._chat.news.append("The user took back the last applied change.")

    def compact(self, _: str) -> None:
        if not self._chat.conversation.compact(now=True):
            self._console.note("there is nothing to summarise")

    def clear(self, _: str) -> None:
        self._chat.conversation = self._chat.conversation.afresh()
        self._chat.waiting_inputs = Inputs()
        if self._chat.check:  # The new conversation has to hear of it.
            self._chat.use_check(self._chat.check)
        self._console.note("started a new conversation")

    def exit(self, _: str) -> None:
        self.leaving = True

    def _require_edits(self) -> None:
        if not self.pending:
            raise Error("there are no edits waiting. cc undo --list shows the applied ones.")

    def _decide(self, question: PatchQuestion) -> Decision:
        """Asks until the answer is about the edits as they are, and about all their findings."""
        chat, proof = self._chat, self._chat.proof()
        while self.pending:
            unseen = show_patch(chat.runtime, self._console, self.pending, asking=not self._console.assume_yes)
            self._tell(proof)
            decision = question.ask(unseen, caveat=caveat(proof), in_person=bool(proof.findings))
            if decision.action == "changed":
                chat.news.append(render_prompt("fix_changed"))
            elif decision.action != "apply":
                return decision
            seen, proof = proof, chat.proof()
            if decision.action == "apply" and not has_new_findings(proof, seen):
                break
        return Decision("apply")

    def _tell(self, proof: Proof) -> None:
        assert self._chat.proving
        for warning in warning_lines(proof):
            self._console.warn(warning)
        self._chat.proving.tell(proof)
