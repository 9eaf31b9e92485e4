import json
import os
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters

from cc.tasks.run.agents import answer_hook
from tests.support.doubles import write_files
from tests.support.program import BIN

LOG = (
    "building\n" * 500
    + "a.c:1:2: error: no such widget, token=ghp_"
    + "a1B2c3D4e5" * 3
    + "f6G7h8\n"
    + "cleaning\n" * 500
)
TOOLS = {"claude": ("PreToolUse", "Bash", "updatedInput"), "gemini": ("BeforeTool", "run_shell_command", "tool_input")}


def rewritten(cc, project, agent, command, **more):
    """Runs the hook that `cc init` names, on the message that the agent's docs give."""
    event, tool, field = TOOLS[agent]
    [entry] = json.loads(cc("init", agent).out)["hooks"][event]
    assert entry["matcher"] == tool
    arguments = {"command": command, "description": "Run the tests", **more}
    message = {"session_id": "s", "cwd": str(project), "hook_event_name": event, "tool_name": tool}
    call = json.dumps(message | {"tool_input": arguments})
    if not (
        answer := json.loads(subprocess.check_output(entry["hooks"][0]["command"], shell=True, input=call.encode()))
    ):
        return None
    changed = answer["hookSpecificOutput"][field]
    assert answer == {
        "hookSpecificOutput": {"hookEventName": event, field: arguments | {"command": changed["command"]}}
    }
    return changed["command"]


def is_rewritten(agent, command, explain=print, **more):
    call = {"tool_name": TOOLS[agent][1], "tool_input": {"command": command}, **more}
    return bool(answer_hook(agent, json.dumps(call).encode(), explain))


@pytest.mark.parametrize("agent", TOOLS)
def test_a_hook_rewrites_a_test_command_and_approves_nothing(cc, project, agent):
    line = "cd app && pytest -k 'a or b' 2>&1"
    assert rewritten(cc, project, agent, line) == "cd app && cc-ai run -- pytest -k 'a or b' 2>&1"


@pytest.mark.parametrize(
    "command",
    [
        *("make deploy", "pytest; rm -r x", "pytest $(id)", 'pytest "`id`"', "pytest > out", "pytest\nid", "ls"),
        *("npm test | tail", "tsc --watch", "cc-ai run -- make", "X=1 make", "sudo make", "npm run test:watch"),
        *("time pytest", "gradle build --continuous", "pytest --help", "ruff check --output-format=json"),
    ],
)
def test_anything_else_is_left_alone(project, command):
    assert not is_rewritten("claude", command)


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("claude", ".claude/settings.json", '{"permissions": {"deny": ["Bash(npm test:*)"]}}'),
        ("claude", ".claude/settings.local.json", '{"permissions": {"ask": ["Bash(* test)"]}}'),
        ("claude", ".claude/settings.json", '{"permissions": {"allow": ["Bash(cc-ai run:*)"]}}'),
        ("claude", ".claude/settings.json", '{"permissions": {"allow": ["Bash(npm test *)"]}}'),
        ("claude", ".claude/settings.json", '{"permissions": {"ask": ["Bash(cc-ai *)"]}}'),
        ("claude", ".claude/settings.json", '{"sandbox": {"excludedCommands": ["npm"]}}'),
        ("claude", ".claude/settings.json", "{broken"),
        ("gemini", ".gemini/settings.json", '{"tools": {"allowed": ["run_shell_command(npm test)"]}}'),
        ("gemini", ".gemini/policies/a.toml", '[[rule]]\ncommandRegex = "n.m"\ndecision = "allow"'),
        ("gemini", ".gemini/settings.json", '{"tools": {"exclude": ["run_shell_command(npm)"]}}'),
        ("gemini", ".gemini/policies/a.toml", '[[rule]]\ncommandPrefix = "npm"\ndecision = "deny"'),
    ],
)
def test_a_rewrite_neither_widens_nor_narrows_what_may_run_and_says_why(project, agent, file, text):
    assert is_rewritten(agent, "npm test")
    write_files(project, {file: text})
    reasons = []
    assert not is_rewritten(agent, "npm test", reasons.append)
    assert "left alone" in reasons[0]


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("claude", '{"permissions": {"deny": ["Bash(curl:*)", "Bash(npm publish *)", "Read(*)"]}}'),
        ("claude", '{"permissions": {"allow": ["Bash(npm test:*)", "Bash(cc-ai run -- npm test:*)"]}}'),
        ("claude", '\ufeff{"permissions":\r\n{"allow": ["Bash", "Bash(npm tes)"]}}'),
        ("claude", ""),
        ("gemini", '{\n// mine\n"url": "http://a", /* too */ "tools": {"exclude": ["run_shell_command(rm)"]}}'),
    ],
)
def test_a_rule_that_treats_both_alike_leaves_the_hook_on(project, agent, text):
    write_files(project, {f".{agent}/settings.json": text})
    assert is_rewritten(agent, "cd app && npm test 2>&1")


def test_an_agent_that_never_asks_still_keeps_what_it_denies(project):
    write_files(project, {".claude/settings.json": '{"permissions": {"allow": ["Bash(make)"], "deny": ["Bash(tox)"]}}'})
    assert is_rewritten("claude", "make", permission_mode="bypassPermissions")
    assert not is_rewritten("claude", "tox", permission_mode="bypassPermissions")


def test_the_hook_is_harmless_where_cc_is_missing(cc):
    line = json.loads(cc("init", "gemini").out)["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
    assert subprocess.check_output(line, shell=True, env={"PATH": "/nowhere"}, stderr=subprocess.STDOUT) == b"{}\n"


def test_a_background_command_and_a_damaged_message_are_left_alone(cc, project):
    assert rewritten(cc, project, "claude", "make", run_in_background=True) is None
    assert cc("run", "--hook", "claude", stdin="[").out == "{}\n"


def test_codex_gets_a_rule(cc, snapshot):
    assert cc("init", "codex").out == snapshot


def test_a_real_client_condenses_reads_searches_and_triages_within_the_project(cc, project, home):
    write_files(project, {".gitignore": "*.log\n", "ci/a.log": LOG, "ci/b.log": LOG, ".env": "A=1", "bad/x": ""})
    write_files(home, {"outside.log": LOG})
    (project / "bad/link.log").symlink_to(home / "outside.log")
    run = json.loads(cc("run", "--json", "--", "sh", "-c", "cat ci/a.log; exit 2").out)["log"]

    async def talk():
        server = StdioServerParameters(command=str(BIN / "cc"), args=["mcp", "serve"], env=dict(os.environ))
        async with Client(server) as client:

            async def use(name, **arguments):
                result = await client.call_tool(name, arguments)
                return "refused: " * result.is_error + result.content[0].text

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["condense_log", "read_log", "search_log", "triage"]
            for path in ("ci/a.log", run):
                assert "no such widget, token=[REDACTED" in await use("condense_log", path=path)
            assert (await use("read_log", path=run, start=500, end=501)).startswith("500\tbuilding\n501\ta.c")
            assert await use("search_log", path="ci/a.log", pattern="ghp_") == "No matches."
            assert (await use("search_log", path="ci/a.log", pattern="widget")).startswith("501: ")
            assert "2 logs" in await use("triage", paths=["ci"])
            for path in (str(home / "outside.log"), "bad/link.log", ".env", "../x", "missing.log"):
                assert (await use("condense_log", path=path)).startswith("refused: ")
            assert "outside the project" in await use("triage", paths=["bad"])

    anyio.run(talk)
