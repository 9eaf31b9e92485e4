import os
import threading

import pytest

from cc.cli.chat.slash import COMMANDS
from cc.workspace.project import Project
from cc.workspace.watcher import Watcher
from tests.support.doubles import make_repository, write_files
from tests.support.program import wait_until
from tests.support.server import Raw, call, delta
from tests.support.tmux import Tmux


@pytest.fixture(autouse=True)
def repository(project):
    make_repository(project, {"src/greeting.txt": "hello\n", ".gitignore": "*.o\n"})


def at_prompt(tmux):
    wait_until(lambda: tmux.screen().rstrip().endswith("\n>"), "the prompt")


def say(tmux, line, expected):
    at_prompt(tmux)
    tmux.enter(line)
    tmux.wait_for(expected)


def last_question(server):
    return server.requests[-1].body["messages"][-1]["content"]


def test_bare_cc_talks_with_several_lines_a_completed_file_and_history(server):
    server.script("First **answer**.", "Second answer.", "Third answer.")
    with Tmux("cc; echo ended $?; cc chat") as tmux:
        at_prompt(tmux)
        tmux.type("explain")
        tmux.press("M-Enter")
        tmux.type("@greet")
        tmux.press("Tab")
        tmux.wait_for("@src/greeting.txt")
        tmux.press("Enter")
        tmux.wait_for("First answer.")
        assert "hello" in last_question(server)
        assert last_question(server).endswith("explain\n@src/greeting.txt")
        say(tmux, "go on", "Second answer.")
        assert "First **answer**." in server.requests[-1].text
        at_prompt(tmux)
        tmux.press("C-d")
        tmux.wait_for("ended 0")
        at_prompt(tmux)
        tmux.press("Up", "Enter")
        tmux.wait_for("Third answer.")
        assert last_question(server) == "go on"


def test_a_piped_log_comes_first_and_ctrl_c_cancels_only_the_turn(server):
    release = threading.Event()
    server.script("It is the linker.", Raw([delta(content="Thinking aloud "), lambda: release.wait(60)]), "Still here.")
    with Tmux("echo 'ld: error: no main' | cc chat") as tmux:
        tmux.wait_for("It is the linker.")
        assert "ld: error: no main" in last_question(server)
        say(tmux, "slow question", "Thinking aloud")
        tmux.press("C-c")
        tmux.wait_for("cancelled")
        say(tmux, "quick question", "Still here.")
        assert "slow question" not in server.requests[-1].text
    release.set()


def test_edits_wait_in_the_trial_until_a_yes_and_can_be_undone(server, project):
    greeting = project / "src/greeting.txt"
    server.script(call("edit_file", path="src/greeting.txt", old="hello", new="goodbye"), "Changed it.", "Noted.")
    with Tmux("cc chat") as tmux:
        say(tmux, "say goodbye", "[y/N]")
        assert "+goodbye" in tmux.screen()
        tmux.enter("n")
        say(tmux, "/status", "1 file, +1 -1")
        assert greeting.read_text() == "hello\n"
        at_prompt(tmux)
        tmux.enter("/apply")
        wait_until(lambda: tmux.screen().rstrip().endswith("[y/N]"))
        tmux.enter("y")
        tmux.wait_for("applied to src/greeting.txt")
        assert greeting.read_text() == "goodbye\n"
        say(tmux, "/undo", "Undo change 1")
        tmux.enter("y")
        say(tmux, "and now?", "Noted.")
        assert greeting.read_text() == "hello\n"
        assert "The user took back" in last_question(server)
        assert "Files changed since your last turn: src/greeting.txt." in last_question(server)


def test_the_other_commands(server):
    server.script("One.", "The gist.", "Two.", "Three.")
    with Tmux("cc chat; echo ended $?; cat") as tmux:
        say(tmux, "/help", "Alt+Enter")
        assert all(name in tmux.screen() for name in COMMANDS)
        say(tmux, "/tools", "edit_file")
        say(tmux, "/stauts", "Did you mean '/status'?")
        say(tmux, "/diff", "no edits waiting")
        say(tmux, "/usr/bin/ld failed", "One.")
        say(tmux, "/compact", "summarised")
        say(tmux, "/model nonsense", "neither PROVIDER/NAME")
        say(tmux, "/model openai-compatible/other", "other\nopenai-compatible/other")
        say(tmux, "/skill rust", "rust: on")
        say(tmux, "next", "Two.")
        assert server.requests[-1].body["model"] == "other"
        assert all(text in server.requests[-1].text for text in ("The gist.", "Skill rust"))
        say(tmux, "/clear", "new conversation")
        say(tmux, "again", "Three.")
        assert "The gist." not in server.requests[-1].text
        say(tmux, "/exit", "ended 0")


def test_without_a_terminal_chat_names_the_alternative(cc, server):
    result = cc("chat")
    assert result.code == 2
    assert "cc ask --continue" in result.err


def test_the_watcher_names_only_what_may_be_read(project):
    watcher = Watcher(Project(project))
    write_files(project, {"a.o": "", ".env": "", "new.txt": "x"})
    assert watcher.take_changes() == ["new.txt"]
    (project / "src/greeting.txt").unlink()
    write_files(project, {"new.txt": "longer"})
    assert watcher.take_changes() == ["new.txt", "src/greeting.txt (deleted)"]
    assert watcher.take_changes() == []


def test_the_watcher_notices_an_edit_that_keeps_the_size_and_the_time(project):
    path = project / "src/greeting.txt"
    before = path.stat()
    watcher = Watcher(Project(project))

    def is_edited():
        path.write_bytes(b"x" * before.st_size)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return path.stat().st_ctime_ns != before.st_ctime_ns  # The file system's clock may be coarse.

    wait_until(is_edited)
    assert watcher.take_changes() == ["src/greeting.txt"]
