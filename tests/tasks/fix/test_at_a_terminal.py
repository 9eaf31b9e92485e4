import uuid

import pytest

from tests.support.doubles import write_files
from tests.support.program import Terminal, wait_until
from tests.support.sandboxes import running
from tests.support.server import call
from tests.support.shells import Shell

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def edit(new="right"):
    return call("edit_file", path="value.txt", old="wrong", new=new)


@pytest.mark.parametrize(("answer", "code", "value"), [("y", 0, "right\n"), ("", 4, "wrong\n")])
def test_the_diff_is_shown_and_the_answer_decides_though_both_streams_are_pipes(server, broken, answer, code, value):
    server.script(edit(), "Done.")
    with Terminal("set -o pipefail; echo y | cc fix -- sh check.sh | cat > ../patch") as terminal:
        terminal.expect("+right")
        terminal.expect("[y/N]")
        assert (broken / "value.txt").read_text() == "wrong\n"
        terminal.type(f"{answer}\n")
        assert terminal.wait() == code
    assert (broken / "value.txt").read_text() == value


def test_the_diff_is_masked_and_escaped(server, project):
    write_files(project, {"value.txt": f"{TOKEN}\nwrong\n"})
    server.script(edit("\x1b]0;title\x07\u202e"), "Done.")
    with Terminal("cc do 'change it' --yes") as terminal:
        assert terminal.wait() == 0
    assert r"\x1b]0;title\x07\u202e" in terminal.screen
    assert TOKEN not in terminal.screen


def test_ctrl_c_ends_the_command_with_its_children_and_a_second_one_exits(server, broken, tmp_path):
    first, second = (f"sleeper-{uuid.uuid4().hex}" for _ in range(2))
    write_files(broken, {"slow.sh": 'echo half > value.txt; (exec -a "$1" sleep 600) & wait\n'})
    server.script(call("bash", command=f"bash slow.sh {first}"), call("bash", command=f"bash slow.sh {second}"))
    (scratch := tmp_path / "scratch").mkdir()
    with Terminal("exec cc do 'wait a while' --yes", env={"TMPDIR": str(scratch)}) as terminal:
        for name in (first, second):
            wait_until(lambda name=name: running(name))
            terminal.type("\x03")
            wait_until(lambda name=name: not running(name))
        assert terminal.wait() == 130
    assert ((broken / "value.txt").read_text(), list(scratch.iterdir())) == ("wrong\n", [])


@pytest.mark.parametrize(("answer", "verdict"), [("y", "proven: the check now passes"), ("n", "no check was given")])
def test_the_last_failed_command_is_run_again_only_on_a_yes_in_person(server, broken, home, answer, verdict):
    server.script(edit(), "Done.")
    with Shell("bash", home) as shell:
        shell.wait_for_prompt()
        shell.run("sh check.sh")
        shell.enter("cc fix --yes")
        shell.wait_for("as the check? [y/N]")
        shell.enter(answer)
        shell.wait_for("cc undo takes it back")
        assert verdict in shell.screen()
    assert "error: the value is wrong" in server.requests[0].text
