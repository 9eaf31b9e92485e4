"""The answers to "Apply this patch?" besides yes and no."""

import pytest

from cc.base.folders import data_dir
from tests.support.doubles import write_files
from tests.support.program import Terminal
from tests.support.server import call, calls

RIGHT = ("write_file", {"path": "value.txt", "content": "right\n"})
NOTES = ("write_file", {"path": "notes.md", "content": "note\n"})
LINES = "".join(f"line {number}\n" for number in range(30))


def converse(command, *exchanges, env=None):
    """Each exchange is the text to wait for, and the line to type or a function that returns it."""
    with Terminal(command, env=env) as terminal:
        for expected, answer in exchanges:
            terminal.expect(expected)
            terminal.expect("[y/N]")
            terminal.type(f"{answer() if callable(answer) else answer}\n")
        return terminal.wait(), terminal.screen


def test_a_sentence_goes_to_the_model_and_a_pipe_gets_only_the_last_patch(server, broken, tmp_path):
    server.script(calls(RIGHT), "Done.", calls(NOTES), "Noted.")
    command = f"cc fix -- sh check.sh > {tmp_path}/out"
    code, screen = converse(command, ("1 file", "huh"), ("1 file", "add a note"), ("2 files", "y"))
    assert (code, (broken / "notes.md").read_text()) == (0, "note\n")
    assert "add a note" in server.requests[2].text
    assert (tmp_path / "out").read_text().count("diff --git") == 2
    assert screen.count("proven: the check now passes") == 2


def test_a_choice_of_files_is_checked_again_and_can_be_undone(server, broken):
    server.script(calls(RIGHT, NOTES), "Done.")
    choice = [("Apply", "f"), ("notes.md", "y"), ("value.txt", "n"), ("The check still fails.", "u")]
    code, _ = converse(
        "cc fix -- sh check.sh", *choice, ("2 files", "f"), ("Keep", "n"), ("Keep", "y"), ("1 file", "y")
    )
    assert (code, (broken / "value.txt").read_text(), (broken / "notes.md").exists()) == (0, "right\n", False)


def test_hunks_can_be_chosen(server, project):
    write_files(project, {"a.txt": LINES})
    edited = LINES.replace("line 1\n", "first\n").replace("line 25", "second")
    server.script(call("write_file", path="a.txt", content=edited), "Done.")
    code, _ = converse("cc do edit", ("Apply", "h"), ("+first", "n"), ("+second", "y"), ("Apply", "y"))
    assert (code, (project / "a.txt").read_text()) == (0, LINES.replace("line 25", "second"))


@pytest.mark.parametrize("saving", ["", r"-e 's/$/\r/' -e '1s/^/\xef\xbb\xbf/'", r"-e '$s/$/\n\n/'"])
def test_an_edited_patch_is_checked_again_however_it_was_saved(server, broken, saving):
    server.script(calls(RIGHT), "Done.")
    editor = {"EDITOR": f"sed -i -e 's/^+right/+right\\n+mine/' {saving}"}
    code, screen = converse("cc fix -- sh check.sh", ("Apply", "e"), ("+2 -1", "y"), env=editor)
    assert code == 0
    assert (broken / "value.txt").read_text().split() == ["right", "mine"]
    assert screen.count("running the check without the change, and with it") == 1


@pytest.mark.parametrize("edit", ["s/^-wrong/-other/", "s,/value.txt,/.cc.yaml,g", "s,/value.txt,/../x,g"])
def test_an_edit_that_does_not_apply_leaves_the_patch(server, broken, edit):
    server.script(calls(RIGHT), "Done.")
    exchanges = ("Apply", "e"), ("does not apply", "n"), ("Apply", "y")
    assert converse("cc fix -- sh check.sh", *exchanges, env={"EDITOR": f"sed -i {edit}"})[0] == 0
    assert (broken / "value.txt").read_text() == "right\n"


def test_a_plan_can_be_revised_and_edited(server, broken):
    server.script("Plan A.", "Plan B.", calls(RIGHT), "Done.", "Fine.")
    exchanges = ("Plan A.", "try another way"), ("Plan B.", "e"), ("Plan C.", "y"), ("Apply", "y")
    assert converse("cc fix --plan -- sh check.sh", *exchanges, env={"EDITOR": "sed -i s/B/C/"})[0] == 0
    assert "try another way" in server.requests[1].text
    assert "Plan C." in server.requests[2].text


def test_at_a_limit_the_check_runs_and_the_model_may_go_on(server, broken):
    server.script(calls(NOTES), calls(RIGHT))
    exchanges = ("had not finished. The check still fails.", "c"), ("proven", "y")
    assert converse("cc fix --max-steps 1 -- sh check.sh", *exchanges)[0] == 0
    assert "error: the value is wrong" in server.requests[1].text.rpartition("Created notes.md")[2]


def test_only_a_person_may_apply_a_failing_patch(cc, server, broken):
    server.script(calls(NOTES), "Done.", "I cannot.")
    assert cc("fix", "--yes", "--", "sh", "check.sh").code == 1
    assert cc("fix", "--continue", "--yes").code == 1
    assert not (broken / "notes.md").exists()
    assert converse("cc fix -c", ("The check still fails.", "y"))[0] == 1
    assert (broken / "notes.md").exists()


@pytest.mark.parametrize(("mine", "code"), [("line 25", 0), ("line 1\n", 2)])
def test_a_save_while_the_question_is_open_is_merged_or_keeps_the_patch(cc, server, project, mine, code):
    write_files(project, {"a.txt": LINES})
    server.script(call("edit_file", path="a.txt", old="line 1\n", new="first\n"), "Done.")
    saved = LINES.replace(mine, "mine\n")

    def save():
        write_files(project, {"a.txt": saved})
        return "y"

    result, screen = converse("cc do edit -- true", ("Apply", save))
    assert (result, (project / "a.txt").read_text()) == (code, saved.replace("line 1\n", "first\n"))
    assert screen.count("running the check without the change, and with it") == (0 if code else 1)
    assert ("+first" in cc("do", "-c").out) == bool(code)


def test_a_allows_that_kind_of_command_for_the_run(server, broken):
    server.script(*(call("bash", command=line) for line in ("touch a", "touch b | cat", "mkdir c")), "Done.")
    _, screen = converse("cc do x", ("a allows 'touch *'", "a"), ("mkdir c", "n"), ("Apply", "n"))
    assert 'allow: ["touch *"]' in screen


def test_a_refused_edit_is_offered_again_and_then_kept_in_a_file(server, broken):
    server.script(calls(RIGHT), "Done.")
    exchanges = ("Apply", "e"), ("line 7 is no part of a patch: mine", "y"), ("line 7", "n"), ("is kept in", "n")
    _, screen = converse("cc do x", *exchanges, env={"EDITOR": "echo mine >>"})
    [draft] = (data_dir() / "drafts").iterdir()
    assert str(draft) in screen
    assert draft.read_text().endswith("+right\nmine\nmine\n")


def test_what_a_failing_editor_has_saved_is_offered(server, broken):
    server.script(calls(RIGHT), "Done.")
    editor = {"EDITOR": """sh -c 'sed -i "s/^+right/+right\\n+mine/" "$0"; exit 1'"""}
    exchanges = ("Apply", "e"), ("Use what it saved?", "y"), ("+2 -1", "n")
    _, screen = converse("cc do x", *exchanges, env=editor)
    assert "the editor failed" not in screen
