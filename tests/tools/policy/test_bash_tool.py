import json
import shutil

import pytest

from cc.base.settings.schema import Settings
from cc.core.messages import ToolCall
from cc.core.sandbox import Finished
from cc.sandbox.choose import diagnose
from cc.text.secrets.redactor import Redactor
from cc.tools.builtin.bash import bash_tool
from cc.tools.gate import Gate
from cc.workspace.project import Project
from tests.support.doubles import RecordingUser, make_repository
from tests.support.program import Terminal
from tests.support.server import call


class RecordingSandbox:
    """Runs nothing."""

    name = "recording"

    def __init__(self, *, isolated=True, result=None):
        self.isolated = isolated
        self.result = result or Finished(0, "done\n")
        self.jobs = []

    def run(self, job):
        self.jobs.append(job)
        return self.result


def execute(project, user, sandbox, arguments, **settings):
    settings, redactor = Settings(**settings), Redactor()
    gate = Gate(
        [bash_tool(Project(project), settings, user, redactor, lambda: sandbox, 2000)], settings, user, redactor, 8000
    )
    return gate.execute(ToolCall("1", "bash", json.dumps(arguments))).text.strip()


@pytest.fixture
def real_sandbox():
    works, why = diagnose(Settings())
    if not works:
        pytest.skip(why)


def test_yes_does_not_run_a_forbidden_or_hidden_command(project):
    user, sandbox = RecordingUser(assume_yes=True), RecordingSandbox()
    assert "sudo is never run" in execute(project, user, sandbox, {"command": "sudo ls"})
    assert "did not approve" in execute(project, user, sandbox, {"command": "$x ls"})
    assert not sandbox.jobs


def test_each_prompt_says_so_where_there_is_no_sandbox(project, user):
    for command in ("make", "pytest"):
        execute(project, user, RecordingSandbox(isolated=False), {"command": command})
    assert [question.count("there is no sandbox") for question in user.asked] == [1, 1]


@pytest.mark.parametrize(("asked", "given"), [(5, 5), (9999, 30), (-1, 30)])
def test_the_time_limit_cannot_exceed_the_settings(project, user, asked, given):
    sandbox = RecordingSandbox()
    execute(project, user, sandbox, {"command": "ls", "timeout": asked}, command_timeout=60, timeout=30)
    assert sandbox.jobs[0].timeout == given


def test_the_result_says_how_the_command_ended(project, user):
    failed, stopped = Finished(2, "oops\n"), Finished(137, "", "the time limit of 5 s was reached")
    assert execute(project, user, RecordingSandbox(result=failed), {"command": "ls"}) == "oops\n[exit status 2]"
    assert (
        execute(project, user, RecordingSandbox(result=stopped), {"command": "ls"}) == f"[stopped: {stopped.stopped}]"
    )


def test_ask_runs_a_read_only_pipeline_unasked_and_refuses_the_rest(cc, server, project, real_sandbox):
    make_repository(project, {"notes.txt": "one\ntwo\n"})
    server.script(call("bash", command="git ls-files | wc -l"), call("bash", command="touch x"), "Done.")
    result = cc("ask", "how many files?")
    ran, refused = server.requests[-1].tool_results
    assert (result.code, ran.split()) == (0, ["1", "[exit", "status", "0]"])
    assert "did not approve" in refused
    assert "--yes would allow it" in result.err


def test_the_exact_command_is_approved_at_the_terminal_and_never_by_piped_text(server, project, real_sandbox):
    server.script(call("bash", command="expr 6 '*' 7 #\x1b[2K"), "Done.")
    with Terminal("yes | head -n 3 | cc ask why | cat") as terminal:
        terminal.expect("expr 6 '*' 7 #\\x1b[2K")
        terminal.expect("[y/N]")
        assert len(server.requests) == 1
        terminal.type("y\n")
        assert terminal.wait() == 0
    assert server.requests[-1].tool_results[0].startswith("42")


def test_ask_still_answers_with_no_sandbox_at_all(cc, server, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("dirname", "readlink"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    server.script(call("bash", command="ls"), call("bash", command="pwd"), "The answer.")
    result = cc("ask", "hello", env={"PATH": str(tmp_path / "bin"), "CC_SANDBOX": "bubblewrap"})
    assert (result.code, result.out) == (0, "The answer.\n")
    assert result.err.count("Install bubblewrap") == 1
    assert all("no sandbox" in text for text in server.requests[-1].tool_results)


def test_unused_tools_load_nothing(cc, server):
    server.script("Hello.")
    loaded = cc("ask", "why", stdin="hi", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert {"bash", "diagnostics"} <= set(server.requests[0].tool_names)
    assert "cc.tools.builtin.bash" in loaded
    for module in ("tree_sitter", "cc.tools.policy", "cc.tools.mcp", "cc.tools.lsp.", "cc.tools.plugins", "cc.sandbox"):
        assert module not in loaded


def test_search_knowledge_is_offered_once_there_is_an_index(cc, server, project):
    make_repository(project, {"README.md": "# Notes\nUse tabs.\n"})
    server.script("One.", "Two.")
    cc("ask", "hello")
    assert cc("index", env={"CC_EMBEDDING_MODEL": "none"}).code == 0
    cc("ask", "hello")
    assert ["search_knowledge" in request.tool_names for request in server.requests] == [False, True]


def test_read_only_offers_no_shell(cc, server):
    server.script("Hello.")
    cc("ask", "hello", "--read-only")
    assert "read_file" in server.requests[0].tool_names
    assert "bash" not in server.requests[0].tool_names
