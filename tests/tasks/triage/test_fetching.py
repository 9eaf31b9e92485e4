"""`--run` against stand-ins for gh and glab."""

import json
import os
import sys

import pytest

from tests.support.doubles import write_files

NOISE, CAUSE = "error: telemetry is not available here", "error: the schema is stale"
ROW = "test\tRun\t2026-01-02T03:04:05.1234567Z {}\n"
RUN = {"attempt": 1, "headBranch": "b", "headSha": "c", "workflowDatabaseId": 3}
GH = {
    "view --repo github.com/o/r 7 --json": RUN,
    "view --repo github.com/o/r 7 --log-failed": ROW.format(NOISE) + ROW.format(CAUSE),
    "--workflow=3 --status=success --limit=1 --branch=b": [],
    "--workflow=3 --status=success --limit=1 --json": [{"databaseId": 5}],
    "view --repo github.com/o/r 5 --log": ROW.format(NOISE),
}
GLAB = {
    "/bridges": [],
    "g%2Fp/pipelines/7/jobs": [{"id": 70, "name": "test", "status": "failed"}],
    "g%2Fp/pipelines/7": {"ref": "b", "sha": "c"},
    "jobs/70/trace": f"{NOISE}\n{CAUSE}\n",
    "pipelines?status=success&per_page=1&ref=b": [{"id": 5}],
    "pipelines/5/jobs": [{"id": 50, "name": "test", "status": "success"}],
    "jobs/50/trace": f"{NOISE}\n",
}
ADDRESSES = {"gh": "https://github.com/o/r/actions/runs/7/job/9", "glab": "https://gitlab.com/g/p/-/pipelines/7"}


@pytest.fixture
def fetch(cc, tmp_path):
    def fetch(program, replies):
        """The first reply whose key is in the command line is given. With none, the program fails."""
        texts = {key: reply if isinstance(reply, str) else json.dumps(reply) for key, reply in replies.items()}
        script = f"import sys\nprint(next(v for k, v in {texts!r}.items() if k in ' '.join(sys.argv)), end='')\n"
        write_files(tmp_path, {f"bin/{program}": f"#!{sys.executable} -IS\n{script}"})
        (tmp_path / "bin" / program).chmod(0o755)
        options = ("--no-model", "--json", "--history", "h.db", "--fail-on", "new", "--run", ADDRESSES[program])
        result = cc("triage", *options, env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
        return result.code, json.loads(result.out)

    return fetch


@pytest.mark.parametrize(("program", "replies"), [("gh", GH), ("glab", GLAB)])
def test_a_run_is_fetched_with_the_last_green_one_as_its_baseline(fetch, program, replies):
    assert [line["text"] for line in fetch(program, replies)[1]["groups"][0]["evidence"]] == [CAUSE]


def test_a_lost_baseline_costs_only_the_baseline(fetch):
    code, report = fetch("gh", dict(list(GH.items())[:-1]))
    assert code == 1
    assert CAUSE in json.dumps(report["groups"])


@pytest.mark.parametrize(
    ("ending", "log", "field"),
    [
        ("cancelled", "##[error]The job has exceeded the maximum execution time of 10 minutes.", "groups"),
        ("cancelled", "Waiting for the database", "cancelled"),
        ("timed_out", "3 passed in 1s", "groups"),
        ("startup_failure", None, "groups"),
    ],
)
def test_a_run_that_ended_badly_with_no_failed_step_is_no_pass(fetch, ending, log, field):
    jobs = [{"name": "test", "databaseId": 9, "conclusion": ending}] if log else []
    replies = {"7 --json": RUN | {"conclusion": ending, "jobs": jobs}, "--log-failed": "", "--job 9": ROW.format(log)}
    code, report = fetch("gh", replies | {"run list": []})
    assert code == 1
    assert len(report[field]) == 1


def test_the_failures_of_child_pipelines_are_found_and_so_is_a_trigger_that_started_none(fetch):
    child = {"id": 8, "name": "backend", "status": "failed", "downstream_pipeline": {"id": 3, "project_id": 2}}
    replies = {
        "pipelines/7/bridges": [child, {"id": 6, "name": "docs", "status": "failed"}],
        "projects/2/pipelines/3/jobs": [{"id": 70, "name": "test", "status": "failed"}],
        "pipelines/7/jobs": [],
    }
    groups = fetch("glab", replies | GLAB)[1]["groups"]
    assert [group["logs"] for group in groups] == [["pipeline 7:backend / test"], ["pipeline 7:docs"]]
