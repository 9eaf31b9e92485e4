import errno
import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

from cc.core.changes import Change, Content
from cc.core.errors import Error
from cc.tasks.undo import history, undo
from cc.workspace.disk import write_new
from cc.workspace.patch.apply import apply_changes, recover
from cc.workspace.patch.journal import journal_folder
from tests.support.doubles import write_files
from tests.support.paths import FORMATS
from tests.support.sandboxes import tree

CHANGES = (
    Change("deleted", Content(b"gone\n"), None),
    Change("edited", Content(b"old\n"), Content(b"new\n")),
    Change("made/deep/file", None, Content(b"made\n", executable=True)),
)
STEPS = ("open", "mkdir", "fsync", "chmod", "replace", "unlink", "rmdir")


@pytest.fixture
def before(project, user):
    user.assume_yes = True
    write_files(project, {"deleted": "gone\n", "edited": "old\n"})
    (project / "deleted").chmod(0o640)
    return tree(project)


def killed_at(step, work):
    """Do the work in a child that is killed at its nth call to the file system. False if it finished first."""
    if pid := os.fork():
        status = os.waitpid(pid, 0)[1]
        assert status in (0, signal.SIGKILL)
        return bool(status)
    calls = itertools.count()

    def fatal(function):
        return lambda *args, **options: (
            os.kill(os.getpid(), signal.SIGKILL) if next(calls) == step else function(*args, **options)
        )

    try:
        os.fsync = lambda descriptor: None  # A kill loses no written data, and waiting for the disk is slow.
        for name in STEPS:
            setattr(os, name, fatal(getattr(os, name)))
        work()
        os._exit(0)
    finally:
        os._exit(1)


def test_a_kill_at_any_step_of_applying_loses_nothing(project, before, open_runtime):
    for step in itertools.count():
        killed = killed_at(step, lambda: apply_changes(project, CHANGES, "test"))
        assert (project / "edited").read_text() in ("old\n", "new\n")
        if tree(project) != before:
            undo(open_runtime("undo"))
        assert tree(project) == before
        shutil.rmtree(journal_folder(project), ignore_errors=True)
        if not killed:
            break
    assert step > 15


def test_a_kill_at_any_step_of_undoing_loses_nothing(project, before, open_runtime, user):
    for step in itertools.count():
        apply_changes(project, CHANGES, "test")
        killed = killed_at(step, lambda: undo(open_runtime("undo")))
        if not recover(project, user) and history(open_runtime("undo")):
            undo(open_runtime("undo"))
        assert tree(project) == before
        if not killed:
            break
    assert step > 10


def test_a_write_that_fails_takes_back_the_others(project, before, monkeypatch):
    replace = os.replace

    def full(source, target):
        if Path(target).name == "file":
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(Error, match="cannot write made/deep/file: No space"):
        apply_changes(project, CHANGES, "test")
    assert tree(project) == before


@pytest.mark.parametrize("command", ["echo mine > edited", "mkdir -p made/deep; : > made/deep/file", "ln -s .. made"])
def test_nothing_is_applied_if_a_file_changed_meanwhile(project, before, command):
    os.system(command)
    mine = tree(project)
    with pytest.raises(Error, match="changed while cc was working"):
        apply_changes(project, CHANGES, "test")
    assert tree(project) == mine


def test_undo_keeps_later_edits_and_can_reach_past_them(project, before, open_runtime):
    apply_changes(project, CHANGES, "first")
    apply_changes(project, (Change("other", None, Content(b"x")),), "second")
    write_files(project, {"other": "mine"})
    with pytest.raises(Error, match="would lose those changes"):
        undo(open_runtime("undo"))
    assert undo(open_runtime("undo"), 1).title == "first"
    assert (project / "other").read_text() == "mine"
    (project / "other").unlink()
    assert tree(project) == before


def test_an_undo_that_finds_nothing_keeps_its_entry_until_that_is_forgotten(cc, project, before):
    apply_changes(project, CHANGES, "first")
    apply_changes(project, (Change("other", None, Content(b"x")),), "second")
    (project / "other").unlink()
    for result in (cc("undo", "--yes"), cc("undo", "--yes")):
        assert (result.code, "cc undo 2 --forget" in result.err) == (2, True)
    assert [cc("undo", *flags).code for flags in (["--forget"], ["--forget", "--dry-run", "--yes"])] == [4, 0]
    assert (cc("undo", "--forget", "--yes").code, (project / "edited").read_text()) == (0, "new\n")
    assert (cc("undo", "--yes").code, tree(project)) == (0, before)


@pytest.mark.parametrize("stashed", [b"a\n-\n-\nb\n", b"A\n-\n-\nb\n"])
def test_what_an_undo_did_not_find_is_the_next_to_be_undone(project, before, open_runtime, stashed):
    apply_changes(project, CHANGES, "first")
    change = Change("two", Content(b"a\n-\n-\nb\n"), Content(b"A\n-\n-\nB\n"))
    (project / "two").write_bytes(change.before.data)
    apply_changes(project, (Change("one", None, Content(b"x")), change), "second")
    (project / "two").write_bytes(stashed)
    undo(open_runtime("undo"))
    assert not (project / "one").exists()
    (project / "two").write_bytes(change.after.data)
    assert undo(open_runtime("undo")).changes == (change,)
    assert (project / "two").read_bytes() == change.before.data
    assert [entry.title for entry in history(open_runtime("undo"))] == ["first"]


def test_the_journal_is_private(project, before):
    apply_changes(project, CHANGES, "test")
    assert [path.stat().st_mode & 0o777 for path in journal_folder(project).iterdir()] == [0o600]


def test_a_journal_of_version_1_is_undone(project, before, open_runtime):
    apply_changes(project, CHANGES, "replaced by the sample")
    shutil.copy(FORMATS / "undo-1.json", journal_folder(project) / "1.json")
    assert undo(open_runtime("undo")).title == "fix pytest"
    assert tree(project) == before


@pytest.mark.parametrize(("text", "words"), [("{", "is damaged"), ('{"version": 2}', "newer cc")])
def test_a_journal_that_cannot_be_read_is_named(project, open_runtime, text, words):
    write_files(journal_folder(project), {"1.json": text})
    with pytest.raises(Error, match=words):
        undo(open_runtime("undo"))


def test_a_file_that_is_saved_while_the_new_ones_are_staged_is_kept(project, before, monkeypatch):
    def save_meanwhile(*arguments, **options):
        write_new(*arguments, **options)
        (project / "edited").write_text("mine\n")

    monkeypatch.setattr("cc.workspace.patch.apply.write_new", save_meanwhile)
    with pytest.raises(Error, match="edited changed while"):
        apply_changes(project, CHANGES, "test")
    assert (project / "edited").read_text() == "mine\n"
    assert tree(project).keys() == before.keys()
