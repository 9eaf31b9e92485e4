"""A first word that is a command is that command, and a mistake in it never reaches a model."""

import shlex

import pytest

from cc.cli.routing import TASK_ADVICE
from cc.tasks.run.arguments import split_run_arguments
from tests.support.doubles import make_repository


@pytest.mark.parametrize("line", ["pytets", "pytset -x", "the linter", "-q pytets --json", "tests -- pytest"])
def test_a_program_that_run_cannot_find_is_named(cc, server, line):
    result = cc("run", *line.split())
    program = line.removeprefix("-q ").split()[0]
    assert result.code == 127
    assert f"{program}: command not found" in result.err
    assert server.requests == []


def test_english_words_are_arguments_like_any_other(cc):
    assert cc("run", "echo", "this", "and", "then", "that").out == "this and then that\n"


@pytest.mark.parametrize("options", [["--bad-option"], ["--chars", "few"], ["-q", "-x"]])
def test_a_wrong_option_of_run_starts_nothing(cc, server, project, options):
    result = cc("run", *options, "touch", "started")
    assert result.code == 2
    assert "cc run --help" in result.err
    assert TASK_ADVICE not in result.err
    assert not (project / "started").exists()
    assert server.requests == []


@pytest.mark.parametrize(
    ("line", "options", "command"),
    [
        ("make -j4", "", "make -j4"),
        ("--chars 900 -q -- x --json", "--chars 900 -q", "x --json"),
        ("--chars=900 cargo test -- --nocapture", "--chars=900", "cargo test -- --nocapture"),
        ("-- --odd-name", "", "--odd-name"),
        ("--chars", "--chars", ""),
    ],
)
def test_the_command_of_run_begins_after_its_options(line, options, command):
    assert split_run_arguments(line.split()) == (options.split(), command.split())


@pytest.mark.parametrize(
    ("line", "meant"),
    [("comit", "commit"), ("bisec -- true", "bisect"), ("rnu make", "run"), ("Fix the parser", "fix")],
)
def test_a_word_close_to_a_command_gets_a_suggestion_and_no_request(cc, server, line, meant):
    result = cc(*line.split())
    assert result.code == 2
    assert f"Did you mean 'cc {meant}'?" in result.err
    assert "'cc do'" in result.err
    assert server.requests == []


@pytest.mark.parametrize(
    "line",
    [
        "bisect the list",
        "verify the list",
        "bisect it -- true",
        "undo the rename",
        "history of it",
        "review the code",
        "triage the bugs",
    ],
)
def test_a_usage_error_says_how_to_give_such_a_task(cc, server, project, line):
    make_repository(project, {"a": ""})
    result = cc(*line.split())
    assert result.code == 2
    assert TASK_ADVICE in result.err
    assert server.requests == []


@pytest.mark.parametrize(
    "line", ["bisect --bad", "history show", "review missing.py", "do it --bad", "add it --bad", "run sh -c 'exit 2'"]
)
def test_other_failures_do_not_speak_of_tasks(cc, server, line):
    result = cc(*shlex.split(line))
    assert result.code == 2
    assert TASK_ADVICE not in result.err


@pytest.mark.parametrize(
    ("line", "task"),
    [
        ("'run the linter'", "run the linter"),
        ("do bisect the list", "bisect the list"),
        ("'rerun the tests'", "rerun the tests"),
        ("add a flag", "add a flag"),
    ],
)
def test_a_task_reaches_a_model_that_can_edit(cc, server, line, task):
    server.script("No.")
    cc(*shlex.split(line))
    assert task in server.requests[0].text
    assert "edit_file" in server.requests[0].tool_names


def test_why_only_asks(cc, server):
    server.script("Because.")
    assert cc("Why", "is", "it", "slow").out == "Because.\n"
    assert "edit_file" not in server.requests[0].tool_names


def test_why_explains_a_check(cc, server):
    server.script("Because.")
    assert cc("why", "is", "it", "red", "--", "echo $((6 * 7)) apples; false").out == "Because.\n"
    assert "42 apples" in server.requests[0].text
    assert "edit_file" not in server.requests[0].tool_names


def test_why_takes_no_option_of_do(cc, server):
    result = cc("why", "is", "it", "slow", "--plan")
    assert result.code == 2
    assert "No such option" in result.err
    assert server.requests == []
