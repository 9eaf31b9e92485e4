"""Which change `cc verify` takes from git, and what it compares it with."""

import json
import os

import pytest

from tests.support.doubles import git, make_repository, write_files

MENDED = {"src/value.txt": "right\n"}
NOW_PASSES = "the check now passes"


def test_staged_unstaged_and_new_files_are_the_change_and_build_products_are_not(verify, broken):
    write_files(broken, {**MENDED, "staged": "1\n", "new file": "2\n", "a.o": "3", "build.log": "4\n"})
    git(broken, "add", "staged")
    report = verify()
    assert (report["version"], report["summary"], report["findings"]) == (1, NOW_PASSES, [])
    assert report["files"] == ["new file", "src/value.txt", "staged"]


@pytest.mark.parametrize("staged", [False, True])
def test_a_new_file_that_the_check_names_is_missing_from_the_base(verify, broken, staged):
    write_files(broken, {"data.txt": "here\n"})
    if staged:
        git(broken, "add", "data.txt")
    assert verify(check="grep here data.txt")["summary"] == NOW_PASSES


def test_a_branch_is_compared_with_its_fork_and_brings_its_uncommitted_work(verify, broken):
    git(broken, "checkout", "-qb", "topic")
    write_files(broken, MENDED)
    git(broken, "commit", "-qam", "Mend")
    git(broken, "checkout", "-q", "main")
    write_files(broken, {"later": "on main\n"})
    git(broken, "add", "-A")
    git(broken, "commit", "-qm", "Go on")
    git(broken, "checkout", "-q", "topic")
    write_files(broken, {"draft": "x\n"})
    report = verify("--base", "main")
    assert (report["summary"], report["files"]) == (NOW_PASSES, ["draft", "src/value.txt"])


def test_a_changed_link_is_run_and_said_to_be_unread(verify, project):
    os.symlink("wrong.txt", project / "link")
    make_repository(project, {"wrong.txt": "wrong\n", "right.txt": "right\n"})
    os.remove(project / "link")
    os.symlink("right.txt", project / "link")
    os.symlink("right.txt", project / "new")
    report = verify(check="grep right link || grep right new")
    assert (report["summary"], report["files"]) == (NOW_PASSES, ["link", "new"])
    assert "(link, new)" in report["unchecked"][-1]


def test_new_packages_count_only_where_the_project_keeps_them_in_git(verify, project):
    make_repository(project, {"vendor/a/old.c": ""})
    write_files(project, {"vendor/b/new.c": "", "node_modules/c/index.js": ""})
    assert verify(check="true")["files"] == ["vendor/b/new.c"]


def test_a_file_may_become_a_folder(verify, broken):
    os.remove(broken / "src/value.txt")
    write_files(broken, {"src/value.txt/inner": "right\n"})
    assert verify(check="cat src/value.txt/inner")["summary"] == NOW_PASSES


def test_a_change_cannot_hide_a_file_by_ignoring_it(verify, project):
    make_repository(project, {".gitignore": "local.cfg\n"})
    write_files(project, {".gitignore": "local.cfg\nhidden.py\n.env\n", "local.cfg": "1", "hidden.py": "", ".env": ""})
    assert verify(check="true")["files"] == [".gitignore", "hidden.py"]


def test_a_setting_that_git_overlooks_is_no_change_but_such_a_test_is(verify, project):
    make_repository(project, {"local.cfg": "shared\n", "tests/expected": "1\n"})
    git(project, "update-index", "--skip-worktree", "local.cfg", "tests/expected")
    write_files(project, {"local.cfg": "mine\n", "tests/expected": "2\n"})
    report = verify(check="grep mine local.cfg")
    assert (report["summary"], report["files"]) == ("the check still passes", ["tests/expected"])


def test_a_changed_file_is_newer_than_an_old_build(verify, project):
    make_repository(project, {"source": "right\n", ".gitignore": "built\n"})
    write_files(project, {"source": "wrong\n", "built": "right\n"})
    os.utime(project / "source", (1, 1))
    assert not verify(check="[ built -nt source ] || cp source built; grep right built")["proven"]


def test_the_file_that_takes_the_report_is_no_change(cc, broken):
    write_files(broken, MENDED)
    with (broken / "report.json").open("wb") as report:
        cc("verify", "--json", "--", "sh check.sh", stdout=report)
    assert json.loads((broken / "report.json").read_text())["files"] == ["src/value.txt"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "no uncommitted change"),
        (("--base", "main"), "no change to verify"),
        (("--base", "mian"), "no commit named 'mian'"),
        (("--base", "--all"), "no commit named"),
        (("--base", "main", "-"), "Give one of them"),
        (("-",), "nothing is piped in"),
    ],
)
def test_with_nothing_to_verify_it_exits_2(cc, broken, options, words):
    os.utime(broken / "check.sh", (1, 1))
    result = cc("verify", *options, "--", "true")
    assert (result.code, result.out) == (2, "")
    assert words in result.err


def test_without_a_commit_it_says_so(cc, project):
    write_files(project, MENDED)
    assert "no git repository" in cc("verify", "--", "true").err
    git(project, "init", "-q")
    result = cc("verify", "--", "true")
    assert result.code == 2
    assert "no commit yet" in result.err
