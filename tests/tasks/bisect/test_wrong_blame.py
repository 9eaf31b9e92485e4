"""What keeps `cc bisect` from blaming a change that is not the cause."""

import json

import pytest

from tests.support.doubles import git, make_repository, write_files

FAIL = 'echo "error: the value is too large"; exit 1\n'


def commit_check(root, subject, script):
    write_files(root, {"check.sh": script})
    git(root, "commit", "-am", subject)


def test_status_125_skips_a_commit_even_if_it_prints_the_same_error(cc, project):
    make_repository(project, {"check.sh": "exit 0\n"})
    commit_check(project, "Cannot be tested", FAIL.replace("exit 1", "exit 125"))
    commit_check(project, "Fail", FAIL)
    result = cc("bisect", "--", "sh", "check.sh")
    assert result.code == 1
    assert result.out == ""
    assert "one of these 2 commits" in result.err


@pytest.mark.parametrize(
    ("first_time", "later"), [(FAIL, "exit 0\n"), ("exit 0\n", FAIL)], ids=["the commit", "its parent"]
)
def test_a_commit_is_not_blamed_if_the_verdict_does_not_repeat(cc, project, tmp_path, first_time, later):
    make_repository(project, {"check.sh": "exit 0\n"})
    commit_check(project, "Unsteady", f"if mkdir {tmp_path}/has-run 2>/dev/null; then\n{first_time}fi\n{later}")
    commit_check(project, "Fail", FAIL)
    result = cc("bisect", "--", "sh", "check.sh")
    assert result.code == 1
    assert result.out == ""
    assert "flaky" in result.err


@pytest.mark.parametrize("source", ["limit.sh", "value.sh"], ids=["before the test", "after the test"])
def test_a_hunk_in_the_code_is_preferred_to_the_test_that_shows_it(cc, project, source):
    old_test = f". ./{source}\n"
    make_repository(project, {source: "value=1\n", "tests/test_value.sh": old_test})
    write_files(project, {source: "value=50\n", "tests/test_value.sh": f'{old_test}[ "$value" -lt 25 ]\n'})
    report = json.loads(cc("bisect", "--json", "--", "sh", "tests/test_value.sh").out)
    assert [file["path"] for file in report["files"]] == [source]
