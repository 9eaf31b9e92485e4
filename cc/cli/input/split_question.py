"""Asks whether to make the commits of a plan, which the user may revise or edit first."""

from collections.abc import Callable

from cc.agent.editing.question import NO, YES, is_sentence
from cc.base.files import write_private
from cc.base.git import git, git_path
from cc.base.text_files import read_text
from cc.cli.output.console import Console
from cc.cli.output.editor import run_editor
from cc.cli.output.patches import coloured_patch
from cc.core.errors import Error, ModelError, Stopped
from cc.core.wording import counted
from cc.tasks.commit.split.listing import shown_hunks
from cc.tasks.commit.split.run import Split
from cc.tasks.commit.split.todo import HELP, as_todo, read_todo
from cc.tasks.commit.staged import CommitFailed

_EDITED_FILE = "CC_SPLIT_TODO"
_MENU = "e: edit the plan, d: show each commit's hunks\nor type a sentence, and the model revises the plan"


def split_on_yes(split: Split, console: Console, show: Callable[[], str]) -> None:
    """`show` prints the plan, and returns what of it is not on the screen. Raises unless the exit code is 0."""
    if console.reachable and not console.assume_yes:
        agreed = _discuss(split, console, show)
    else:
        show()
        require_passing(split, ", so nothing was committed")
        agreed = bool(split.plan.commits) and console.confirm(_question(split))
    if not split.plan.commits:
        raise CommitFailed("every hunk is left over, so nothing was committed.")
    if agreed and (secrets := split.secrets(committing=True)):
        agreed = console.confirm("Commit what may be a secret?", detail="\n".join(secrets), in_person=True)
    if not agreed:
        raise Stopped(f"nothing was committed. {split.way_on}")
    split.commit()
    require_passing(split, ". The commits are made all the same")


def require_passing(split: Split, consequence: str = "") -> None:
    if split.checked.problem:
        raise CommitFailed(f"{split.checked.problem}{consequence}.")


def _question(split: Split) -> str:
    return f"Make {counted(len(split.plan.commits), 'commit')}?"


def _discuss(split: Split, console: Console, show: Callable[[], str]) -> bool:
    unseen = show()
    while True:
        problem = split.checked.problem
        caveat = f" {problem[0].upper()}{problem[1:]}." if problem else ""
        answer = console.prompt(f"{_question(split)}{caveat} [y/N]", detail=f"{unseen}\n{_MENU}")
        key, earlier = answer.lower().rstrip(".!"), split.plan
        if key in (*YES, *NO):
            return key in YES
        if key in ("e", "edit"):
            _edit(split, console)
        elif key in ("d", "diff"):
            console.show_long(coloured_patch(console, _with_hunks(split)))
        elif is_sentence(answer):
            try:
                split.revise(answer)
            except ModelError as error:
                console.error(split.runtime.strict_redactor.redact(f"the plan stays as it was: {error}"))
            else:
                earlier = earlier._replace(commits=())  # The answer is shown even if it is the same.
        unseen = show() if split.plan != earlier else ""


def _with_hunks(split: Split) -> str:
    groups = [*((f"pick {one.subject}", one.hunks) for one in split.plan.commits), ("drop", split.plan.left_over)]
    blocks = (f"{title}\n{shown_hunks(split.hunks, numbers)}\n" for title, numbers in groups if numbers)
    return split.runtime.strict_redactor.redact("\n".join(blocks))


def _edit(split: Split, console: Console) -> None:
    cwd = split.runtime.project.cwd
    path = git_path(cwd, _EDITED_FILE)
    write_private(path, (as_todo(split.plan, split.descriptions) + HELP).encode(errors="replace"))
    while run_editor(git(cwd, "var", "GIT_EDITOR").decode().strip(), path):
        try:
            plan = read_todo(read_text(path), split.descriptions)
        except Error as error:
            console.error(f"the edited plan cannot be used: {error}")
            if console.confirm("Go on editing it?", in_person=True):
                continue
            break
        path.unlink()
        if plan.commits:
            return split.take(plan)
        return console.error("that leaves no commit, so the plan stays as it was. Answer n to decline it")
    return console.error(f"the plan stays as it was. What you saved is in {path}")
