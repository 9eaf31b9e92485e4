"""`cc commit --pr`: the title and body of a pull request for the current branch."""

import re
from typing import NamedTuple

from cc.agent.prompt import build_prompt
from cc.agent.request.diffs import diff_part
from cc.agent.runner import run_prompt
from cc.agent.runtime import Runtime
from cc.base.git import commit_named, try_git
from cc.base.prompts import render_prompt
from cc.base.text_files import ReadError
from cc.core.errors import Error, ToolError
from cc.core.excerpt import Priority
from cc.core.wording import counted, first_names
from cc.knowledge.text_part import text_part
from cc.tasks.commit.claims import speaks_of_testing, without_test_claims
from cc.tasks.commit.compose import Commit, plain_draft
from cc.tasks.commit.message import WIDTH, Draft, read_description
from cc.tasks.commit.secrets import warn_of_secrets
from cc.tasks.commit.style import CommitStyle, learn_style
from cc.text.diffs.model import Diff
from cc.workspace.diffs import change_between, fork_point, require_repository
from cc.workspace.history import commit_messages, default_branch

_MOST_COMMITS = 100
# Where GitHub, GitLab, Gitea and Forgejo look, in any letter case.
_TEMPLATE = re.compile(r"(?i)(?:(?:\.github|docs|\.gitea|\.forgejo)/)?pull_request_template(?:\.md|\.txt)?")
_ONE_OF_SEVERAL = re.compile(
    r"(?i)(?:(?:(?:\.github|docs)/)?pull_request_template|\.gitlab/merge_request_templates)/([^/]+)\.md"
)


class PullRequest(NamedTuple):
    title: str
    body: str
    base: str


def describe_branch(runtime: Runtime, hint: str, base: str | None) -> PullRequest:
    project, user = runtime.project, runtime.user
    require_repository(project)
    if not commit_named(project.root, "HEAD"):
        raise Error("there is no commit to describe yet.")
    if base is None and not (base := default_branch(project.root)):
        raise Error("cannot tell which branch the pull request is for. Name it with --base REF.")
    fork = fork_point(project, base)
    messages = commit_messages(project.root, f"{base}..HEAD", most=_MOST_COMMITS)[::-1]
    diff = change_between(project, fork, "HEAD")
    if not diff.files:
        raise Error(f"this branch has no committed change that {base} lacks. Commit first, or name another --base.")
    user.note(f"describing {counted(len(messages), 'commit')} since {base}")
    if try_git(project.root, "status", "--porcelain", "--untracked-files=no"):
        user.note("your uncommitted changes are no part of it")
    warn_of_secrets(runtime, diff)
    style, template = learn_style(project.cwd), _read_template(runtime)
    if runtime.info.small:  # It can follow no template, and would invent the body.
        subjects = "\n".join(f"- {message.partition(chr(10))[0]}" for message in messages)
        body = "\n\n".join(filter(None, (hint, subjects, template)))
        draft = Draft(plain_draft(runtime, Commit(diff), style).subject, body)
    else:
        draft = _full_draft(runtime, diff, messages, hint, style, template)
        if not speaks_of_testing(hint, messages):
            body, claims = without_test_claims(draft.body, template)
            if claims:
                user.note(f"took out what nobody has said was tested: {' '.join(claims)}")
            draft = draft._replace(body=body)
    redact = runtime.strict_redactor.redact
    return PullRequest(redact(style.conform(draft.subject)), redact(_inert(draft.body, template)).strip("\n"), base)


def _full_draft(
    runtime: Runtime, diff: Diff, messages: list[str], hint: str, style: CommitStyle, template: str
) -> Draft:
    role = "\n\n".join((render_prompt("pull_request", width=WIDTH - len(style.ticket)), "\n".join(style.rules())))
    background = {
        "The template": template,
        "The branch's commits, the oldest first": "\n\n".join(f"* {message}" for message in messages),
        "The branch": style.branch,
    }
    parts = [diff_part(diff, runtime.guard, runtime.user)._replace(priority=Priority.NAMED)]
    for title, text in background.items():
        if text.strip():
            parts.append(text_part(title, runtime.redactor.redact(text), Priority.INPUT, 0.3))
    question = f"{hint and render_prompt('commit_hint', hint=hint)}\n\nWrite the title and the body.".strip()
    prompt = build_prompt(runtime, role.strip(), question, parts=parts, context="instructions")
    return read_description(run_prompt(runtime, prompt).answer())


def _read_template(runtime: Runtime) -> str:
    paths = runtime.project.source_files().paths
    several = {found[1].lower(): path for path in paths if (found := _ONE_OF_SEVERAL.fullmatch(path))}
    chosen = [path for path in paths if _TEMPLATE.fullmatch(path)]
    chosen += (path for name, path in several.items() if name == "default" or len(several) == 1)
    if not chosen:
        if several:
            runtime.user.note(f"no template is used, since none is the default: {first_names(list(several.values()))}")
        return ""
    try:
        return runtime.guard.read(chosen[0])
    except (ToolError, ReadError) as error:
        runtime.user.warn(f"the template is not used: {error}")
        return ""


def _inert(body: str, template: str) -> str:
    """GitLab obeys a line such as /merge. Only the template's own stay commands."""
    own, lines, in_code = set(map(str.strip, template.split("\n"))), [], False
    for line in body.split("\n"):
        in_code ^= line.startswith("```")
        is_command = not in_code and re.match(r"/[A-Za-z_]+(?:\s|$)", line) and line.strip() not in own
        lines.append(f"\\{line}" if is_command else line)
    return "\n".join(lines)
