"""A plan as text, which reads like the list of an interactive rebase and can be edited like one."""

import re
from collections.abc import Mapping

from cc.core.errors import Error
from cc.core.wording import clip
from cc.tasks.commit.split.plan import Planned, SplitPlan, flaws

HELP = """
# The commits are made from the top down. Move lines and blocks as you like.
#
# pick SUBJECT    begins a commit
# | TEXT          is a line of its message's body
# NUMBER ...      puts that hunk into it; only the number counts
# squash SUBJECT  adds what follows to the commit above, with its message
# fixup SUBJECT   does the same, but drops its message
# drop            leaves what follows uncommitted
#
# A hunk whose line you delete stays uncommitted too. No change to your files is ever lost.
"""
_VERB = re.compile(r"(?i)(pick|reword|squash|fixup|drop|[prsfd])(?:\s+(.*))?")
_HUNK = re.compile(r"([0-9]{1,9})(?:\s.*)?")


def as_todo(plan: SplitPlan, descriptions: Mapping[int, str]) -> str:
    width = len(str(len(descriptions))) + 4
    blocks = []
    for commit in plan.commits:
        body = commit.message.partition("\n")[2].strip("\n")
        lines = [f"pick {commit.subject}"]
        if body:
            lines += (f"   | {line}".rstrip() for line in body.split("\n"))
        lines += (f"{number:>{width}} {descriptions[number]}" for number in commit.hunks)
        blocks.append("\n".join(lines))
    if plan.left_over:
        lines = [f"{number:>{width}} {descriptions[number]}" for number in plan.left_over]
        blocks.append("\n".join(("drop (left over, to stay uncommitted)", *lines)))
    return "\n\n".join(blocks) + "\n"


def read_todo(text: str, descriptions: Mapping[int, str]) -> SplitPlan:
    """Raises `Error`. A commit from which all the hunks were taken is gone."""
    commits: list[tuple[list[str], list[int]]] = []
    dropped: list[int] = []
    message: list[str] = []
    hunks: list[int] | None = None
    for at, line in enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), 1):
        if not line or line.startswith("#"):
            continue
        if verb := _VERB.fullmatch(line):
            action, subject = verb[1][0].lower(), verb[2] or ""
            if action == "d":
                message, hunks = [], dropped
            elif action in "pr":
                if not subject:
                    raise Error(f"line {at}: a subject must follow '{verb[1]}'.")
                commits.append(([subject, ""], []))
                message, hunks = commits[-1]
            elif not commits:
                raise Error(f"line {at}: there is no commit above '{verb[1]}'.")
            else:
                message, hunks = (commits[-1][0] if action == "s" else []), commits[-1][1]
                message += ("", subject, "")
        elif not (line.startswith("|") or _HUNK.fullmatch(line)):
            raise Error(f"line {at} is no command, hunk or line of a body, which begins with '|': {clip(line, 60)}")
        elif hunks is None:
            raise Error(f"line {at} belongs to no commit. Put 'pick SUBJECT' above it.")
        elif line.startswith("|"):
            message.append(line[1:].removeprefix(" "))
        else:
            hunks.append(int(line.split()[0]))
    planned = tuple(Planned(_tidy(lines), tuple(sorted(numbers))) for lines, numbers in commits if numbers)
    missing = set(descriptions).difference(dropped, *(commit.hunks for commit in planned))
    plan = SplitPlan(planned, tuple(sorted((*dropped, *missing))))
    if problem := flaws(plan, descriptions):
        raise Error(f"{problem}.")
    return plan


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip("\n") + "\n"
