"""`--continue` and `--name` for `cc fix` and `cc do`: which conversation they mean, and what is taken over from it."""

import os
from pathlib import Path

from cc.agent.history.conversation import Conversation
from cc.agent.runtime import Runtime
from cc.cli.input.terminal_id import terminal_id
from cc.core.errors import Error
from cc.tasks.fix.request import FixRequest
from cc.text.secrets.redactor import placeholders_in


def open_job(runtime: Runtime, request: FixRequest, resume: bool, name: str | None) -> tuple[Conversation, FixRequest]:
    conversation = Conversation(runtime, terminal_id, name)
    has_words = bool(request.text or any(request.inputs))
    if name or (resume and has_words):
        conversation.resume("project")
    elif resume:
        try:
            conversation.resume("patch")
        except Error:
            if not request.is_fix:
                raise
            conversation.resume("project")  # A failure may have been the subject of cc ask.
    if not (saved := conversation.job):
        return conversation, request
    if conversation.edits_another_project:
        raise Error(f"that conversation edits {saved.root}, or the project that was there. Go on with it in that one.")
    if not (has_words or saved.changes or request.check or saved.unfinished):
        raise Error(f'that conversation has no unapplied patch. Say what to do: cc {runtime.command} -c "WORDS"')
    if not request.check and placeholders_in(saved.check):
        raise Error(f"that conversation's check held a secret, which is not kept. Give it again: -- {saved.check}")
    if not request.check and saved.check:
        request = request._replace(check=saved.check, cwd=Path(saved.cwd) if os.path.isdir(saved.cwd) else None)
    # A check that passes by now does not make the user's words needless.
    return conversation, request._replace(is_fix=request.is_fix and not request.text)
