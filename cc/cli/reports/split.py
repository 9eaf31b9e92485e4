"""Prints the plan of `cc commit --split`."""

from typing import Any

from cc.cli.input.split_question import require_passing, split_on_yes
from cc.cli.output.console import Console
from cc.tasks.commit.split.run import Split
from cc.tasks.commit.split.todo import as_todo
from cc.text.command_line import redact_command


def split_and_print(split: Split, console: Console, *, apply: bool) -> None:
    split.start(resume=apply)
    on_screen = console.stdout_is_terminal and not console.as_json

    def show() -> str:
        text = as_todo(split.plan, split.descriptions)
        if on_screen:
            console.print(text)
        console.show(split.checked.excerpt)
        if split.check and split.plan.commits and not split.checked.problem:
            console.note("the check passes on every commit")
        return "" if on_screen else text

    try:
        if apply:
            split_on_yes(split, console, show)
        else:
            show()
            split.secrets(committing=False)
            require_passing(split)
            console.note("nothing was committed; with --apply, this plan is")
    finally:
        # A program gets one plan: the last.
        if console.as_json:
            console.print_json(_report(split))
        elif not on_screen:
            console.print(as_todo(split.plan, split.descriptions))


def _report(split: Split) -> dict[str, Any]:
    runtime, commits = split.runtime, []
    for at, planned in enumerate(split.plan.commits):
        body = planned.message.partition("\n")[2].strip("\n")
        made = split.made[at] if at < len(split.made) else None
        commits.append({**planned._asdict(), "subject": planned.subject, "body": body, "commit": made})
    hunks = [
        {"number": number, "paths": [piece.path for piece in pieces], "description": split.descriptions[number]}
        for number, pieces in split.hunks.by_number.items()
    ]
    check = {"command": redact_command(split.check, runtime.strict_redactor), "passed": not split.checked.problem}
    return {
        "version": 1,
        "commits": commits,
        "left_over": split.plan.left_over,
        "hunks": hunks,
        "not_taken": [{"path": path, "reason": why} for path, why in split.hunks.uncommitted.not_taken.items()],
        "check": check if split.check else None,
        "applied": 0 < len(split.made) == len(commits),
        "undo": split.undo_command if split.made else None,
        **(runtime.model.report() if runtime.used_model else {"model": None, "usage": None}),
    }
