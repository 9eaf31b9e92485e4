"""Reads a line, runs it, and goes on whatever went wrong."""

from contextlib import suppress

from cc.agent.editing.proving import MAX_ROUNDS
from cc.cli.chat.editor import line_editor
from cc.cli.chat.shell import run_in_shell
from cc.cli.chat.slash import COMMANDS, SlashCommands
from cc.cli.output.answer import AnswerPrinter, show_progress_so_far
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.store.conversations import recent_questions
from cc.store.database import StoreError
from cc.tasks.chat import Chat

EARLIER_QUESTIONS = 500


def run_repl(chat: Chat, console: Console, first_question: str | None) -> None:
    """`first_question` is asked before anything is read. It may be empty, if there is input to explain."""
    earlier: list[str] = []
    if chat.runtime.settings.history:
        with suppress(StoreError):  # The first turn reports it.
            earlier = recent_questions(EARLIER_QUESTIONS)
    editor = line_editor(earlier, COMMANDS, lambda: chat.runtime.project.files().paths)
    slash = SlashCommands(chat, console)
    console.note(f"{chat.runtime.info.name}. /help lists the commands, and Ctrl+D leaves.")
    line = first_question
    while True:
        try:
            if line is not None:
                _handle(chat, console, slash, line)
        except KeyboardInterrupt:
            console.error("cancelled")
        except Error as error:
            console.error(chat.runtime.strict_redactor.redact(str(error)))
        is_saved = chat.save_edits()
        try:
            line = None if slash.leaving else editor.prompt().strip() or None
        except KeyboardInterrupt:
            line = None
        except EOFError:
            slash.leaving = True
        if slash.leaving:
            return slash.tell_of_pending_edits(is_saved)


def _handle(chat: Chat, console: Console, slash: SlashCommands, line: str) -> None:
    if line.startswith("!"):
        return run_in_shell(chat, console, line[1:].strip())
    words = slash.take_revision() if slash.run(line) else line
    while words is not None:
        before = slash.pending
        _work(chat, console, slash, words)
        if slash.pending and slash.pending != before:
            slash.apply(line)
        words = slash.take_revision()
    return None


def _work(chat: Chat, console: Console, slash: SlashCommands, words: str) -> None:
    """One turn, and more while the model's new edits have findings."""
    for number in range(1, MAX_ROUNDS + 1):
        before = slash.pending
        console.status("thinking...")
        with AnswerPrinter(console, tools_offered=False) as printer:
            result = chat.turn(words, printer)
        if result.outcome.stopped:
            show_progress_so_far(console, result)
            console.error(f"stopped: {result.outcome.stopped}.")
        if chat.editing and chat.editing.sandbox.dropped_git_changes:
            chat.editing.sandbox.dropped_git_changes = False
            console.note("/commit applies the edits and commits them in your repository")
        if result.outcome.stopped or slash.pending in ((), before) or number == MAX_ROUNDS:
            return
        if not (proof := chat.proof()).for_model:
            return
        words = chat.send_back(proof)
