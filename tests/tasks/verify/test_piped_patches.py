"""Every form of a patch gives the same change, whether the project holds it yet or not."""

import os
import subprocess

import pytest

from cc.core.changes import Change, Content
from cc.core.errors import Error
from cc.tasks.verify.from_patch import change_in_patch
from cc.workspace.project import Project
from cc.workspace.trial.trial import Trial
from tests.support.doubles import git, make_repository, write_files

OLD, NEW = b"one\ntwo\nthree\n", b"one\n2\nthree\n"
HUNK = b"@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"


def printed(command, folder):
    return subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True).stdout


def read(patch, folder):
    trial = Trial(Project(folder))
    try:
        return change_in_patch(trial, "true", patch)
    finally:
        trial.close()


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize(
    ("folder", "command"),
    [
        (".", "git diff"),
        (".", "git diff --no-prefix"),
        (".", "git diff -U0"),
        (".", "git diff --color=always"),
        (".", r"printf '\xef\xbb\xbf'; git diff | head -c -1"),
        (".", "git commit -qam Mend && git format-patch -1 --stdout"),
        (".", r"git commit -qam Mend && git format-patch -1 --stdout | sed 's/$/\r/'"),
        (".", "git show HEAD:src/a > ../old; diff -u ../old src/a"),
        (".", "mkdir ../x; git archive HEAD | tar -xC ../x; diff -ru -x .git $PWD/../x $PWD"),
        ("src", "git diff"),
        ("src", "git diff --relative"),
        ("src", "cp a ../../mended; git checkout -q a; diff -u a ../../mended"),
    ],
)
def test_the_forms_of_a_patch(project, folder, command, held):
    make_repository(project, {"src/a": OLD})
    write_files(project, {"src/a": NEW})
    patch = printed(command, project / folder)
    write_files(project, {"src/a": NEW if held else OLD})
    subject = read(patch, project / folder)
    assert subject.candidate.changes == (Change("src/a", Content(OLD), Content(NEW)),)
    assert subject.in_project == held


@pytest.mark.parametrize("held", [False, True])
def test_renames_modes_binary_files_and_links(project, held):
    make_repository(project, {"old name": OLD, "run": "x\n", "image": b"\0\1", "gone": "g\n"})
    git(project, "mv", "old name", "né")
    git(project, "rm", "-q", "gone")
    write_files(project, {"image": b"\0\2", "empty": ""})
    (project / "run").chmod(0o755)
    os.symlink("run", project / "link")
    patch = printed("git add -A; git diff --staged --binary", project)
    if not held:
        git(project, "reset", "-q", "--hard")
    subject = read(patch, project)
    assert subject.unread == ("link",)
    assert subject.candidate.changes == (
        Change("empty", None, Content(b"")),
        Change("gone", Content(b"g\n"), None),
        Change("image", Content(b"\0\1"), Content(b"\0\2")),
        Change("né", None, Content(OLD)),
        Change("old name", Content(OLD), None),
        Change("run", Content(b"x\n"), Content(b"x\n", executable=True)),
    )


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("edit", ["chmod +x a", "sed -i 5ix a"])
def test_a_patch_that_fits_both_ways_is_read_the_right_way(project, held, edit):
    make_repository(project, {"a": "x\n" * 20})
    patch = printed(f"{edit}; git diff", project)
    if not held:
        git(project, "checkout", "a")
    subject = read(patch, project)
    assert (subject.in_project, subject.candidate.changes[0].before) == (held, Content(b"x\n" * 20))


@pytest.mark.parametrize("held", [False, True])
def test_a_series_of_commits_is_one_change(project, held):
    make_repository(project, {"a": OLD})
    for text in ("between\n", NEW):
        write_files(project, {"a": text})
        git(project, "commit", "-qam", "Next")
    patch = printed("git format-patch -2 --stdout", project)
    write_files(project, {"a": NEW if held else OLD})
    assert read(patch, project).candidate.changes == (Change("a", Content(OLD), Content(NEW)),)


@pytest.mark.parametrize("patch_end", [b"\n", b"\r\n"])
def test_a_file_keeps_its_crlf(project, patch_end):
    write_files(project, {"a": OLD.replace(b"\n", b"\r\n")})
    patch = (b"--- a/a\n+++ b/a\n" + HUNK).replace(b"\n", patch_end)
    assert read(patch, project).candidate.changes[0].after == Content(NEW.replace(b"\n", b"\r\n"))


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (b" \n", "is empty"),
        (b"3 tests failed\n", "holds no patch"),
        (b"--- a/a\n+++ b/a\n" + HUNK.replace(b"one", b"1"), "does not apply"),
        (b"--- a/a\n+++ b/a\n" + HUNK[:-12], "corrupt"),
        (b"--- a/../outside\n+++ b/../outside\n" + HUNK, "not among the project's files"),
        (b"diff --git a/b b/b\nindex 1..2 100644\nBinary files a/b and b/b differ\n", "--binary"),
        (b"diff --git a/b b/b\nindex 1..2 160000\n", "submodule"),
    ],
)
def test_a_patch_that_cannot_be_used_is_refused(project, patch, words):
    write_files(project, {"a": OLD, "../outside": OLD})
    with pytest.raises(Error, match=words):
        read(patch, project)
    assert (project.parent / "outside").read_bytes() == OLD


@pytest.mark.parametrize("held", [False, True])
def test_a_patch_is_proven_without_git(verify, project, held):
    write_files(project, {"a": NEW if held else OLD})
    report = verify("-", check="grep 2 a", stdin=b"--- a.orig\n+++ a\n" + HUNK)
    assert (report["summary"], report["files"]) == ("the check now passes", ["a"])
