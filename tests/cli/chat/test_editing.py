import pytest

from tests.cli.chat.test_chat import at_prompt, last_question, say
from tests.support.doubles import git, make_repository
from tests.support.program import wait_until
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import call
from tests.support.tmux import Tmux


@pytest.fixture(autouse=True)
def repository(project):
    make_repository(project, {"a.txt": "hello\n", "AGENTS.md": "Never shout.\n"})


def write(text):
    return call("write_file", path="a.txt", content=text)


def test_the_rules_go_with_the_first_question_and_a_shell_command_with_the_next(server):
    server.script("Hello.", "Seen.")
    with Tmux("cc chat") as tmux:
        say(tmux, "hi", "Hello.")
        say(tmux, "!echo $((6 * 7)); false", "exit status 1")
        say(tmux, "and now", "Seen.")
    assert [request.text.count("Never shout.") for request in server.requests] == [1, 1]
    assert "42\n[exit status 1]" in last_question(server)


def test_a_sentence_revises_and_commit_makes_a_real_commit(server, project):
    server.script(write("HI\n"), "Done.", write("hi\n"), "Quieter.", "Greet briefly")
    with Tmux("cc chat") as tmux:
        say(tmux, "shorten it", "[y/N]")
        tmux.enter("not so loud")
        tmux.wait_for("+hi")
        wait_until(lambda: tmux.screen().rstrip().endswith("[y/N]"), "the question")
        tmux.enter("y")
        say(tmux, "/commit", "Commit with this message")
        tmux.enter("y")
        at_prompt(tmux)
    assert git(project, "show", "--format=%s", "--name-only").split("\n")[::2] == ["Greet briefly", "a.txt"]


def test_unapplied_edits_outlive_the_chat(cc, server):
    server.script(write("hi\n"), "Done.")
    with Tmux("cc chat; sleep 30") as tmux:
        say(tmux, "shorten it", "[y/N]")
        tmux.enter("n")
        say(tmux, "/exit", "are saved")
    assert "+hi" in cc("do", "--continue").out


def test_with_a_check_a_failure_goes_back_before_the_edits_are_offered(server, project):
    require_bubblewrap()
    server.script(write("ho\n"), "Done.", write("hi\n"), "Better.")
    with Tmux("cc chat -- 'grep hi a.txt || ! echo error: $(cat a.txt)'") as tmux:
        say(tmux, "shorten it", "[y/N]")
        assert "proven: the check now passes" in tmux.screen()
        tmux.enter("y")
        at_prompt(tmux)
    assert "The user's check is" in server.requests[0].text
    assert "error: ho" in server.requests[2].text
    assert (project / "a.txt").read_text() == "hi\n"


def test_yes_leaves_edits_with_a_finding_to_the_user_and_the_check_is_kept(cc, server, project):
    require_bubblewrap()
    server.script(write("ho\n"), "Done.", "I cannot.")
    with Tmux("cc chat --yes; sleep 30") as tmux:
        say(tmux, "/check grep -q hi a.txt", "grep -q hi a.txt")
        say(tmux, "shorten it", "The check still fails. [y/N]")
        tmux.enter("n")
        say(tmux, "/exit", "are saved")
    assert cc("do", "--continue", "--yes").code == 1
    assert (project / "a.txt").read_text() == "hello\n"
