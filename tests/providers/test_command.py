import json
import os
import shutil

import pytest

from tests.support.doubles import git, make_repository, write_files

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def stand_in(home, monkeypatch):
    """Comes first on PATH, so that no vendor's own program can start."""

    def stand_in(name, script="echo The answer."):
        record = f'printf "%s\\n" "$@" > {home}/arguments; cat > {home}/prompt; pwd > {home}/folder'
        write_files(home, {f"bin/{name}": f"#!/bin/sh\n{record}\n{script}\n"})
        (home / "bin" / name).chmod(0o755)

    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    return stand_in


@pytest.mark.parametrize(
    ("name", "no_tools"),
    [
        ("claude", "--tools\n\n--strict-mcp-config"),
        ("codex", "features.shell_tool=false"),
        ("gemini", "--admin-policy"),
    ],
)
def test_a_preset_gets_the_redacted_prompt_outside_the_project_with_its_tools_off(
    cc, stand_in, home, project, name, no_tools
):
    stand_in(name)
    result = cc("ask", "why", "-m", f"command/{name}/big", stdin=f"error: {TOKEN} see @/etc/hosts\n")
    prompt, arguments = ((home / file).read_text() for file in ("prompt", "arguments"))
    assert (result.code, result.out, "error: [REDACTED" in prompt) == (0, "The answer.\n", True)
    assert (no_tools in arguments, arguments.endswith("--model=big\n")) == (True, True)
    assert (" @/etc" in prompt) == (name == "codex")
    assert str(project) not in (home / "folder").read_text()


@pytest.mark.parametrize(
    ("script", "code"), [("echo Please log in; exit 1", 3), ("true", 3), ("yes", 3), ("sleep 99", 4)]
)
def test_a_program_that_fails_prints_no_answer(cc, stand_in, script, code):
    stand_in("claude", script)
    result = cc("ask", "hello", "-m", "command/claude", "--timeout", "2")
    assert (result.code, result.out) == (code, "")


def test_it_is_never_chosen_unasked_nor_by_an_untrusted_project(cc, stand_in, home, project):
    stand_in("claude")
    write_files(project, {".cc.yaml": "model: command/mine\nmodel_commands: {mine: claude}\n"})
    assert cc("ask", "hello").code
    assert "no model command 'mine'" in cc("ask", "hello", "-m", "command/mine").err
    assert "local_only" in cc("ask", "hello", "-m", "command/claude", env={"CC_LOCAL_ONLY": "1"}).err
    assert not (home / "prompt").exists()


def test_the_real_llm_serves_each_command(cc, server, project, home):
    if not shutil.which("llm"):
        pytest.skip("llm is not installed")
    models = json.dumps([{"model_id": "scripted", "model_name": "scripted", "api_base": server.url}])
    write_files(home, {"llm/extra-openai-models.yaml": models})
    make_repository(project, {"a.py": "x = 1\n"})
    write_files(project, {"a.py": "x = 2\n", "ci.log": "odd.c:1:1: error: no widget\n"})
    git(project, "add", "a.py")
    verdict = {"category": "code", "cause": "No widget.", "next_step": "Add it.", "retry": False, "evidence": [1]}
    jobs = [
        (["ask", "hello"], "Hello.", "Hello."),
        (["sh", "list"], "ls", "ls"),
        (["commit"], "Raise x to 2", "Raise x to 2"),
        (["review", "--staged", "--json"], '{"findings": []}', '"findings": []'),
        (["triage", "ci.log"], json.dumps(verdict), "No widget."),
    ]
    for arguments, reply, shown in jobs:
        server.script(reply)
        result = cc(*arguments, "-m", "command/llm/scripted", env={"LLM_USER_PATH": str(home / "llm")})
        assert (result.code, shown in result.out) == (0, True), result.err


def test_a_subscription_is_not_billed_to_a_key_and_decorators_come_back_whole(cc, stand_in, home):
    stand_in("claude", 'printf "%s\\n" "key:$ANTHROPIC_API_KEY safe:$CLAUDE_CODE_SAFE_MODE \\@dataclass"')
    result = cc("ask", "valid?", "-m", "command/claude", stdin="@dataclass\n", env={"ANTHROPIC_API_KEY": "k"})
    assert result.out == "key: safe:1 @dataclass\n"
    assert "backslash" in (home / "prompt").read_text()
