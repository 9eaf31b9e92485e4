import json
import signal

from tests.support.program import PATIENCE, start, wait_until
from tests.support.server import call


def test_check_starts_the_server_and_later_commands_use_its_list(cc, scripted, server, write_settings, snapshot):
    write_settings(scripted.settings())
    checked = cc("mcp", "check")
    assert (checked.code, checked.err) == (0, "")
    assert checked.out == snapshot
    listed = json.loads(cc("mcp", "--json").out)
    assert (listed["version"], len(listed["servers"][0]["tools"])) == (1, 9)
    assert "mcp_demo_echo" in cc("ask", "hello", "--dry-run").out
    assert len(scripted.starts) == 1

    server.script(call("mcp_demo_echo", text="hi"), "Done.")
    assert cc("ask", "hello", "--yes").code == 0
    assert server.requests[-1].tool_results == ['echo {"text": "hi"}']


def test_check_fails_for_a_broken_server_and_an_unknown_name(cc, scripted, write_settings):
    write_settings(scripted.settings("crash"))
    failed, unknown = cc("mcp", "check"), cc("mcp", "check", "dem")
    assert (failed.code, unknown.code) == (1, 2)
    assert "no database was found" in failed.out
    assert "Did you mean 'demo'?" in unknown.err


def test_an_untrusted_project_starts_no_server_and_is_still_answered(cc, scripted, server, project):
    (project / ".cc.yaml").write_text(scripted.settings())
    server.script("The answer.")
    result = cc("ask", "hello", "--yes")
    assert (result.out, scripted.starts) == ("The answer.\n", [])
    assert "not trusted" in result.err


def test_ctrl_c_leaves_no_server_running(scripted, write_settings):
    write_settings(scripted.settings("hang"))
    with start("mcp", "check") as process:
        wait_until(lambda: scripted.starts)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=PATIENCE) == (b"", b"")
    assert (process.returncode, scripted.running) == (130, [])
