"""Asks the model for the message."""

from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from cc.agent.prompt import build_prompt
from cc.agent.request.assemble import Prompt
from cc.agent.request.diffs import background_part, diff_part
from cc.agent.runner import run_prompt
from cc.agent.runtime import Runtime
from cc.base.git import try_git
from cc.base.prompts import render_prompt
from cc.base.text_files import ReadError, read_text
from cc.core.excerpt import Part, Priority
from cc.tasks.commit.git_settings import comment_mark
from cc.tasks.commit.message import WIDTH, Draft, lay_out, read_reply
from cc.tasks.commit.style import CommitStyle, learn_style
from cc.text.diffs.model import Diff

SMALL_MODEL_TOKENS = 700
_EXAMPLES = 12


class Commit(NamedTuple):
    """What a message is wanted for."""

    diff: Diff
    hint: str = ""
    old_message: str = ""  # of a commit that is being amended
    trailers: tuple[str, ...] = ()  # to be carried over
    merge: str = ""  # the subject that git has prepared for a merge in progress


def compose(runtime: Runtime, commit: Commit) -> str:
    if commit.merge and not commit.diff.files:
        return f"{commit.merge}\n"
    style = learn_style(runtime.project.cwd)
    draft = (plain_draft if runtime.info.small else _full_draft)(runtime, commit, style)
    message = finish_message(runtime, draft, style, commit.trailers)
    if commit.merge and not message.startswith(commit.merge):
        message = f"{commit.merge}\n\n{message}"
    return "\n".join((message, *commit.trailers, "")) if commit.trailers else message


def finish_message(runtime: Runtime, draft: Draft, style: CommitStyle, trailers: Container[str] = ()) -> str:
    """Redacted, in the repository's style and laid out. The `trailers` are left out."""
    subject, _, body = runtime.strict_redactor.redact(f"{draft.subject}\n{draft.body}").partition("\n")
    body = "\n".join(line for line in body.split("\n") if line not in trailers)
    return lay_out(Draft(style.conform(subject), body.strip("\n")))


def read_template(runtime: Runtime) -> str:
    """The text of `commit.template`, if there is one."""
    name = try_git(runtime.project.cwd, "config", "--path", "commit.template")
    try:
        return read_text(Path(runtime.project.root, name)) if name else ""
    except ReadError as error:
        runtime.user.warn(f"cannot read commit.template {name}: {error.reason}")
        return ""


def _full_draft(runtime: Runtime, commit: Commit, style: CommitStyle) -> Draft:
    template = read_template(runtime)
    diff = diff_part(commit.diff, runtime.guard, runtime.user)
    draft = read_reply(run_prompt(runtime, _full_prompt(runtime, commit, diff, style, template)).answer())
    # A weak model copies an example that concerns the same file.
    if (others := style.without(draft.subject)) != style and not commit.old_message:
        runtime.user.note("the subject repeats an earlier commit's; asking once more without that example")
        prompt = _full_prompt(runtime, commit, diff, others, template)
        draft = read_reply(run_prompt(runtime, prompt, announce=False).answer())
    return without_guidance(runtime, draft, template)


def without_guidance(runtime: Runtime, draft: Draft, template: str) -> Draft:
    mark = comment_mark(runtime.project.cwd) if template else "#"
    guidance = {line.strip() for line in template.split("\n") if line.startswith(mark)}
    return draft._replace(body="\n".join(line for line in draft.body.split("\n") if line.strip() not in guidance))


def style_parts(runtime: Runtime, style: CommitStyle, template: str, old_message: str = "") -> list[Part]:
    mark = comment_mark(runtime.project.cwd) if template else "#"
    background = {
        f"The template, which the message must fill in (lines that begin with {mark} are guidance)": template,
        "The message of the commit before it was amended": old_message,
        "Subjects of other commits (follow their language and manner, never their content)": "\n".join(
            style.subjects[:_EXAMPLES]
        ),
        "The branch": style.branch,
    }
    texts = (background_part(title, text, Priority.RULES, runtime.redactor) for title, text in background.items())
    return list(filter(None, texts))


def _full_prompt(runtime: Runtime, commit: Commit, diff: Part, style: CommitStyle, template: str) -> Prompt:
    role = "\n\n".join((render_prompt("commit", width=WIDTH - len(style.ticket)), "\n".join(style.rules()))).strip()
    parts = (diff, *style_parts(runtime, style, template, commit.old_message))
    why = render_prompt("commit_hint", hint=commit.hint) if commit.hint else ""
    question = f"{why}\n\nWrite the commit message.".strip()
    prompt = build_prompt(runtime, role, question, parts=parts, context="instructions")
    return prompt.with_system(runtime.settings.commit_style)


def plain_draft(runtime: Runtime, commit: Commit, style: CommitStyle) -> Draft:
    part = diff_part(commit.diff, runtime.guard, runtime.user, most_tokens=SMALL_MODEL_TOKENS)
    question = render_prompt("commit_small_conventional" if style.conventional else "commit_small")
    reply = run_prompt(runtime, build_prompt(runtime, "", question, parts=[part], titles=False)).answer()
    # After its first line, a small model only repeats the diff or invents reasons.
    return Draft(read_reply(reply).subject, commit.hint)
