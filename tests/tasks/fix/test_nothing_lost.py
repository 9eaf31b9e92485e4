"""A saved patch outlives whatever a continuation meets, and follows its project."""

import shutil

import pytest

from cc.base.folders import data_dir
from cc.store import jobs
from tests.support.doubles import write_files
from tests.support.paths import FORMATS
from tests.support.program import Terminal
from tests.support.server import call, fail

BODY = "top\n" + "".join(f"line {number}\n" for number in range(20)) + "end\n"
PATCHED = BODY.replace("top", "TOP").replace("end", "END")
NOTE = call("write_file", path="note.txt", content="note\n")


@pytest.fixture
def saved(cc, server, project):
    write_files(project, {"sub/a.txt": BODY})
    server.script(call("write_file", path="sub/a.txt", content=PATCHED), "Done.")
    assert "+END" in cc("do", "shout").out
    return project / "sub/a.txt"


def is_applied_whole(cc, file, **options):
    return (cc("do", "-c", "--yes", **options).code, file.read_text()) == (0, PATCHED)


@pytest.mark.parametrize(
    ("elsewhere", "replies", "words"),
    [
        (BODY.replace("top", "other"), [fail(400)], ["more"]),
        (BODY.replace("top", "other"), ["I will not."], ["more"]),
        (BODY.replace("top", "other"), [NOTE, "Done."], ["more"]),
        (BODY.replace("top", "other"), [NOTE, fail(400)], ["more"]),
        ("x\n", [call("edit_file", path="sub/a.txt", old="x", new="y"), "Done."], ["more"]),
        ("x\n", [call("edit_file", path="sub/a.txt", old="x", new="y"), "Done."], ["more", "--yes"]),
        (BODY.replace("top", "TOP"), [], []),
        (PATCHED, [], []),
        (PATCHED, [fail(400)], ["more"]),
    ],
)
def test_a_continuation_on_other_files_leaves_the_patch_for_these(cc, server, saved, elsewhere, replies, words):
    saved.write_text(elsewhere)
    server.script(*replies)
    cc("do", "-c", *words)
    assert len(server.requests) == 2 + len(replies)
    saved.write_text(BODY)
    assert is_applied_whole(cc, saved)


def test_a_patch_that_cannot_even_be_put_in_place_is_kept(cc, saved, project):
    shutil.rmtree(project / "sub")
    (project / "sub").write_text("a file")
    assert cc("do", "-c", "more").code == 2
    (project / "sub").unlink()
    write_files(project, {"sub/a.txt": BODY})
    assert is_applied_whole(cc, saved)


def test_a_chat_on_files_that_hold_the_patch_leaves_it(cc, server, project):
    write_files(project, {"a.txt": BODY})
    server.script(call("write_file", path="a.txt", content=PATCHED), "Done.")
    cc("do", "shout", "--name", "loud")
    write_files(project, {"a.txt": PATCHED})
    with Terminal("cc chat --name loud --yes") as terminal:
        terminal.expect("Ctrl+D leaves")
        terminal.type("/apply\r")
        terminal.expect("merged the patch")
        terminal.type("/exit\r")
        assert terminal.wait() == 0
    write_files(project, {"a.txt": BODY})
    assert is_applied_whole(cc, project / "a.txt")


def test_patch_and_undo_follow_a_move_and_stay_out_of_a_copy_in_the_old_place(cc, saved, project, tmp_path):
    project.rename(moved := tmp_path / "moved")
    shutil.copytree(moved, project)
    assert "no unapplied patch" in cc("do", "-c", "--yes", cwd=project).err
    assert is_applied_whole(cc, moved / "sub/a.txt", cwd=moved)
    moved.rename(again := tmp_path / "again")
    shutil.copytree(again, moved)
    assert "nothing to undo" in cc("undo", "--yes", cwd=moved).err
    assert (cc("undo", "--yes", cwd=again).code, (again / "sub/a.txt").read_text()) == (0, BODY)


def test_the_check_runs_in_its_folder_after_a_move(cc, server, broken, tmp_path):
    (broken / "sub").mkdir()
    server.script(call("write_file", path="value.txt", content="right\n"), "Done.")
    cc("fix", "--", "grep -q right ../value.txt", cwd=broken / "sub")
    broken.rename(tmp_path / "moved")
    assert "proven" in cc("fix", "-c", cwd=tmp_path / "moved").err


def test_the_sample_of_format_4_opens_with_what_was_set_aside():
    data_dir().mkdir(parents=True)
    shutil.copy(FORMATS / "conversations-4.db", data_dir() / "conversations.db")
    job = jobs.load(1)
    assert [change.before.data for change in (*job.changes, *job.set_aside)] == [b"other\n", b"wrong\n"]
