"""Asks the model for the message."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from cc.base.files import read_text
from cc.base.git import try_git
from cc.base.prompts import render_prompt
from cc.context.diffs.model import Diff, one_line
from cc.context.diffs.secrets import added_secrets
from cc.core.excerpt import Part, Priority
from cc.tasks.changes import background_part, diff_part, some_names
from cc.tasks.commit.habits import Habits, learn_habits
from cc.tasks.commit.message import WIDTH, Draft, lay_out, read_reply
from cc.tasks.converse import converse
from cc.tasks.prompt import Prompt
from cc.tasks.session import Session
from cc.workspace.secret_files import is_secret_file

SMALL_MODEL_TOKENS = 700
MAX_SCANNED_BYTES = 10_000_000
_EXAMPLES = 12


class Commit(NamedTuple):
    """What a message is wanted for."""

    diff: Diff
    hint: str = ""
    old_message: str = ""  # of a commit that is being amended
    trailers: tuple[str, ...] = ()  # to be carried over


def compose(session: Session, commit: Commit) -> str:
    _warn_of_secrets(session, commit.diff)
    habits = learn_habits(session.project.cwd)
    draft = (_plain_draft if session.info.small else _full_draft)(session, commit, habits)
    subject, _, body = session.strict_redactor.redact(f"{draft.subject}\n{draft.body}").partition("\n")
    body = "\n".join(line for line in body.split("\n") if line not in commit.trailers)
    message = lay_out(Draft(habits.conform(subject), body.strip("\n")))
    return "\n".join((message, *commit.trailers, "")) if commit.trailers else message


def read_template(session: Session) -> str:
    """The text of `commit.template`, if there is one."""
    name = try_git(session.project.cwd, "config", "--path", "commit.template")
    try:
        return read_text(Path(session.project.root, name)) if name else ""
    except OSError as error:
        session.user.warn(f"cannot read commit.template {name}: {error.strerror}")
        return ""


def _full_draft(session: Session, commit: Commit, habits: Habits) -> Draft:
    template = read_template(session)
    diff = diff_part(session, commit.diff)
    draft = read_reply(converse(session, _full_prompt(session, commit, diff, habits, template)).answer())
    # A weak model copies an example that concerns the same file.
    if (others := habits.without(draft.subject)) != habits and not commit.old_message:
        session.user.note("the subject repeats an earlier commit's; asking once more without that example")
        prompt = _full_prompt(session, commit, diff, others, template)
        draft = read_reply(converse(session, prompt, announce=False).answer())
    guidance = {line.strip() for line in template.split("\n") if line.startswith("#")}
    return draft._replace(body="\n".join(line for line in draft.body.split("\n") if line.strip() not in guidance))


def _full_prompt(session: Session, commit: Commit, diff: Part, habits: Habits, template: str) -> Prompt:
    settings = session.settings
    role = render_prompt("commit", width=WIDTH - len(habits.ticket))
    system = "\n\n".join(filter(None, (role, "\n".join(habits.rules()), *settings.instructions, settings.commit_style)))
    background = {
        "The template, which the message must fill in (lines that begin with # are guidance)": template,
        "The message of the commit before it was amended": commit.old_message,
        "Subjects of other commits (follow their language and manner, never their content)": "\n".join(
            habits.subjects[:_EXAMPLES]
        ),
        "The branch": habits.branch,
    }
    texts = (background_part(session, title, text, Priority.RULES) for title, text in background.items())
    parts = (diff, *filter(None, texts))
    why = render_prompt("commit_hint", hint=commit.hint) if commit.hint else ""
    return Prompt(system, f"{why}\n\nWrite the commit message.".strip(), parts)


def _plain_draft(session: Session, commit: Commit, habits: Habits) -> Draft:
    part = diff_part(session, commit.diff, most_tokens=SMALL_MODEL_TOKENS)
    question = render_prompt("commit_small_conventional" if habits.conventional else "commit_small")
    reply = converse(session, Prompt("", question, (part,), titles=False)).answer()
    # After its first line, a small model only repeats the diff or invents reasons.
    return Draft(read_reply(reply).subject, commit.hint)


def _warn_of_secrets(session: Session, diff: Diff) -> None:
    by_name = [file for file in diff.files if (file.added or file.status == "added") and is_secret_file(file.path)]
    if by_name:
        names = some_names([file.path for file in by_name])
        session.user.warn(f"this change adds to files that usually hold secrets: {names}")
    # The smallest come first: they are what people write by hand.
    files = sorted((file for file in diff.files if file.added), key=lambda file: file.size)
    scanned = bisect_right(list(accumulate(file.size for file in files)), MAX_SCANNED_BYTES)
    if rest := [file.path for file in files[scanned:]]:
        limit = f"the limit is {MAX_SCANNED_BYTES // 1_000_000} MB"
        session.user.warn(f"not searched for added secrets, since {limit}: {some_names(rest)}")
    found = sorted(added_secrets(files[:scanned], session.strict_redactor))
    if places := [f"{one_line(path)}:{line} ({kind})" for path, line, kind in found]:
        session.user.warn(f"this change seems to add a secret: {some_names(places)}")
