import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from cc.base.settings.schema import LanguageServer, Settings
from cc.core.errors import ToolError
from cc.text.secrets.redactor import Redactor
from cc.tools.builtin.diagnostics import diagnostics_tool
from cc.tools.lsp.check import ServerDiagnostic, diagnose
from cc.tools.lsp.servers import find_server
from cc.workspace.guard import Guard
from cc.workspace.project import Project
from cc.workspace.trial.trial import Trial
from tests.support.doubles import write_files
from tests.support.server import call


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def scripted(*packets, then="sys.stdin.read()", **settings):
    """A server for .x files that writes these packets whatever it is asked."""
    bodies = [json.dumps(packet) for packet in packets]
    output = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    program = f"import os, sys, time; print({output!r}, end='', flush=True); {then}"
    return Settings(language_servers=(LanguageServer(sys.executable, ("x",), ("-S", "-c", program)),), **settings)


def record(message, **more):
    return {"range": {"start": {"line": 0}}, "message": message, **more}


def fake_program(folder, name, monkeypatch):
    write_files(folder, {name: "#!/bin/sh\n"})
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


@pytest.mark.parametrize("server", [LanguageServer("pylsp", (".PY",)), LanguageServer("ruff", ("py",), ("server",))])
def test_pushed_and_pulled_diagnostics_from_real_python_servers(project, user, server):
    needs(server.command)
    write_files(project, {"odd name é.py": "\ufeffx = 1\r\nprint(y)\r\n", "clean.py": "x = 1\n", "notes.txt": ""})
    paths = ["odd name é.py", "clean.py", "notes.txt", "deleted.py"]
    (found,) = diagnose(Guard(Project(project), Redactor()), Settings(language_servers=(server,)), user, paths)
    assert found[:3] == ("odd name é.py", 2, "error")
    assert "undefined name" in found.message.lower()
    assert user.told == []


def test_clangd_sees_a_trials_edits_and_leaves_the_project_as_it_was(project, user):
    needs("clangd")
    files = {"a.h": "extern int count;\n", "a.c": '#include "a.h"\nint get(void) { return count; }\n'}
    write_files(project, files)
    with closing(Trial(Project(project))) as trial:
        trial.write("a.h", trial.read("a.h")._replace(data=b"extern int total;\n"))
        trial.write("new.c", trial.read("a.c")._replace(data=b"int broken(void) { return }\n"))
        found = diagnose(Guard(trial, Redactor()), Settings(), user, ["a.c", "a.h", "new.c"])
    assert {(item.path, item.line, item.severity) for item in found} == {("a.c", 2, "error"), ("new.c", 1, "error")}
    assert sorted(os.listdir(project)) == sorted(files)


def test_the_model_can_ask_for_diagnostics(cc, server, project):
    needs("ruff")
    write_files(project, {"a.py": "print(y)\n", ".gitignore": "b.py\n", "b.py": ""})
    server.script(call("diagnostics", path="a.py"), call("diagnostics", path="b.py"), "Done.")
    assert cc("ask", "check the types").code == 0
    found, refused = server.requests[-1].tool_results
    assert found.startswith("a.py:1: error: Undefined name")
    assert "off limits" in refused


def test_the_last_push_counts_and_hints_are_dropped(project, user):
    write_files(project, {"a.x": ""})

    def push(*records):
        parameters = {"uri": (project / "a.x").as_uri(), "diagnostics": records}
        return {"method": "textDocument/publishDiagnostics", "params": parameters}

    later = push(record("two\nlines", severity=2), record("hint", severity=4))
    settings = scripted({"id": 1, "result": {"capabilities": {}}}, push(), later)
    assert diagnose(Guard(Project(project), Redactor()), settings, user, ["a.x"]) == [
        ServerDiagnostic("a.x", 1, "warning", "two lines")
    ]


def test_a_cancelled_pull_is_made_again(project, user):
    write_files(project, {"a.x": ""})
    offer = {"id": 1, "result": {"capabilities": {"diagnosticProvider": {}}}}
    body = json.dumps({"id": 3, "result": {"items": [record("bad")]}})
    answer = f"Content-Length: {len(body)}\r\n\r\n{body}"
    wait = "next(None for data in iter(lambda: os.read(0, 65536), b'') if b'\"id\": 3' in data)"
    then = f"{wait}; print({answer!r}, end='', flush=True); sys.stdin.read()"
    settings = scripted(offer, {"id": 2, "error": {"code": -32802}}, then=then)
    assert diagnose(Guard(Project(project), Redactor()), settings, user, ["a.x"]) == [
        ServerDiagnostic("a.x", 1, "error", "bad")
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (scripted(then="sys.exit('Error: no licence\\n  at main')"), "ended early. It said: Error: no licence"),
        (scripted(then="print('hello\\r\\n\\r\\n', flush=True); sys.stdin.read()"), "does not speak"),
        (scripted({"id": 1, "result": None}), "an invalid language server response"),
        (scripted(then="time.sleep(600)", command_timeout=0.2), "no diagnostics within 0.2 s"),
        (Settings(language_servers=(LanguageServer("/nonexistent", ("x",)),)), "cannot start /nonexistent"),
    ],
)
def test_a_server_that_fails_is_never_taken_for_a_clean_file(project, user, settings, cause):
    write_files(project, {"a.x": ""})
    assert diagnose(Guard(Project(project), Redactor()), settings, user, ["a.x"]) == []
    assert cause in user.told[0]
    with pytest.raises(ToolError, match=cause):
        diagnostics_tool(Guard(Project(project), Redactor()), settings).function("a.x")


def test_a_server_gets_no_secrets_starts_outside_an_untrusted_project_and_is_ended(project, user, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "correct-horse-battery")
    write_files(project, {"a.x": ""})
    report = "f'{os.getpid()} {os.getcwd()} {os.environ}'"
    then = f"open({str(project / 'seen')!r}, 'w').write({report}); os.close(1); time.sleep(600)"
    diagnose(Guard(Project(project), Redactor()), scripted(then=then), user, ["a.x"])
    pid, folder, environment = Path("seen").read_text().split(" ", 2)
    assert folder == "/"
    assert "correct-horse" not in environment
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


@pytest.mark.parametrize(("folder", "name", "extension"), [("..", "rust-analyzer", ".rs"), ("bin", "ruff", ".py")])
def test_what_could_run_the_repositorys_code_waits_for_trust(project, monkeypatch, folder, name, extension):
    fake_program((project / folder).resolve(), name, monkeypatch)
    with pytest.raises(ToolError, match="cc config trust"):
        find_server(extension, project, Settings())
    assert find_server(extension, project, Settings(trusted=True)).command.endswith(name)


def test_typescript_7_is_its_own_language_server_in_a_trusted_project(project):
    write_files(project, {"node_modules/.bin/tsc": "", "node_modules/typescript/package.json": '{"version": "7.1.2"}'})
    (project / "node_modules/.bin/tsc").chmod(0o755)
    assert find_server(".ts", project, Settings(trusted=True)).args == ("--lsp", "--stdio")
    with pytest.raises(ToolError):
        find_server(".ts", project, Settings())


def test_a_message_does_not_quote_a_secret_of_its_file(project, user):
    write_files(project, {"a.x": 'password = "ambertigercloud"\n'})
    parameters = {"uri": (project / "a.x").as_uri(), "diagnostics": [record("ambertigercloud is no number")]}
    push = {"method": "textDocument/publishDiagnostics", "params": parameters}
    settings = scripted({"id": 1, "result": {"capabilities": {}}}, push)
    (found,) = diagnose(Guard(Project(project), Redactor()), settings, user, ["a.x"])
    assert found.message == "[REDACTED:password#1] is no number"
