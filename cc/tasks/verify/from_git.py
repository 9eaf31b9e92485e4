"""The change from a commit to the working tree."""

import os

from cc.base.git import commit_named
from cc.checks.states import State, States
from cc.core.changes import Change
from cc.core.errors import Error
from cc.proof.candidate import Candidate
from cc.tasks.verify.subject import NoChange, Subject
from cc.workspace.diffs import fork_point
from cc.workspace.disk import lstat
from cc.workspace.project import Project
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

_PIPE = "pipe a patch in: cc verify - -- CHECK < PATCH"


def change_in_git(trial: Trial, check: str, base: str | None) -> Subject:
    if not trial.is_git:
        raise Error(f"this is no git repository, so there is nothing to compare with. Instead, {_PIPE}")
    commit, states = _base_commit(trial.original, base), States(trial, check)
    found = states.since(commit)
    settings = [
        change for change in found.changes if states.is_local_setting(change) and not states.is_test(change.path)
    ]
    changes = tuple(change for change in found.changes if change not in settings and not _is_our_output(trial, change))
    if not (changes or found.unread):
        if base is not None:
            raise NoChange(f"there is no change to verify: your files are as they were at the fork from {base}.")
        raise NoChange(f"there is no uncommitted change to verify. For a branch, add --base REF, or {_PIPE}")
    before = State(commit, {change.path: change.after for change in settings})

    def put_before(layer: Layer) -> None:
        layer.remove(found.new, trial.cwd)
        states.put(before, layer)

    def put_bare(layer: Layer) -> None:
        layer.remove({*found.new, *states.unversioned}, trial.cwd)
        states.put(before, layer)

    def put_after(layer: Layer) -> None:
        states.checkouts.detach_submodules(layer)
        # Written anew, they are newer than any build.
        layer.write_all({change.path: change.after for change in changes if change.after}, trial.cwd)

    return Subject(Candidate(changes, put_before, put_after), found.unread, True, put_bare)


def _is_our_output(trial: Trial, change: Change) -> bool:
    """The shell makes the file of `> report.json` before we start."""
    status = lstat(trial.root / change.path)
    return not change.before and any(status and os.path.samestat(status, os.fstat(stream)) for stream in (1, 2))


def _base_commit(project: Project, base: str | None) -> str:
    head = commit_named(project.root, "HEAD")
    if not head:
        raise Error(f"this repository has no commit yet, so there is nothing to compare with. Make one, or {_PIPE}")
    return head if base is None else fork_point(project, base)
