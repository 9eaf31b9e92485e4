"""Each commit is checked as git would have checked it out. One that cannot be is never blamed."""

import os
import shutil
import subprocess

import pytest

from tests.support.doubles import git, write_files
from tests.support.suites import require

in_any_layer = pytest.mark.usefixtures("any_layer")
FROM_FILES = ("-c", "protocol.file.allow=always")


def add_submodule(project, save, path="lib"):
    source = project.parent / f"source-{path.replace('/', '-')}"
    save("One", {"value": "ok"}, root=source)
    git(project, *FROM_FILES, "submodule", "add", str(source), path)


def repository_files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@in_any_layer
def test_a_folder_that_came_later_is_not_there_even_with_bytecode_in_it(save, bisect, project):
    save("Begin", {"apps/a/app.ini": "", ".gitignore": "__pycache__\n"})
    save("Guilty", {"apps/b/main.py": ""})
    save("Later")
    write_files(project, {"apps/b/__pycache__/main.pyc": "x"})
    report = bisect("for app in apps/*; do ls $app/app.ini || exit; done")
    assert report["subject"] == "Guilty"
    assert [file["path"] for file in report["files"]] == ["apps/b/main.py"]


@in_any_layer
def test_the_current_folder_stays(save, bisect, project, monkeypatch):
    save("Begin", {"value": "ok"})
    save("Guilty", {"value": "bad"})
    save("Later", {"new/file": ""})
    monkeypatch.chdir(project / "new")
    assert bisect("grep -q ok ../value")["subject"] == "Guilty"


@in_any_layer
def test_the_check_sees_the_tags_and_the_index_of_the_commit(save, bisect, project):
    save("Begin", {"COPYING": ""})
    git(project, "tag", "v1")
    save("Guilty", {"COPYING": None})
    save("Later")
    report = bisect("git describe --tags >/dev/null && git diff --quiet HEAD && git ls-files | grep -q COPYING")
    assert report["subject"] == "Guilty"


@pytest.mark.parametrize("kind", ["plain", "linked work tree", "embedded"])
@in_any_layer
def test_a_submodule_is_at_its_commit_and_no_repository_is_written(save, bisect, project, monkeypatch, kind):
    save("Begin")
    if kind == "embedded":
        save("One", {"value": "ok"}, root=project / "lib")
        git(project, "submodule", "add", "./lib", "lib")
    else:
        add_submodule(project, save)
    save("Add the library")
    root = project
    if kind == "linked work tree":
        root = project.parent / "linked"
        git(project, "worktree", "add", str(root))
        git(root, *FROM_FILES, "submodule", "update", "--init")
        monkeypatch.chdir(root)
    save("Two", {"value": "bad"}, root=root / "lib")
    save("Guilty", root=root)
    save("Later", root=root)
    before = repository_files(project) | repository_files(root)
    assert bisect("git submodule status | grep -q '^ ' && git -C lib grep -q ok")["subject"] == "Guilty"
    assert repository_files(project) | repository_files(root) == before


@in_any_layer
def test_a_submodule_inside_another_and_one_that_has_moved_are_found(save, bisect, project):
    save("Begin")
    add_submodule(project, save, "old")
    add_submodule(project / "old", save, "inner")
    save("Nest", root=project / "old")
    save("Add the library")
    save("Two", {"value": "bad"}, root=project / "old/inner")
    save("Update", root=project / "old")
    save("Guilty")
    git(project, "mv", "old", "new")
    save("Move it")
    assert bisect("grep -q ok */inner/value")["subject"] == "Guilty"


def test_a_submodule_that_lacks_the_old_commit_leaves_it_untested(save, bisect, project):
    save("Begin")
    add_submodule(project, save)
    git(project, "update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(project, "commit", "-m", "Add the library")
    save("Update it", {"value": "bad"})
    report = bisect("test ! -d lib || grep -sq ok value lib/other")
    assert not report["found"]
    assert "the submodule lib lacks its commit 1111111111" in report["reason"]


def test_a_removed_submodule_that_this_clone_never_had_is_not_blamed(save, bisect, project):
    save("Begin", {"lib/value": "ok"})
    git(project, "rm", "-r", "lib")
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(project, "commit", "-m", "Make it a submodule")
    git(project, "rm", "--cached", "lib")
    save("Take it in again", {"lib/value": "bad"})
    report = bisect("cat lib/value 2>/dev/null | grep -q ok")
    assert not report["found"]
    assert "lacks the submodule lib" in report["reason"]


def test_an_edit_inside_a_submodule_blames_no_commit(save, bisect, project):
    save("Begin")
    add_submodule(project, save)
    save("Add the library")
    write_files(project, {"lib/value": "bad"})
    assert "the last commit passes" in bisect("grep -q ok lib/value")["reason"]


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_an_edit_that_git_overlooks_is_found_or_else_stays(save, bisect, project, flag):
    save("Begin", {"settings": "theirs", "value": "ok"})
    save("Guilty", {"value": "bad"})
    git(project, "update-index", flag, "settings")
    write_files(project, {"settings": "mine"})
    report = bisect("grep -q theirs settings")
    assert report["commit"] is None
    assert [file["path"] for file in report["files"]] == ["settings"]
    assert bisect("grep -q mine settings && grep -q ok value")["subject"] == "Guilty"


def test_a_sparse_checkout_stays_sparse(save, bisect, project):
    save("Begin", {"in/value": "ok", "out/other": ""})
    save("Guilty", {"in/value": "bad"})
    git(project, "sparse-checkout", "set", "in")
    assert bisect("test ! -e out && grep -q ok in/value")["subject"] == "Guilty"


def test_a_filter_runs_only_if_the_repository_is_trusted(cc, save, bisect, project, tmp_path):
    save("Begin")
    git(project, "config", "filter.turn.clean", "rev")
    git(project, "config", "filter.turn.smudge", f"touch {tmp_path}/ran; rev")
    save("Add", {".gitattributes": "value filter=turn\n", "value": "ok\n"})
    save("Guilty", {"value": "bad\n"})
    refused = cc("bisect", "--", "grep -q ok value")
    assert refused.code != 0
    assert "cc config trust" in refused.err
    assert not (tmp_path / "ran").exists()
    assert cc("config", "trust").code == 0
    assert "-ok\n+bad\n" in bisect("grep -q ok value")["patch"]


def test_a_commit_whose_filter_fails_is_not_taken_in_its_stored_form(save, bisect, project):
    git(project.parent, "config", "--global", "filter.turn.clean", "rev")
    git(project.parent, "config", "--global", "filter.turn.smudge", "rev | grep -v lost")
    save("Begin", {"value": "ok\n"})
    save("Innocent", {".gitattributes": "value filter=turn\n", "value": "ok, but its key is lost\n"})
    save("Guilty", {"value": "bad\n"})
    assert "one of these 2 commits" in bisect("grep -q ok value")["reason"]


def test_large_files_come_from_their_store(save, bisect, project):
    require("git-lfs")
    save("Begin")
    git(project, "lfs", "install", "--local")
    git(project, "lfs", "track", "value")
    save("Add", {"value": "fine"})
    save("Guilty", {"value": "bad"})
    assert bisect("grep -q fine value")["subject"] == "Guilty"


@pytest.mark.parametrize("rule", [".out/app: main", ".out/app:"], ids=["by time", "only if it is missing"])
@in_any_layer
def test_an_old_build_decides_nothing(save, bisect, project, rule):
    require("make")
    makefile = f"{rule}\n\tmkdir -p .out; cat main part > $@\n"
    save("Begin", {".gitignore": ".out\n", "main": "", "part": "ok", "Makefile": "all:\n", "t": "true"})
    save("Innocent", {"Makefile": makefile, "t": "make -s && grep -q ok .out/app"})
    save("Guilty", {"part": "bad"})
    subprocess.run(["make", "-s"], check=True)
    assert bisect("sh t")["subject"] == "Guilty"


def test_a_build_outside_the_project_is_renewed_for_each_commit(save, bisect, tmp_path):
    require("make")
    save("Begin", {"Makefile": f"{tmp_path}/app: value\n\tcp value $@\n", "value": "ok"})
    save("Guilty", {"value": "bad"})
    for number in range(2):
        save(f"Later {number}")
    assert bisect(f"make -s && grep -q ok {tmp_path}/app")["subject"] == "Guilty"


def test_a_file_is_written_again_where_its_attributes_differ(save, bisect, project):
    save("Begin", {"value": "old\n"})
    save("Innocent", {"value": "new\n"})
    save("Guilty", {".gitattributes": "value eol=crlf\n"})
    (project / "value").unlink()
    git(project, "checkout", "value")
    assert bisect("grep -qx '[a-z]*' value")["subject"] == "Guilty"


@in_any_layer
def test_uncommitted_work_is_in_no_commit(save, bisect, project):
    save("Begin", {"value": "ok", "edited": "", "staged": "", "deleted": "", "renamed": "some text"})
    save("Guilty", {"value": "bad"})
    write_files(project, {"edited": "mine", "staged": "mine"})
    git(project, "add", "staged")
    git(project, "mv", "renamed", "other")
    (project / "deleted").unlink()
    report = bisect('test -z "$(git status --porcelain)" && grep -q ok value')
    assert report["subject"] == "Guilty"


@pytest.mark.parametrize("kind", ["untracked", "ignored", "staged", "a program"])
def test_the_input_of_the_check_is_in_every_commit(save, bisect, project, kind):
    save("Begin", {"count": "grep -aq . data/input.log\n", ".gitignore": "data\n" if kind == "ignored" else ""})
    save("Guilty", {"count": "grep -aq nothing data/input.log\n"})
    write_files(project, {"data/input.log": "line\n"})
    if kind == "a program":
        shutil.copy(shutil.which("true"), project / "data/input.log")
    if kind == "staged":
        git(project, "add", "data")
    assert bisect("sh count")["subject"] == "Guilty"


def test_bytecode_from_the_same_second_is_not_used(save, bisect, project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    save("Begin", {"lib.py": "value = 1\n", ".gitignore": "__pycache__\n"})
    save("Guilty", {"lib.py": "value = 2\n"})
    os.utime(project / "lib.py")
    subprocess.run(["python3", "-c", "import lib"], check=True)
    assert bisect("python3 -c 'import lib; assert lib.value == 1'")["subject"] == "Guilty"


def test_the_commit_that_stopped_tracking_a_file_is_not_blamed_for_your_edit_of_it(save, bisect, project):
    save("Begin", {"settings": "ok"})
    save("Innocent", {"settings": None, ".gitignore": "settings\n"})
    write_files(project, {"settings": "bad"})
    assert "the cause is in your own settings" in bisect("grep -q ok settings")["reason"]


@in_any_layer
def test_a_check_that_names_the_project_through_a_link_runs_in_the_copy(save, bisect, project, monkeypatch):
    save("Begin", {"value": "ok"})
    save("Guilty", {"value": "bad"})
    link = project.parent / "a link"
    link.symlink_to(project)
    monkeypatch.setenv("PWD", str(link))
    assert bisect(f"cd '{link}' && echo lost > notes && grep -q ok value")["subject"] == "Guilty"
    assert (project / "notes").read_text() == "Guilty"
