"""A yes covers only what it was given for: this project, this patch, and no use of the network."""

import pytest

from tests.support.doubles import make_repository, write_files
from tests.support.program import Terminal
from tests.support.server import call

INSTALL = "echo pad >> manifest; mkdir -p deps; echo code > deps/pad"


def test_a_named_job_is_not_resumed_in_another_project(cc, server, broken, tmp_path):
    server.script(call("write_file", path="value.txt", content="right\n"), "Done.")
    cc("do", "correct it", "--name", "job")
    other = tmp_path / "other"
    make_repository(other, {"value.txt": "wrong\n"})
    result = cc("do", "--name", "job", "--yes", cwd=other)
    assert result.code == 2
    assert f"that conversation edits {broken}" in result.err
    assert (other / "value.txt").read_text() == "wrong\n"
    assert (broken / "value.txt").read_text() == "wrong\n"


@pytest.fixture
def job_with_an_install(server, project):
    """A declined patch, whose check passes only with what an approved command installed."""
    make_repository(project, {".gitignore": "deps\n", "manifest": ""})
    server.script(call("bash", command=INSTALL, network=True), "Added.")
    with Terminal("cc fix -- 'grep -qs code deps/pad'") as terminal:
        terminal.expect("it would have the network")
        terminal.expect("[y/N]")
        terminal.type("y\n")
        terminal.expect("+pad")
        terminal.expect("[y/N]")
        terminal.type("n\n")
        assert terminal.wait() == 4, terminal.screen


def test_yes_does_not_repeat_an_install_with_the_network(cc, project, job_with_an_install):
    result = cc("fix", "--continue", "--yes")
    assert result.code == 1
    assert "the check still fails" in result.err
    assert (project / "manifest").read_text() == ""


def test_a_person_can_have_the_install_repeated(job_with_an_install):
    with Terminal("cc fix --continue --yes") as terminal:
        terminal.expect("Run it again in the trial, with the network?")
        terminal.type("y\n")
        assert terminal.wait() == 0, terminal.screen
    assert "proven" in terminal.screen


def test_a_patch_that_fails_its_check_once_merged_is_asked_about_again(server, project):
    make_repository(project, {"value.txt": "wrong\n\n\n\nold\n"})
    server.script(call("edit_file", path="value.txt", old="wrong", new="right"), "Done.")
    with Terminal("cc fix -- 'grep -q right value.txt && grep -q old value.txt'") as terminal:
        terminal.expect("proven")
        terminal.expect("[y/N]")
        write_files(project, {"value.txt": "wrong\n\n\n\nmine\n"})
        terminal.type("y\n")
        terminal.expect("The check still fails.")
        terminal.expect("[y/N]")
        terminal.type("n\n")
        assert terminal.wait() == 1
    assert (project / "value.txt").read_text() == "wrong\n\n\n\nmine\n"
