"""The failure that is traced is that of these very tests."""

import json

import pytest

from tests.support.doubles import git, make_repository, write_files
from tests.support.suites import PYTEST

CHECK = ("--", f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTEST} -q")


@pytest.fixture
def commit(project):
    tests = {f"test_{name}.py": f"def test_get():\n    assert open('{name}').read() == 'ok'\n" for name in "ab"}
    make_repository(project, tests | {"a": "ok", "b": "ok", ".gitignore": "__pycache__\n"})

    def commit(subject, **files):
        write_files(project, files)
        git(project, "commit", "-am", subject)

    return commit


def test_an_older_failure_of_a_namesake_is_not_blamed(cc, commit):
    commit("Older", a="bad")
    commit("Guilty", a="ok", b="bad")
    report = json.loads(cc("bisect", "--json", *CHECK).out)
    assert report["subject"] == "Guilty"
    assert [file["path"] for file in report["files"]] == ["b"]
    assert [(test["file"], test["name"]) for test in report["tests"]] == [("test_b.py", "test_get")]


def test_it_does_not_say_that_the_check_passes_where_only_those_tests_do(cc, commit, project):
    commit("Older", a="bad")
    write_files(project, {"a": "ok", "b": "bad"})
    result = cc("bisect", "--", f"{PYTEST} -q && false")
    assert result.code == 0
    assert "the failing tests pass without these uncommitted changes" in result.err


def test_a_commit_on_which_the_test_did_not_run_is_not_taken_for_good(cc, commit):
    commit("Older", a="bad")
    commit("Guilty", a="ok", b="bad")
    assert cc("bisect", "--", f"{PYTEST} -q -x").code == 1


def test_a_commit_that_only_renumbers_the_failing_case_is_not_blamed(cc, project):
    cases = "n=0; for v in $(cat cases); do n=$((n+1)); [ $v = good ] && echo ok $n || { echo not ok $n; s=1; }; done"
    make_repository(project, {"cases": "good good", "t.sh": f"{cases}; echo 1..$n; exit $s"})
    for subject, text in (("Guilty", "bad good"), ("Innocent", "good bad good")):
        write_files(project, {"cases": text})
        git(project, "commit", "-am", subject)
    assert json.loads(cc("bisect", "--json", "--", "sh t.sh").out)["subject"] is None


def test_it_says_which_failures_the_commit_does_not_explain(cc, commit):
    commit("First", a="bad")
    commit("Second", b="bad")
    assert "another cause: test_b.py > test_get" in cc("bisect", *CHECK).err
