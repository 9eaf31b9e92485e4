"""The printed hook, run by a shell with the messages that the agents' manuals describe."""

import json
import os
import shutil
import subprocess

import pytest

from cc.store.stop_hooks import HookMemory, keep_memory, last_memory
from tests.support.doubles import write_files
from tests.support.paths import ROOT

EVENTS = {"claude": "Stop", "codex": "Stop", "gemini": "AfterAgent"}


@pytest.fixture
def install(cc, broken):
    def install(agent="claude", check="sh check.sh", **where):
        (group,) = json.loads(cc("init", agent, "--", check, **where).out)["hooks"][EVENTS[agent]]
        (hook,) = group["hooks"]
        assert hook["timeout"] == (600_000 if agent == "gemini" else 600)

        def stop(value=None, env=None, **fields):
            if value:
                write_files(broken, {"src/value.txt": f"{value}\n"})
            folder = broken / "src"
            message = {"session_id": "s", "cwd": str(folder), "hook_event_name": EVENTS[agent], **fields}
            run = subprocess.run(
                [shutil.which("sh"), "-c", hook["command"]],
                input=json.dumps(message).encode(),
                capture_output=True,
                cwd=folder,
                env=os.environ | (env or {}),
            )
            assert run.returncode == 0
            return json.loads(run.stdout)

        return stop

    return install


@pytest.mark.parametrize(("agent", "decision"), [("claude", "block"), ("codex", "block"), ("gemini", "deny")])
def test_findings_go_back_once_and_then_to_the_user(install, agent, decision):
    stop = install(agent)
    answer = stop("closer", stop_hook_active=False)
    assert (set(answer), answer["decision"]) == ({"decision", "reason"}, decision)
    assert "error: the value is closer" in answer["reason"]
    (told,) = stop("nearly", stop_hook_active=True).items()
    assert told[0] == "systemMessage"
    assert "not proven" in told[1]


def test_without_the_field_it_still_cannot_loop(install):
    stop = install()
    assert ["decision" in stop(value) for value in "aabcde"] == [True, False, True, True, True, False]
    assert stop("a") == {}


def test_a_proven_change_is_told_once(install):
    stop = install()
    assert stop("right") == {"systemMessage": "cc verify: proven: the check now passes"}
    assert stop() == {}


def test_it_is_harmless_where_it_cannot_judge(install, broken, tmp_path):
    stop = install()
    assert stop() == {}
    assert stop("closer", env={"PATH": str(tmp_path)}) == {}
    assert stop(env={"CC_COMMAND_TIMEOUT": "soon"}) == {}
    assert "decision" not in stop(env={"XDG_CACHE_HOME": str(broken / "check.sh")})
    assert list(install(check="pytset")()) == ["systemMessage"]


def test_a_check_keeps_its_quotes_and_its_folder(install, broken):
    stop = install(check="grep -x 'it is \"$so\"' value.txt", cwd=broken / "src")
    assert stop('it is "$so"')["systemMessage"].startswith("cc verify: proven")


def test_without_a_check_init_leads_to_one(cc):
    result = cc("init", "claude")
    assert list(json.loads(result.out)["hooks"]) == ["PreToolUse"]
    assert "cc init claude -- pytest" in result.err
    assert list(json.loads(cc("init", "claude", "--", "make", "-j2").out)["hooks"]) == ["PreToolUse", "Stop"]
    assert cc("init", "bash", "--", "make").code == 2


def test_the_first_format_of_its_memory_opens(home):
    keep_memory("here", HookMemory())
    (file,) = home.glob("**/stop-hooks/*.json")
    shutil.copy(ROOT / "tests/formats/stop-hook-1.json", file)
    assert last_memory("here") == HookMemory(("5f2b51ca2fdc5baa31ec02e002f69aec",), 2)
