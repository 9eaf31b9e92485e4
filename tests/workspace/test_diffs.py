import io

import pytest

from cc.core.errors import Error
from cc.text.diffs.condense import condense_diff
from cc.text.secrets.redactor import Redactor
from cc.workspace.diffs import fork_point, piped_change, staged_change, working_change
from cc.workspace.project import Project
from tests.support.doubles import git, make_repository, write_files

NUMBERS = "".join(f"line {number}\n" for number in range(30))


def paths(diff):
    return [file.path for file in diff.files]


def test_the_users_settings_cannot_change_the_result(project, monkeypatch):
    make_repository(project, {"sub/a.txt": NUMBERS, "old.txt": NUMBERS.upper(), ".gitattributes": "*.txt diff=shout\n"})
    write_files(project, {"sub/a.txt": NUMBERS.replace("line 9\n", "nine\n").replace("line 20", "twenty")})
    git(project, "mv", "old.txt", "new.txt")
    git(project, "add", "-A")
    expected = staged_change(Project(project))
    (project / ".git/order").write_text("sub/*\n")
    for setting in (
        *("diff.external=false", "color.ui=always", "diff.shout.textconv=rev", "diff.noprefix=true", "diff.context=0"),
        *(
            "diff.relative=true",
            "diff.renames=false",
            "diff.interHunkContext=9",
            f"diff.orderFile={project}/.git/order",
        ),
    ):
        git(project, "config", *setting.split("="))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", "false")
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=9")
    assert staged_change(Project(project / "sub")) == expected
    assert paths(expected) == ["new.txt", "sub/a.txt"]


def test_a_repository_with_no_commit_works(project):
    git(project, "init")
    write_files(project, {"a.py": "x = 1\n"})
    git(project, "add", "a.py")
    assert paths(staged_change(Project(project))) == paths(working_change(Project(project))) == ["a.py"]


def test_a_worktree_has_its_own_change(project, tmp_path):
    make_repository(project, {"a.py": "1\n"})
    git(project, "worktree", "add", tmp_path / "other")
    write_files(tmp_path / "other", {"b.py": "2\n"})
    git(tmp_path / "other", "add", "b.py")
    assert paths(staged_change(Project(tmp_path / "other"))) == ["b.py"]
    assert paths(staged_change(Project(project))) == []


def test_outside_a_repository_the_error_names_the_cure(project):
    with pytest.raises(Error, match="pipe in a diff"):
        staged_change(Project(project))


@pytest.mark.parametrize("base", ["nowhere", "--output=stolen", ""])
def test_a_base_that_is_no_commit_is_an_error(project, base):
    make_repository(project, {})
    with pytest.raises(Error, match="no commit named"):
        fork_point(Project(project), base)


def test_paths_of_a_diff_made_in_a_subfolder_start_at_the_root(project):
    make_repository(project, {"sub/a.py": "1\n"})
    write_files(project, {"sub/a.py": "2\n"})
    piped = io.BytesIO(git(project / "sub", "diff", "--relative").encode())
    assert paths(piped_change(Project(project / "sub"), piped, "stdin")) == ["sub/a.py"]


def test_a_name_that_the_root_also_has_is_read_as_its_maker_meant_it(project):
    make_repository(project, {"a.py": "1\n", "sub/a.py": "1\n"})
    write_files(project, {"a.py": "2\n"})
    by_diff = "--- a.py.orig\n+++ a.py\n@@ -1 +1 @@\n-0\n+1\n"
    for text, path in ((git(project / "sub", "diff"), "a.py"), (by_diff, "sub/a.py")):
        assert paths(piped_change(Project(project / "sub"), io.BytesIO(text.encode()), "stdin")) == [path]


def test_secret_ignored_and_generated_files_are_only_named(project):
    rules = {".ccignore": "/private/\n", ".gitattributes": "api.py linguist-generated\n"}
    make_repository(project, rules | {"prod.env": "hidden " + NUMBERS})
    git(project, "mv", "prod.env", "innocent.txt")
    hidden = dict.fromkeys((".env", "private/plan.md", "api.py"), "hidden\n")
    write_files(project, hidden | {"innocent.txt": f"hidden {NUMBERS}hidden\n"})
    git(project, "add", "-A")
    text = condense_diff(staged_change(Project(project)), Redactor(enabled=False), 2000, lambda file: file).text
    assert text.split("\n") == [
        "=== .env (added, +1 -0, content withheld)",
        "=== api.py (added, +1 -0, generated)",
        "=== innocent.txt (renamed from prod.env, +1 -0, content withheld)",
        "=== private/plan.md (added, +1 -0, content withheld)",
    ]
    copies = io.BytesIO(b"--- /tmp/old/private/a\n+++ ../new/private/a\n@@ -1 +1 @@\n-a\n+b\n")
    assert piped_change(Project(project), copies, "stdin").files[0].withheld
