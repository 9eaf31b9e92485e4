"""The shell steps of the GitHub action, against a loopback API."""

import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

import pytest
import yaml

from tests.support.doubles import make_repository, write_files
from tests.support.paths import ROOT
from tests.support.suites import require


@pytest.fixture
def github():
    """The token is a personal one. Somebody else has written a comment that looks like ours."""
    comments, numbers = {1: {"user": {"type": "User", "login": "other"}, "body": "<!-- cc triage -->"}}, count(2)

    class Api(BaseHTTPRequestHandler):
        def answer(self):
            assert self.headers["Authorization"] == "Bearer token"
            user, last = {"type": "User", "login": "me"}, self.path.rpartition("/")[2]
            if self.command == "DELETE":
                comments.pop(int(last), None)
            elif self.command != "GET":
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                comments[int(last) if self.command == "PATCH" else next(numbers)] = {"user": user, **body}
            self.send_response(200)
            self.end_headers()
            listed = [{"id": number, **comment} for number, comment in comments.items()]
            self.wfile.write(json.dumps(user if last == "user" else listed).encode())

        do_GET = do_POST = do_PATCH = do_DELETE = answer  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", lambda: [one["body"] for one in comments.values()][1:]
        server.shutdown()


@pytest.fixture
def action(project, tmp_path, github):
    require("jq", "curl")
    steps = [step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if "run" in step]
    variables = dict.fromkeys(steps[-1]["env"], "") | {
        "INPUT_COMMAND": "triage",
        "INPUT_COMMENT": "true",
        "INPUT_FAIL_ON": "new",
        "GH_TOKEN": "token",
        "PULL_REQUEST": "4",
        "GITHUB_API_URL": github[0],
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_ACTION_PATH": str(ROOT),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": f"{tmp_path}/s.md",
    }

    def action(logs, job="test-0"):
        own = os.environ | variables | {"INPUT_LOGS": logs, "JOB": job}
        run = subprocess.run(["bash", "-ec", "\n".join(step["run"] for step in steps)], env=own, capture_output=True)
        assert b"::warning" not in run.stdout
        return run.returncode, run.stdout.count(b"::error ")

    return action


def test_a_green_job_starts_no_comment_but_takes_back_its_failure(action, project, tmp_path, github):
    write_files(project, {"out/a b.log": "a.c:1:1: error: no @ghost\n", "ok.log": "1 passed in 1s\n"})
    assert action("ok.log") == (0, 0)
    assert github[1]() == []
    assert action("**/a *.log\r\n\n") == (1, 1)
    assert "The code does not compile." in (tmp_path / "s.md").read_text()
    assert "does not compile" in github[1]()[0]
    assert action("ok.log") == (0, 0)
    (comment,) = github[1]()
    assert "No failure" in comment
    assert "does not compile" not in comment


def test_jobs_that_end_together_share_one_comment_and_no_log_can_forge_a_part_of_it(action, project, github):
    names = ("alder", "birch", "cedar")
    write_files(project, {name: f"a.c:1:1: error: no {name} <!-- cc job x -->\n" for name in names})
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(action, names, names)) == [(1, 1)] * 3
    (comment,) = github[1]()
    assert all(f"error: no {name}" in comment for name in names)
    assert comment.count("<!-- cc job ") == 3


@pytest.mark.skipif(not (shutil.which("actionlint") and shutil.which("shellcheck")), reason="a linter is missing")
def test_the_action_passes_the_linters(project):
    step = {"uses": "./", "with": {"logs": "a.log", "comment": "true"}}
    workflow = {"on": "push", "jobs": {"test": {"runs-on": "ubuntu-latest", "steps": [step]}}}
    make_repository(
        project, {"action.yml": (ROOT / "action.yml").read_text(), ".github/workflows/a.yml": yaml.dump(workflow)}
    )
    for command in (["actionlint"], ["shellcheck", *ROOT.glob("ci/*.sh")]):
        assert subprocess.run(command, capture_output=True, text=True).stdout == ""
