import json
import subprocess

import pytest

from tests.support.doubles import git, write_files

APPLY = ("commit", "--split", "--apply", "--yes", "--json", "--", "sh", "check.sh")


def groups(result):
    return [commit["hunks"] for commit in json.loads(result.out)["commits"]]


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_commit_is_joined_only_to_the_one_that_it_needs(cc, server, messy, plan, files, is_staged):
    if is_staged:
        git(messy, "add", "-A")
    before = files()
    server.script(plan(("Rate", [1]), ("Report", [5]), ("Limit", [2]), ("Add mean", [3]), ("Note", [4])))
    result = cc(*APPLY)
    assert result.code == 0
    assert groups(result) == [[1], [3, 5], [2], [4]]
    assert git(messy, "log", "-1", "--format=%B", "HEAD~2").strip() == "Add mean\n\nReport"
    assert '"Report" fails alone, so it is joined to "Add mean"' in result.err
    assert files() == before


@pytest.mark.parametrize("more", [(), ("report.py",)])
def test_a_commit_does_not_pass_thanks_to_a_later_new_file(cc, server, messy, plan, more):
    write_files(messy, {"calc.py": "import report\n", "report.py": "x = 1\n", "notes.md": "one\n"})
    server.script(plan(("Use", "import"), ("Add", "new")))
    assert groups(cc(*APPLY, *more)) == [[1, 2]]


@pytest.mark.parametrize("move", [("git", "mv"), ("mv",)])
def test_each_commit_is_checked_on_exactly_its_own_files(cc, server, messy, plan, home, move):
    git(messy, "checkout", ".")
    subprocess.run([*move, "notes.md", "moved.md"], check=True)
    server.script(plan(("Report", "new"), ("Move", "renamed")))
    assert cc("commit", "--split", "--", f"echo * >> {home}/seen").code == 0
    seen = set((home / "seen").read_text().splitlines())
    assert seen == {"calc.py check.sh moved.md report.py", "calc.py check.sh notes.md report.py"}


def test_a_needed_hunk_that_is_left_over_stops_the_split(cc, server, messy, plan):
    server.script(plan(("Most", [1, 2, 4, 5]), left_over=[3]))
    result = cc(*APPLY)
    assert result.code == 1
    assert "passes only with the hunks that are left over" in result.err
    assert "ImportError" in result.err
    assert json.loads(result.out)["check"]["passed"] is False
    assert git(messy, "rev-list", "--count", "HEAD") == "1\n"


def test_a_needed_file_that_is_not_taken_is_named(cc, server, messy, plan):
    write_files(messy, {"report.py": "open('rates.csv')\n", "rates.csv": "1\n"})
    server.script(plan(("All", "")))
    result = cc(*APPLY)
    assert result.code == 1
    assert "one that you have not added: rates.csv" in result.err


def test_where_the_check_already_fails_the_mending_commit_goes_first(cc, server, messy, plan):
    git(messy, "add", "report.py")
    git(messy, "commit", "-qm", "Break it")
    server.script(plan(("Rate", [1, 2]), ("Note", [4]), ("Add mean", [3])))
    assert groups(cc(*APPLY)) == [[3], [1, 2], [4]]


def test_without_split_two_dashes_only_end_the_options(cc, server, repository):
    server.script("Charge once")
    assert cc("commit", "--", "-x was wrong").code == 0
    assert "-x was wrong" in server.requests[0].text
