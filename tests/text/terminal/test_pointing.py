import os
import shutil

import pytest

from cc.agent.request.pointing import Pointing, points_at
from cc.text.terminal.screens import read_own_screen
from tests.support.doubles import write_files
from tests.support.program import Terminal
from tests.support.shells import SHELLS

ERROR = "error: no such widget"


@pytest.fixture(autouse=True)
def answers(server):
    server.default = "The answer."


@pytest.mark.parametrize(
    ("question", "pointing"),
    [
        *((text, Pointing.FAILURE) for text in ("", "Why?", "what went wrong", "why did the build fail", "fix it")),
        *((text, Pointing.OUTPUT) for text in ("what does this output mean?", "explain this", "sum up the above")),
        *((text, Pointing.NOTHING) for text in ("why is the sky blue", "how do I sort a list?", "hello")),
    ],
)
def test_what_a_question_points_at(question, pointing):
    assert points_at(question) == pointing


@pytest.mark.parametrize("name", SHELLS)
def test_why_finds_a_failure_behind_later_commands_and_inside_a_pipeline(name, open_shell, server):
    shell = open_shell(name)
    shell.run("build one", "ls", "cc why", "build two | tail -3", "cc ask why", "build three; ls", "cc ask why")
    for request, word in zip(server.requests, ("one", "two", "three"), strict=True):
        assert f"compiling {word}\n{ERROR}" in request.text
    assert "cc: using the command `build two | tail -3` (exit statuses 3 | 0" in shell.screen()


def test_a_question_about_the_output_takes_it_and_a_mended_failure_is_over(open_shell, server):
    shell = open_shell("bash")
    shell.run("test -e f", "touch f", "test -e f", "cc ask why")
    assert "none of the last 5 commands failed" in shell.screen()
    shell.run("seq 41 43", "cc ask what does this output mean")
    assert "41\n42\n43" in server.requests[0].text


def test_with_nothing_to_go_on_it_names_the_cure():
    with Terminal("cc ask why") as terminal:
        terminal.wait()
    assert "nothing to go with it" in terminal.screen
    assert "cc init" in terminal.screen


@pytest.mark.parametrize("answer", ["y", "n"])
def test_where_the_screen_cannot_be_read_the_command_runs_again_only_on_a_yes(open_shell, server, project, answer):
    shell = open_shell("bash", before="unset TMUX")
    shell.run("echo >> runs; build")
    shell.enter("cc ask why --yes")
    assert "  echo >> runs; build\nIts output cannot be read" in shell.wait_for("[y/N]")
    shell.enter(answer)
    shell.wait_for("The answer.")
    assert ((project / "runs").read_text().count("\n"), ERROR in server.requests[0].text) == {
        "y": (2, True),
        "n": (1, False),
    }[answer]


INNER = {
    "screen": "screen -c screenrc bash --rcfile ~/.bashrc",
    "zellij": "zellij --config zellij.kdl",
}


@pytest.mark.parametrize("program", INNER)
def test_the_scrollback_of_a_real_multiplexer_is_read(program, open_shell, server, project, tmp_path_factory):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    settings = 'default_shell "bash"\nshow_startup_tips false\nshow_release_notes false\npane_frames false\n'
    write_files(project, {"screenrc": "defscrollback 500\n", "zellij.kdl": f'{settings}on_force_close "quit"\n'})
    sockets = tmp_path_factory.mktemp("s")
    shell = open_shell("bash")
    shell.enter(f"clear; TMUX= SCREENDIR={sockets} ZELLIJ_SOCKET_DIR={sockets} PROMPT_DIRTRIM=9 {INNER[program]}")
    shell.wait_for(lambda screen: program not in screen and "❯" in screen)
    try:
        shell.enter(f"build {'x' * 150}; seq 100; (exit 3)")
        shell.wait_for("\n100\n")
        shell.enter("cc ask why")
        shell.wait_for("The answer.")
    finally:
        shell.enter("exit")
    assert f"compiling {'x' * 150}\n{ERROR}\n1\n2\n" in server.requests[0].text


@pytest.mark.parametrize(
    ("program", "variables", "arguments"),
    [
        ("kitty", {"KITTY_WINDOW_ID": "7", "TERM": "xterm-kitty"}, "@ get-text --extent all --match id:7"),
        ("wezterm", {"WEZTERM_PANE": "7", "TERM_PROGRAM": "WezTerm"}, "cli get-text --pane-id 7 --start-line=-100000"),
    ],
)
def test_a_graphical_terminal_is_asked_for_its_own_window(program, variables, arguments, tmp_path, monkeypatch):
    write_files(tmp_path, {f"bin/{program}": '#!/bin/sh\necho "$*"\n'})
    (tmp_path / "bin" / program).chmod(0o755)
    for name, value in (variables | {"PATH": str(tmp_path / "bin")}).items():
        monkeypatch.setenv(name, value)
    master, slave = os.openpty()
    try:
        assert read_own_screen(os.ttyname(slave)).rows == [arguments]
        monkeypatch.setenv("TERM_PROGRAM", "vscode")
        assert read_own_screen(os.ttyname(slave)) is None
    finally:
        os.close(master)
        os.close(slave)


@pytest.mark.parametrize("name", SHELLS)
def test_the_key_on_an_empty_line_mends_the_last_command_and_shows_a_warning(name, open_shell, server):
    server.script("git push --force")
    shell = open_shell(name)
    shell.run("git psuh --force")
    shell.press(*(["M-i"] if name == "fish" else ["C-x", "C-a"]))
    shell.wait_for(lambda screen: "❯ git push --force" in screen and "rewrites a remote's history" in screen)
    assert "$ git psuh --force\ngit: 'psuh' is not a git command" in server.requests[0].text
