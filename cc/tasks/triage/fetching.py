"""Fetches the logs of a finished run through `gh` or `glab`."""

import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from cc.base.git import try_git
from cc.base.process import capture
from cc.core.errors import Error
from cc.core.user import User
from cc.store.history.jobs import CiRun
from cc.tasks.triage.ci_runs import proposed, web_address
from cc.tasks.triage.sources import LogFile, LogFinder

FETCH_SECONDS = 600
MAX_PIPELINES = 50
_GITHUB_URL = r"https://([\w.:-]+/[\w.-]+/[\w.-]+)/actions/runs/(\d+)(?:/attempts/(\d+))?(?:[/?#].*)?"
_GITLAB_URL = r"https://([\w.:-]+)/([\w./-]+)/-/pipelines/(\d+)(?:[/?#].*)?"
_PAGE = 100
_FAILED = ("failure", "failed", "timed_out", "startup_failure")
_CANCELLED = ("cancelled", "canceled")
_FORCE_COLOUR = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "FORCE_COLOR")


class Fetched(NamedTuple):
    run: CiRun  # with no base
    failed: list[LogFile]
    baseline: list[LogFile]
    passed_jobs: list[str]
    address: str  # as `web_address` gives it


class _GitLabJob(NamedTuple):
    name: str
    status: str
    number: int
    trace: str  # the path of its log; a job that starts a pipeline has none


class RunFetcher:
    def __init__(self, finder: LogFinder, user: User, *, with_baseline: bool) -> None:
        self._finder, self._user, self._with_baseline = finder, user, with_baseline
        self._variables = {name: value for name, value in os.environ.items() if name not in _FORCE_COLOUR}

    def fetch(self, wanted: str, root: Path) -> Fetched:
        if url := re.fullmatch(_GITHUB_URL, wanted):
            return self._from_github(url[2], ["--repo", url[1]], url[3])._replace(address=f"https://{url[1]}/blob")
        if url := re.fullmatch(_GITLAB_URL, wanted):
            self._variables["GITLAB_HOST"] = url[1]
            host = [] if ":" in url[1] else ["--hostname", url[1]]  # It refuses a port.
            fetched = self._from_gitlab(url[3], quote(url[2], safe=""), ["glab", "api", *host])
            return fetched._replace(address=f"https://{url[1]}/{url[2]}/-/blob")
        if not wanted.isdecimal():
            raise Error(f"--run takes the number or the address of a GitHub run or a GitLab pipeline, not {wanted!r}.")
        if os.environ.get("GITLAB_CI") or "gitlab" in (try_git(root, "config", "remote.origin.url") or ""):
            return self._from_gitlab(wanted, os.environ.get("CI_PROJECT_ID") or ":id", ["glab", "api"])
        if repository := os.environ.get("GITHUB_REPOSITORY"):  # gh itself looks only at a checkout.
            server = os.environ.get("GITHUB_SERVER_URL", "github.com").removeprefix("https://")
            self._variables.setdefault("GH_REPO", f"{server}/{repository}")
        return self._from_github(wanted, [], None)

    def _from_github(self, number: str, repo: list[str], attempt: str | None) -> Fetched:
        view = ["gh", "run", "view", *repo, *(["--attempt", attempt] if attempt else [])]
        fields = "attempt,conclusion,event,headBranch,headSha,jobs,workflowDatabaseId"
        run = self._json(*view, number, "--json", fields)
        name, jobs = f"run {number}", run.get("jobs") or []
        failed = [log._replace(ending="failed") for log in self._logs(name, "", *view, number, "--log-failed")]
        # gh leaves out a job that was cancelled, as one is that runs out of time, and one in which no step failed.
        for job in jobs:
            if job.get("conclusion") in (*_FAILED, *_CANCELLED) and not any(log.job == job["name"] for log in failed):
                command = (*view, "--job", str(job["databaseId"]), "--log")
                failed += self._logs_of_job(f"{name}:{job['name']}", job["name"], job["conclusion"], command)
        failed = failed or self._ending(name, "", run.get("conclusion"))
        baseline = self._baseline(lambda: self._github_baseline(run, repo)) if failed else []
        passed = [job["name"] for job in jobs if job.get("conclusion") == "success"]
        branch = run.get("headBranch", "")
        if run.get("event", "").startswith("pull_request"):
            branch = proposed(branch)
        identity = CiRun(f"{number}.{run.get('attempt', 1)}", run.get("headSha", ""), branch, "")
        return Fetched(identity, failed, baseline, passed, web_address())

    def _github_baseline(self, run: Mapping[str, Any], repo: list[str]) -> list[LogFile]:
        """The logs of the workflow's last run that passed: on the same branch, or else on any."""
        workflow = f"--workflow={run.get('workflowDatabaseId')}"
        search = ["gh", "run", "list", *repo, workflow, "--status=success", "--limit=1"]
        for branch in ([f"--branch={run.get('headBranch')}"], []):
            if green := self._json(*search, *branch, "--json", "databaseId"):
                return self._logs("the baseline", "", "gh", "run", "view", *repo, str(green[0]["databaseId"]), "--log")
        return []

    def _from_gitlab(self, number: str, project: str, api: list[str]) -> Fetched:
        def logs_of(jobs: list[_GitLabJob]) -> list[LogFile]:
            found = []
            for name, status, _, trace in jobs:
                found += self._logs_of_job(f"pipeline {number}:{name}", name, status, (*api, trace) if trace else ())
            return found

        def baseline_of(ref: str, names: set[str]) -> list[LogFile]:
            for branch in (f"&ref={quote(ref, safe='')}", ""):
                if green := self._json(*api, f"projects/{project}/pipelines?status=success&per_page=1{branch}"):
                    return logs_of(
                        [job for job in self._gitlab_jobs(api, project, green[0]["id"]) if job.name in names]
                    )
            return []

        run, jobs = self._json(*api, f"projects/{project}/pipelines/{number}"), self._gitlab_jobs(api, project, number)
        bad, ref = [job for job in jobs if job.status in (*_FAILED, *_CANCELLED)], run.get("ref", "")
        failed = logs_of(bad) or self._ending(f"pipeline {number}", "", run.get("status"))
        baseline = self._baseline(lambda: baseline_of(ref, {job.name for job in bad})) if bad else []
        passed = [job.name for job in jobs if job.status == "success"]
        # A retried job stays in its pipeline, and gets a higher number.
        identity = f"{number}.{max((job.number for job in jobs), default=0)}"
        return Fetched(CiRun(identity, run.get("sha", ""), ref, ""), failed, baseline, passed, web_address())

    def _gitlab_jobs(self, api: list[str], project: str, pipeline: object) -> list[_GitLabJob]:
        """With those of the pipelines that it has started. A trigger counts if they do not explain its failure."""
        jobs: list[_GitLabJob] = []
        pipelines, triggers = [("", project, pipeline)], []
        for count, (prefix, owner, number) in enumerate(pipelines):
            if count == MAX_PIPELINES:
                raise Error(f"the pipeline has started more than {MAX_PIPELINES} others. Name one of those.")
            path = f"projects/{owner}/pipelines/{number}"
            for job in self._pages(api, f"{path}/jobs"):
                trace = f"projects/{owner}/jobs/{job['id']}/trace"
                jobs.append(_GitLabJob(prefix + job["name"], job["status"], job["id"], trace))
            for bridge in self._pages(api, f"{path}/bridges"):
                triggers.append(_GitLabJob(prefix + bridge["name"], bridge["status"], bridge["id"], ""))
                if child := bridge.get("downstream_pipeline"):
                    pipelines.append((f"{triggers[-1].name} / ", child.get("project_id", owner), child["id"]))
        for trigger in reversed(triggers):
            inside = (job for job in jobs if job.name.startswith(f"{trigger.name} / "))
            if trigger.status in _FAILED and not any(job.status in _FAILED for job in inside):
                jobs.append(trigger)
        return jobs

    def _pages(self, api: list[str], path: str) -> list[dict[str, Any]]:
        items: list[dict[str, Any]] = []
        while not len(items) % _PAGE:
            if not (more := self._json(*api, f"{path}?per_page={_PAGE}&page={len(items) // _PAGE + 1}")):
                break
            items += more
        return items

    def _baseline(self, fetch: Callable[[], list[LogFile]]) -> list[LogFile]:
        """Logs expire."""
        try:
            return fetch() if self._with_baseline else []
        except Error as error:
            self._user.warn(f"going on without a baseline: {error}")
            return []

    def _logs_of_job(self, name: str, job: str, status: str, command: tuple[str, ...]) -> list[LogFile]:
        """One that never started has no log."""
        try:
            logs = self._logs(name, job, *command) if command else []
        except Error as error:
            self._user.warn(f"{name}: {error}")
            logs = []
        return [log._replace(ending=_ending_of(status)) for log in logs] or self._ending(name, job, status)

    def _ending(self, name: str, job: str, status: str | None) -> list[LogFile]:
        """A log that says how it ended, if that was badly."""
        if status not in (*_FAILED, *_CANCELLED):
            return []
        text = f"##[error]The job has no log. It ended with the status {status}.\n"
        logs = self._finder.of_stream(io.BytesIO(text.encode()), name, job or "run")
        return [log._replace(ending=_ending_of(status)) for log in logs]

    def _logs(self, name: str, job: str, *command: str) -> list[LogFile]:
        with self._output(command) as output:
            return list(self._finder.of_stream(output, name, job)) if os.fstat(output.fileno()).st_size else []

    def _json(self, *command: str) -> Any:
        with self._output(command) as output:
            try:
                return json.load(output)
            except ValueError:
                raise Error(f"{' '.join(command[:3])} did not print JSON. Upgrade {command[0]}.") from None

    @contextmanager
    def _output(self, command: tuple[str, ...]) -> Iterator[IO[bytes]]:
        """In a file, since a run's logs may be larger than the memory."""
        if not shutil.which(command[0]):
            raise Error(f"--run needs {command[0]}. Install it, and log in with: {command[0]} auth login")
        with tempfile.TemporaryFile() as output:
            # It is attached, since a keyring may ask on the terminal.
            run = capture(command, timeout=FETCH_SECONDS, env=self._variables, into=output, attached=True)
            if not run.passed:
                raise Error(f"{' '.join(command[:3])} failed: {run.complaint[:500]}")
            output.seek(0)
            yield output


def _ending_of(status: str | None) -> str:
    if status in _CANCELLED:
        return "cancelled"
    return "failed" if status in _FAILED else ""
