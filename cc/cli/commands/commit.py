import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cc.agent.runtime import Runtime
from cc.cli import options
from cc.cli.input.check import Check, SplitTakesCheck
from cc.cli.input.files import read_piped_diff
from cc.cli.input.stdin import stdin_is_piped
from cc.cli.options import MODEL_FLAGS, new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.tasks.commit import hook, staged
from cc.tasks.commit.compose import Commit, compose
from cc.tasks.commit.secrets import warn_of_secrets

app = new_app()


@app.command(cls=SplitTakesCheck)
@takes(*MODEL_FLAGS, "yes", "json")
def commit(
    runtime: Runtime,
    console: Console,
    hint: Annotated[list[str] | None, Argument(metavar="[HINT] [-- CHECK...]", show_default=False)] = None,
    check: Check = "",
    apply: Annotated[bool, Option("--apply", help="Commit after you confirm.")] = False,
    split: Annotated[bool, Option("--split", help="Divide all uncommitted changes among several commits.")] = False,
    pr: Annotated[bool, Option("--pr", help="Write the title and body of this branch's pull request.")] = False,
    base: Annotated[str | None, Option(metavar="REF", help="With --pr: the branch that it is for.")] = None,
    amend: Annotated[bool, Option("--amend", help="Describe the last commit plus the staged changes.")] = False,
    install_hook: Annotated[bool, Option("--install-hook", help="Install a git hook that drafts messages.")] = False,
    fill: Annotated[Path | None, Option(metavar="FILE", help="For hooks: write a draft to git's message file.")] = None,
    no_stdin: options.NoStdin = False,
) -> None:
    """Write a commit message for a piped diff or the staged changes. HINT says why the change was made.

    With --split, CHECK must pass on every commit.

    \b
    Examples:
      git diff | cc commit
      cc commit --apply "the old API is gone in v3"
      cc commit --split --apply -- pytest
      cc commit --pr --base origin/main
    """
    has_job = hint or apply or amend or split or pr
    if (install_hook or fill) and (has_job or (install_hook and (fill or runtime.preview))):
        raise Error("--install-hook and --fill must each be used alone. Remove the other arguments.")
    _require_one_job(split=split, pr=pr, amend=amend, apply=apply, base=base)
    why = " ".join(hint or ()).strip()
    if (split or pr) and not no_stdin and stdin_is_piped():
        console.note("stdin is not read: the changes come from git")
    if split:
        from cc.cli.reports.split import split_and_print
        from cc.tasks.commit.split.run import Split

        split_and_print(Split(runtime, why, check), console, apply=apply and not runtime.preview)
        return
    if pr:
        _print_pull_request(runtime, console, why, base)
        return
    if install_hook:
        console.note(hook.install_hook(runtime.project, Path(sys.argv[0]).absolute().parent))
        return
    if fill:
        try:
            hook.fill_message_file(runtime, fill)
        except Error as error:
            console.warn(f"no message was drafted: {error}")
        return
    described = staged.snapshot(runtime.project) if apply else None
    change = _commit(runtime, why, piped=not no_stdin and stdin_is_piped(), apply=apply, amend=amend)
    secrets = warn_of_secrets(runtime, change.diff, committing=apply)
    message = compose(runtime, change)
    if console.as_json:
        subject, _, body = message.strip().partition("\n\n")
        console.print_json(
            {"version": 1, "message": message, "subject": subject, "body": body, **runtime.model.report()}
        )
    else:
        console.print(message)
    if apply:
        from cc.cli.input.commit_question import commit_on_yes

        commit_on_yes(runtime.project, console, message, described, secrets, amend=amend)


def _require_one_job(*, split: bool, pr: bool, amend: bool, apply: bool, base: str | None) -> None:
    if split + pr + amend > 1:
        raise Error("--split, --pr and --amend are different jobs. Give one of them.")
    if base is not None and not pr:
        raise Error("--base names the branch that a pull request is for. Add --pr.")
    if pr and apply:
        raise Error("--pr only prints the text. Hand it to gh or glab, and leave out --apply.")


def _print_pull_request(runtime: Runtime, console: Console, hint: str, base: str | None) -> None:
    from cc.tasks.commit.pull_request import describe_branch

    request = describe_branch(runtime, hint, base)
    if console.as_json:
        console.print_json({"version": 1, **request._asdict(), **runtime.model.report()})
    else:
        console.print(f"{request.title}\n\n{request.body}".rstrip())


def _commit(runtime: Runtime, hint: str, *, piped: bool, apply: bool, amend: bool) -> Commit:
    project = runtime.project
    if not piped:
        return staged.next_commit(project, hint, amend=amend)
    diff = read_piped_diff(runtime)
    if not diff.files and not amend:
        raise Error("the piped diff is empty. To describe what is staged, leave the pipe out or add --no-stdin.")
    if not apply and not amend:
        return Commit(diff, hint)
    commit = staged.next_commit(project, hint, amend=amend)
    if diff.files:
        staged.require_staged(project, diff, commit, amend=amend)
    return commit
