"""The hooks of other coding agents. One sends their builds and tests through `cc run`, and never approves one."""

import json
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.prompts import render_prompt
from cc.core.errors import Error
from cc.tasks.run.permissions import SHELL_TOOLS, rule_in_the_way
from cc.tasks.run.programs import asks_for_output, builds_or_tests

# The event before a tool is used, and the field of the answer that changes its arguments.
_REWRITES = {"claude": ("PreToolUse", "updatedInput"), "gemini": ("BeforeTool", "tool_input")}
# One simple command, in which the shell expands nothing but file names.
_SIMPLE = re.compile(r"""((?:cd [\w./-]+ && )?)([\w./](?:[\w ./:=,@+*-]|'[^'\n]*'|"[^"\n$`\\!]*")*?)( 2>&1)?""")
_NEVER_WRAPPED = ("sudo", "env", "time", "nice")  # An agent or a shell treats these in its own way.
_STOP_SECONDS = 600
_SECONDS_TO_ANSWER = 30  # `cc verify` gives up this much sooner, to clean up and say so.


class StopHook(NamedTuple):
    event: str
    refusal: str  # the decision that sends the agent back to work
    units_per_second: int  # of its time limit
    file: str


STOP_HOOKS = {
    "claude": StopHook("Stop", "block", 1, ".claude/settings.json"),
    "codex": StopHook("Stop", "block", 1, ".codex/hooks.json"),
    "gemini": StopHook("AfterAgent", "deny", 1000, ".gemini/settings.json"),
}


def setup_for(agent: str, check: str) -> str:
    """A Codex hook can change a command only by also approving it, so for `cc run` Codex gets a rule."""
    hooks: dict[str, Any] = {}
    if agent in _REWRITES:
        # The settings may be shared with someone who has no cc.
        command = f"command -v cc-ai >/dev/null && cc-ai run --hook {agent} || echo '{{}}'"
        hooks[_REWRITES[agent][0]] = [
            {"matcher": SHELL_TOOLS[agent], "hooks": [{"type": "command", "command": command}]}
        ]
    if check:
        stop = STOP_HOOKS[agent]
        verify = f"cc-ai verify --hook {agent} --timeout {_STOP_SECONDS - _SECONDS_TO_ANSWER} -- {shlex.quote(check)}"
        # Where cc is missing or its settings are wrong, the exit code must not keep the agent from stopping.
        command, limit = f"{verify} || echo '{{}}'", _STOP_SECONDS * stop.units_per_second
        hooks[stop.event] = [{"hooks": [{"type": "command", "command": command, "timeout": limit}]}]
    return json.dumps({"hooks": hooks}, indent=2) if hooks else render_prompt("agent_rule")


def answer_hook(agent: str, message: bytes, explain: Callable[[str], None]) -> dict[str, Any]:
    """An empty answer leaves the call as it is. An error would block it."""
    try:
        call = json.loads(message)
        arguments = call["tool_input"]
        match = _SIMPLE.fullmatch(arguments["command"].strip())
        is_background = any(map(arguments.get, ("run_in_background", "is_background")))
        if call["tool_name"] != SHELL_TOOLS[agent] or not match or is_background:
            return {}
        words = shlex.split(match[2])
        if "=" in words[0] or words[0] in _NEVER_WRAPPED or not builds_or_tests(words) or asks_for_output(words):
            return {}
        # An agent may match a rule against the whole line too, and may know a program by its name alone.
        plain = [match[2], match[0], " ".join((os.path.basename(words[0]), *words[1:]))]
        wrapped = [f"cc-ai run -- {match[2]}", f"{match[1]}cc-ai run -- {match[2]}{match[3] or ''}"]
        asks = call.get("permission_mode") != "bypassPermissions"
        if rule := rule_in_the_way(agent, Path(call.get("cwd") or "."), plain, wrapped, asks=asks):
            explain(f"the command is left alone because of {rule}")
            return {}
    except (ValueError, KeyError, TypeError, AttributeError, OSError, Error) as error:
        explain(f"the command is left alone, since the call or the agent's settings cannot be read: {error}")
        return {}
    event, field = _REWRITES[agent]
    return {"hookSpecificOutput": {"hookEventName": event, field: {**arguments, "command": wrapped[1]}}}
