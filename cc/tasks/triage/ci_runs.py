"""Which CI run is meant: the one that is running now, or one whose logs are fetched through `gh` or `glab`."""

import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from cc.base.git import try_git
from cc.base.process import capture
from cc.core.errors import Error
from cc.store.failure_history import CiRun
from cc.tasks.triage.sources import LogFile, LogFinder

FETCH_SECONDS = 600
_GITHUB_URL = r"https://([\w.:-]+/[\w.-]+/[\w.-]+)/actions/runs/(\d+)(?:/attempts/(\d+))?(?:[/?#].*)?"
_GITLAB_URL = r"https://([\w.:-]+)/([\w./-]+)/-/pipelines/(\d+)(?:[/?#].*)?"
_PAGE = 100


class Fetched(NamedTuple):
    run: CiRun
    failed: list[LogFile]
    baseline: list[LogFile]
    passed_jobs: list[str]


def current_run(root: Path) -> CiRun:
    """Outside CI, each call is a run of its own, and has a commit only if no tracked file has changed."""
    variable = os.environ.get
    attempt = variable("GITHUB_RUN_ID") and f"{variable('GITHUB_RUN_ID')}.{variable('GITHUB_RUN_ATTEMPT', '1')}"
    commit = variable("GITHUB_SHA") or variable("CI_COMMIT_SHA") or variable("GIT_COMMIT")
    if not commit and try_git(root, "status", "--porcelain", "--untracked-files=no") == "":
        commit = try_git(root, "rev-parse", "HEAD")
    branch = variable("GITHUB_HEAD_REF") or variable("GITHUB_REF_NAME") or variable("CI_COMMIT_REF_NAME")
    branch = branch or try_git(root, "symbolic-ref", "--short", "--quiet", "HEAD")
    return CiRun(attempt or variable("CI_JOB_ID") or uuid.uuid4().hex, commit or "", branch or "")


def fetch_run(wanted: str, root: Path, finder: LogFinder, *, with_baseline: bool) -> Fetched:
    if url := re.fullmatch(_GITHUB_URL, wanted):
        return _from_github(url[2], ["--repo", url[1]], url[3], finder, with_baseline)
    if url := re.fullmatch(_GITLAB_URL, wanted):
        return _from_gitlab(url[3], quote(url[2], safe=""), ["--hostname", url[1]], finder, with_baseline)
    if not wanted.isdecimal():
        raise Error(f"--run takes the number or the address of a GitHub run or a GitLab pipeline, not {wanted!r}.")
    if os.environ.get("GITLAB_CI") or "gitlab" in (try_git(root, "config", "remote.origin.url") or ""):
        return _from_gitlab(wanted, ":id", [], finder, with_baseline)
    return _from_github(wanted, [], None, finder, with_baseline)


def _from_github(number: str, repo: list[str], attempt: str | None, finder: LogFinder, with_baseline: bool) -> Fetched:
    view = ["gh", "run", "view", number, *repo, *(["--attempt", attempt] if attempt else [])]
    run = _json(*view, "--json", "attempt,headBranch,headSha,jobs,workflowDatabaseId")
    failed = _logs(finder, f"run {number}", "", *view, "--log-failed")
    baseline = _github_baseline(run, repo, finder) if failed and with_baseline else []
    passed = [job["name"] for job in run.get("jobs", ()) if job.get("conclusion") == "success"]
    identity = CiRun(f"{number}.{run.get('attempt', 1)}", run.get("headSha", ""), run.get("headBranch", ""))
    return Fetched(identity, failed, baseline, passed)


def _github_baseline(run: dict[str, Any], repo: list[str], finder: LogFinder) -> list[LogFile]:
    """The logs of the workflow's last run that passed: on the same branch, or else on any."""
    workflow = f"--workflow={run.get('workflowDatabaseId')}"
    search = ["gh", "run", "list", *repo, workflow, "--status=success", "--limit=1"]
    for branch in ([f"--branch={run.get('headBranch')}"], []):
        if green := _json(*search, *branch, "--json", "databaseId"):
            return _logs(finder, "the baseline", "", "gh", "run", "view", str(green[0]["databaseId"]), *repo, "--log")
    return []


def _from_gitlab(number: str, project: str, host: list[str], finder: LogFinder, with_baseline: bool) -> Fetched:
    api, base = ["glab", "api", *host], f"projects/{project}"

    def jobs_of(pipeline: object) -> list[dict[str, Any]]:
        jobs: list[dict[str, Any]] = []
        while not len(jobs) % _PAGE:
            page = f"{base}/pipelines/{pipeline}/jobs?per_page={_PAGE}&page={len(jobs) // _PAGE + 1}"
            if not (more := _json(*api, page)):
                break
            jobs += more
        return jobs

    def logs_of(jobs: list[dict[str, Any]]) -> list[LogFile]:
        traces = ((job["name"], f"{base}/jobs/{job['id']}/trace") for job in jobs)
        return [log for name, trace in traces for log in _logs(finder, f"pipeline {number}:{name}", name, *api, trace)]

    def baseline_of(ref: str, names: set[str]) -> list[LogFile]:
        for branch in (f"&ref={quote(ref, safe='')}", ""):
            if green := _json(*api, f"{base}/pipelines?status=success&per_page=1{branch}"):
                return logs_of([job for job in jobs_of(green[0]["id"]) if job["name"] in names])
        return []

    run, jobs = _json(*api, f"{base}/pipelines/{number}"), jobs_of(number)
    failed = [job for job in jobs if job["status"] == "failed"]
    baseline = baseline_of(run.get("ref", ""), {job["name"] for job in failed}) if failed and with_baseline else []
    passed = [job["name"] for job in jobs if job["status"] == "success"]
    # A retried job stays in its pipeline, and gets a higher number.
    identity = f"{number}.{max((job['id'] for job in jobs), default=0)}"
    return Fetched(CiRun(identity, run.get("sha", ""), run.get("ref", "")), logs_of(failed), baseline, passed)


def _logs(finder: LogFinder, name: str, job: str, *command: str) -> list[LogFile]:
    with _output(command) as output:
        return list(finder.of_stream(output, name, job)) if os.fstat(output.fileno()).st_size else []


def _json(*command: str) -> Any:
    with _output(command) as output:
        try:
            return json.load(output)
        except ValueError:
            raise Error(f"{' '.join(command[:3])} did not print JSON. Upgrade {command[0]}.") from None


@contextmanager
def _output(command: tuple[str, ...]) -> Iterator[IO[bytes]]:
    """In a file, since a run's logs may be larger than the memory."""
    if not shutil.which(command[0]):
        raise Error(f"--run needs {command[0]}. Install it, and log in with: {command[0]} auth login")
    with tempfile.TemporaryFile() as output:
        run = capture(command, timeout=FETCH_SECONDS, into=output, attached=True)  # A keyring may ask on the terminal.
        if not run.passed:
            raise Error(f"{' '.join(command[:3])} failed: {run.complaint[:500]}")
        output.seek(0)
        yield output
