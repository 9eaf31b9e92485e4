import json
import shutil
import subprocess

import pytest

from tests.support.doubles import git, make_repository, write_files
from tests.support.sandboxes import tree

CHECK = ("--", "python3", "check.py")
CODE = "".join(f"v{number} = {number}\n" for number in range(20))
FILES = {"lib.py": CODE, "check.py": "import lib\nassert lib.v5 + lib.v15 < 25, 'too large'\n"}


@pytest.fixture
def repository(any_layer, project):
    make_repository(project, FILES)
    return project


def commit(root, subject, **edits):
    text = (root / "lib.py").read_text()
    lines = (f"{name} = {edits[name]}" if (name := line.split()[0]) in edits else line for line in text.splitlines())
    write_files(root, {"lib.py": "\n".join(lines) + "\n"})
    if subject:
        git(root, "commit", "--allow-empty", "-am", subject)
    return git(root, "rev-parse", "HEAD").strip()


def added(patch):
    return [line[1:] for line in patch.splitlines() if line.startswith("+v")]


@pytest.mark.parametrize("edits", [{"v5": 50}, {"v5": 50, "v15": 51}])
def test_the_smallest_set_of_hunks_is_a_patch_to_reverse_and_nothing_is_touched(cc, repository, edits):
    commit(repository, "", v1=0, v7=0, v19=0, **edits)
    write_files(repository, {"notes.md": "new\n"})
    git(repository, "add", "lib.py")
    before = tree(repository)
    result = cc("bisect", "-j", "2", *CHECK)
    assert (result.code, added(result.out)) == (0, [f"{name} = {value}" for name, value in edits.items()])
    assert tree(repository) == before
    subprocess.run(["git", "apply", "-R"], input=result.raw, check=True)
    assert cc("bisect", *CHECK).code == 2


def test_a_new_file_can_be_the_cause_but_not_the_script_that_is_the_check(cc, repository):
    write_files(repository, {"lib/__init__.py": "v5 = v15 = 99\n", "repro.sh": "python3 check.py\n"})
    report = json.loads(cc("bisect", "--json", "--", "sh", "repro.sh").out)
    assert [(file["path"], file["change"]) for file in report["files"]] == [("lib/__init__.py", "created")]


@pytest.mark.parametrize("flags", [(), ("--good", "HEAD~9", "--jobs", "3")])
def test_the_first_bad_commit_is_narrowed_and_one_that_does_not_run_is_skipped(cc, repository, flags):
    commit(repository, "Harmless", v1=0)
    commit(repository, "Break the syntax", v2="(")
    commit(repository, "Mend the syntax", v2=2)
    culprit = commit(repository, "Raise a value", v5=50, v9=0)
    commit(repository, "Break it again", v2="(")
    for number in range(4):
        commit(repository, f"Later {number}", v2=number)
    result = cc("bisect", *flags, *CHECK)
    assert (result.code, result.out.split("\n")[0], added(result.out)) == (0, f"{culprit} Raise a value", ["v5 = 50"])


def test_a_commit_that_cannot_be_tested_is_not_blamed(cc, repository):
    commit(repository, "Break the syntax", v2="(")
    commit(repository, "Mend it", v2=2, v5=50)
    result = cc("bisect", *CHECK)
    assert (result.code, result.out, "one of these 2 commits" in result.err) == (1, "", True)


def test_it_goes_into_a_merged_branch(cc, repository):
    git(repository, "switch", "-c", "side")
    culprit = commit(repository, "Raise a value", v5=50)
    commit(repository, "More", v9=0)
    git(repository, "switch", "-")
    commit(repository, "Elsewhere", v19=0)
    git(repository, "merge", "side", "-m", "Merge")
    assert json.loads(cc("bisect", "--json", *CHECK).out)["commit"] == culprit


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_what_the_user_has_built_decides_nothing(cc, repository):
    write_files(repository, {"Makefile": "out: lib.py\n\tcat lib.py extra > out\n", "extra": "", ".gitignore": "out\n"})
    git(repository, "add", "-A")
    commit(repository, "Build")
    write_files(repository, {"extra": "bad\n"})  # which the Makefile forgets to depend on
    culprit = commit(repository, "Spoil")
    subprocess.run(["make"], check=True, capture_output=True)
    assert cc("bisect", "--", "make -s && ! grep -q bad out").out.startswith(culprit)


def test_a_flaky_check_is_noticed(cc, repository, tmp_path):
    commit(repository, "", v1=0)
    result = cc("bisect", "--", f"rm {tmp_path}/flag 2>/dev/null || {{ touch {tmp_path}/flag; false; }}")
    assert (result.code, "flaky" in result.err) == (1, True)


def test_the_other_endings(cc, project):
    assert "no git history" in cc("bisect", "--", "false").err
    make_repository(project, FILES)
    lines = [("--", "false"), ("--good", "nowhere", "--", "false"), ("--timeout", "0.5", "--", "sleep 30"), ()]
    assert [cc("bisect", *line).code for line in lines] == [1, 2, 4, 2]
