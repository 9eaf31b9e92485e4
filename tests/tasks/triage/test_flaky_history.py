import json

import pytest


@pytest.mark.parametrize(
    ("commit", "job", "run", "flaky"),
    [("a", "x", "2", True), ("b", "x", "2", False), ("a", "y", "2", False), ("a", "x", "1", False)],
    ids=["a second attempt", "another commit", "another job", "the same run"],
)
def test_a_failure_is_flaky_if_its_job_has_passed_on_that_commit(cc, commit, job, run, flaky):
    triage = ("triage", "--no-model", "--json", "--history", "h.db")
    cc(*triage, "--job", "x", stdin="1 passed\n", env={"GITHUB_SHA": "a", "GITHUB_RUN_ID": "1"})
    cc(*triage, "--job", job, stdin="error: the moon is wrong\n", env={"GITHUB_SHA": commit, "GITHUB_RUN_ID": run})
    [failure] = json.loads(cc("triage", "--history", "h.db", "--top", "--json").out)["top"]
    assert failure["flaky"] == flaky
