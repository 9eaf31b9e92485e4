"""`cc ask` with the terminal as stdin, in real shells in real tmux."""

import re

import pytest

from tests.support.doubles import make_repository
from tests.support.program import wait_until
from tests.support.secrets import GITHUB_TOKEN
from tests.support.shells import SHELLS
from tests.support.tmux import require

FAILURE = "compiling app\nerror: no such widget"
TWO_LINES = {
    "bash": r"PS1='\n[\t $(echo $RANDOM)] \w\n❯ '",
    "zsh": "setopt prompt_subst; PS1=$'\\n[%* $RANDOM] %~\\n❯ '; RPS1='%?'",
    "fish": "function fish_prompt; echo; echo [(date +%T) (random)] $PWD; echo -n '❯ '; end\n"
    "function fish_right_prompt; echo $status; end",
}
ALIAS = "alias why='cc ask why'"


def taken(request):
    """The scrollback in a request, or None."""
    found = re.search(r"^the (?:command|last|screen) .*:\n```\n((?s:.*?))\n```", request.text, re.MULTILINE)
    return found and found[1]


@pytest.mark.parametrize("name", SHELLS)
def test_asking_twice_sees_the_failure_and_nothing_around_it(name, open_shell, model, project):
    shell = open_shell(name, before=f"{TWO_LINES[name]}\n{ALIAS}")
    screen = shell.run("echo earlier", "build app", "", "why", "cc version", "why")
    assert [taken(request) for request in model.requests] == [
        f"$ build app\n{FAILURE}\n[exit status 3, in {project}]"
    ] * 2
    assert f"cc: using the command `build app` (exit status 3, in {project})" in screen


@pytest.mark.parametrize("name", SHELLS)
def test_starship(name, open_shell, model, project):
    require("starship")
    setup = "starship init fish | source" if name == "fish" else f'eval "$(starship init {name})"'
    shell = open_shell(name, before=setup)
    shell.run("mkdir inner && cd inner", "build app", "cc ask why")
    assert taken(model.requests[0]) == f"$ build app\n{FAILURE}\n[exit status 3, in {project}/inner]"


@pytest.mark.parametrize("name", SHELLS)
def test_last_takes_wrapped_continued_and_unfinished_lines(name, open_shell, model):
    shell = open_shell(name, width=50)
    long = "x" * 120
    shell.run("echo too old", f"build {long}", "echo one \\\rtwo", "printf unfinished", "cc ask --last 3 why")
    first, second, third = taken(model.requests[0]).split("\n\n")
    assert first.startswith(f"$ build {long}\ncompiling {long}\nerror: no such widget\n[exit status 3")
    assert re.match(r"\$ echo one (\\\n *)?two\none two\n\[exit status 0", second)
    assert re.match(r"\$ printf unfinished\nunfinished.?\n\[exit status 0", third)


def test_nothing_is_taken_after_a_success_or_with_no_scrollback(open_shell, model):
    open_shell("bash").run("build app", "cc ask --no-scrollback hello", "true", "cc ask hello")
    assert [taken(request) for request in model.requests] == [None, None]


def test_a_failed_compiler_call_is_not_one_of_ours(open_shell, model):
    require("gcc")
    open_shell("bash").run("cc missing.c", "cc ask why")
    assert "missing.c: No such file" in taken(model.requests[0])


def test_a_failure_on_the_same_line_is_seen_now_and_later(open_shell, model):
    open_shell("bash").run("true", "build app || cc ask why", "cc ask why")
    assert [FAILURE in taken(request) and "unknown" in taken(request) for request in model.requests] == [True, True]


def test_secrets_are_redacted_and_a_long_output_is_condensed(open_shell, model):
    shell = open_shell("bash", settings="set -g history-limit 50000")
    screen = shell.run(f"seq 9000; build {GITHUB_TOKEN}; seq 9000; false", "cc ask --budget 2000 why")
    assert "no such widget" in model.requests[0].text
    assert GITHUB_TOKEN[:12] not in model.requests[0].text + screen.partition("cc ask")[2]
    assert "cc: condensed the command" in screen


def test_output_whose_start_left_the_history_says_so(open_shell, model):
    shell = open_shell("bash", settings="set -g history-limit 50")
    shell.enter("seq 300; build app")
    shell.wait_for(f"{FAILURE}\nme@box:project❯")
    shell.enter("cc ask why")
    shell.wait_for("is missing")
    assert re.search(f"299\n300\n{FAILURE}\n.*no longer in the scrollback", taken(model.requests[0]))


@pytest.mark.parametrize("name", SHELLS)
def test_a_line_with_a_leading_space_is_neither_recorded_nor_sent(name, open_shell, model):
    shell = open_shell(name, before="HISTCONTROL=ignoreboth" if name == "bash" else "")
    shell.run("build app", " build private", "echo after", "cc ask --last 3 why")
    assert "private" not in model.requests[0].text
    assert FAILURE in taken(model.requests[0])
    assert shell.records()[:3] == [("build app", 3), ("", 3), ("echo after", 0)]


@pytest.mark.parametrize("name", SHELLS)
def test_without_hooks_the_prompt_is_found_on_the_screen(name, open_shell, model):
    shell = open_shell(name, hooks=False, before=f"{TWO_LINES[name]}\n{ALIAS}")
    shell.run("echo earlier", "build app", "", "why", "cc ask why")
    assert [taken(request) for request in model.requests] == [f"$ build app\n{FAILURE}\n[exit status unknown]"] * 2


def test_a_command_in_our_answer_is_not_taken_for_one_that_ran(open_shell, model):
    model.default = "Try:\n❯ build again\n❯ build more"
    open_shell("bash", hooks=False, before="PS1='❯ '").run("build app", "cc ask why", "cc ask why")
    assert taken(model.requests[1]) == f"$ build app\n{FAILURE}\n[exit status unknown]"


def test_a_shell_without_hooks_does_not_use_the_records_of_the_one_around_it(open_shell, model):
    open_shell("bash").run("true", "PS1='me@box:inner❯ ' bash --norc", "build app", "cc ask why")
    assert taken(model.requests[0]) == f"$ build app\n{FAILURE}\n[exit status unknown]"


def test_with_no_prompt_to_find_the_last_200_lines_are_taken(open_shell, model):
    shell = open_shell("bash")
    shell("split-window", "-d", "seq 500; exec cat")
    shell.wait_for("500", pane="%1")
    assert "the last 200 lines of pane %1" in shell.run("cc ask --pane %1 why")
    assert taken(model.requests[0]).split() == [str(number) for number in range(301, 501)]


def test_a_full_screen_program_is_noticed(open_shell, model):
    shell = open_shell("bash")
    shell("split-window", "-d", r"seq 100; printf '\033[?1049hon the screen'; exec cat")
    wait_until(lambda: "on the screen" in shell.screen("%1"))
    assert "a full-screen program in pane %1" in shell.run("cc ask --pane %1 why")
    assert taken(model.requests[0]).strip() == "on the screen"


def test_another_pane_that_does_not_exist_is_an_error(open_shell, model):
    shell = open_shell("bash")
    assert "can't find pane" in shell.run("cc ask --pane %9 why")
    assert (shell.records()[-1][1], model.requests) == (2, [])


@pytest.mark.parametrize("name", SHELLS)
def test_outside_tmux_the_hooks_give_line_status_and_folder(name, open_shell, model, project):
    forget_tmux = "set -e TMUX TMUX_PANE" if name == "fish" else "unset TMUX TMUX_PANE"
    screen = open_shell(name, before=f"{forget_tmux}\n{ALIAS}").run("cd .. && build app", *["why not ask"] * 2)
    expected = f"$ cd .. && build app\n[its output is not available]\n[exit status 3, in {project}]"
    assert [taken(request) for request in model.requests] == [expected] * 2
    assert screen.count("compiling") == 1


def test_outside_tmux_fix_runs_nothing_again_without_a_yes(open_shell, model, project):
    make_repository(project, {"a.c": ""})
    shell = open_shell("bash", before="unset TMUX TMUX_PANE")
    shell.run("echo ran >> log; false")
    shell.enter("cc fix")
    assert "echo ran >> log; false" in shell.wait_for("[y/N]").partition("cc fix")[2]
    shell.run("n")
    assert (project / "log").read_text() == "ran\n"


def test_last_with_no_terminal_names_the_cure(cc, model):
    result = cc("ask", "--last", "1", "why")
    assert (result.code, "cc init" in result.err, model.requests) == (2, True, [])
