"""The CI run that is going on now: its id, commit and branches, from the variables of CI or else from git."""

import json
import os
import uuid
from contextlib import suppress
from pathlib import Path

from cc.base.git import try_git
from cc.store.history.jobs import CiRun

# Of GitHub, GitLab and Jenkins. The first that is set counts.
_COMMIT = ("GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT")
_BRANCH = ("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "BRANCH_NAME")
_TARGET = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CHANGE_TARGET")
_USUAL_BASES = ("main", "master", "trunk")


def current_run(root: Path, base: str | None) -> CiRun:
    """Outside CI, each call is a run of its own, and has a commit only if no tracked file has changed."""
    attempt = _first("GITHUB_RUN_ID") and f"{_first('GITHUB_RUN_ID')}.{_first('GITHUB_RUN_ATTEMPT') or 1}"
    commit = _first(*_COMMIT)
    if not commit and try_git(root, "status", "--porcelain", "--untracked-files=no") == "":
        commit = try_git(root, "rev-parse", "HEAD") or ""
    branch = _first(*_BRANCH) or try_git(root, "symbolic-ref", "--short", "--quiet", "HEAD") or ""
    if target := _first(*_TARGET):
        branch = proposed(branch)
    run = attempt or _first("CI_JOB_ID") or uuid.uuid4().hex
    return CiRun(run, commit, branch, base or target or default_branch(root, branch))


def proposed(branch: str) -> str:
    """The branch of a pull request may be a fork's `main`, whose failures must not pass for the base's."""
    return f"pull request from {branch}"


def default_branch(root: Path, branch: str) -> str:
    """Where the run has no branch either, it is compared with the others that had none."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(Path(_first("GITHUB_EVENT_PATH")).read_bytes())["repository"]["default_branch"])
    if not branch:
        return ""
    named = _first("CI_DEFAULT_BRANCH") or try_git(root, "symbolic-ref", "--short", "-q", "refs/remotes/origin/HEAD")
    if named or branch in _USUAL_BASES:
        return (named or branch).removeprefix("origin/")
    refs = [f"refs/{place}/{name}" for name in _USUAL_BASES for place in ("heads", "remotes/origin")]
    known = try_git(root, "for-each-ref", "--count=1", "--format=%(refname:lstrip=-1)", *refs)
    return known or _USUAL_BASES[0]


def web_address() -> str:
    """What goes before a commit and a path, for the page of a file. Empty outside CI."""
    if repository := _first("GITHUB_REPOSITORY"):
        return f"{_first('GITHUB_SERVER_URL') or 'https://github.com'}/{repository}/blob"
    return _first("CI_PROJECT_URL") and f"{_first('CI_PROJECT_URL')}/-/blob"


def _first(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")
