"""The hooks of other coding agents. One sends their builds and tests through `cc run`, and never approves one."""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.prompts import render_prompt
from cc.base.text_files import read_text
from cc.core.errors import Error
from cc.tasks.run.programs import builds_or_tests

_SHELL_TOOLS = {"claude": ("PreToolUse", "Bash"), "gemini": ("BeforeTool", "run_shell_command")}
# One simple command, in which the shell expands nothing but file names.
_SIMPLE = re.compile(r"""((?:cd [\w./-]+ && )?)([\w./](?:[\w ./:=,@+*-]|'[^'\n]*'|"[^"\n$`\\!]*")*?)( 2>&1)?""")
_SYSTEM_FOLDERS = {
    "claude": ("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    "gemini": ("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
}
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
    if agent in _SHELL_TOOLS:
        event, tool = _SHELL_TOOLS[agent]
        hooks[event] = [{"matcher": tool, "hooks": [{"type": "command", "command": f"cc-ai run --hook {agent}"}]}]
    if check:
        stop = STOP_HOOKS[agent]
        verify = f"cc-ai verify --hook {agent} --timeout {_STOP_SECONDS - _SECONDS_TO_ANSWER} -- {shlex.quote(check)}"
        # Where cc is missing or its settings are wrong, the exit code must not keep the agent from stopping.
        command, limit = f"{verify} || echo '{{}}'", _STOP_SECONDS * stop.units_per_second
        hooks[stop.event] = [{"hooks": [{"type": "command", "command": command, "timeout": limit}]}]
    return json.dumps({"hooks": hooks}, indent=2) if hooks else render_prompt("agent_rule")


def answer_hook(agent: str, message: bytes) -> dict[str, Any]:
    """An empty answer leaves the call as it is. An error would block it."""
    event, tool = _SHELL_TOOLS[agent]
    try:
        call = json.loads(message)
        arguments = call["tool_input"]
        match = _SIMPLE.fullmatch(arguments["command"].strip())
        if call["tool_name"] != tool or not match or any(map(arguments.get, ("run_in_background", "is_background"))):
            return {}
        words = shlex.split(match[2])
        if (
            "=" in words[0]
            or words[0] in ("sudo", "env")
            or not builds_or_tests(words)
            or _is_restricted(agent, words, Path(call.get("cwd") or "."))
        ):
            return {}
    except (ValueError, KeyError, TypeError, AttributeError, OSError, Error):
        return {}
    changed = {**arguments, "command": f"{match[1]}cc-ai run -- {match[2]}{match[3] or ''}"}
    if agent == "claude":
        return {"hookSpecificOutput": {"hookEventName": event, "updatedInput": changed}}
    return {"hookSpecificOutput": {"hookEventName": event, "tool_input": changed}}


def _is_restricted(agent: str, words: list[str], folder: Path) -> bool:
    """A rule against the program would not match it behind `cc run`. An allowed `cc run` would let anything pass."""
    program = os.path.basename(words[0])
    for restricts, rule in _rules(agent, folder.absolute()):
        if restricts and (program in rule or re.search(r"\(\S*\*|Regex|Pattern", rule)):
            return True
        if not restricts and re.search(r"\bcc-ai(?: run(?: --)?)?[ :]*(?:\*|['\")]|$)", rule):
            return True
    return False


def _rules(agent: str, folder: Path) -> Iterator[tuple[bool, str]]:
    """The agent's rules on shell commands, as text, each with whether it denies or asks."""
    homes = [Path.home(), folder, *folder.parents, *map(Path, filter(None, [os.environ.get("CLAUDE_PROJECT_DIR")]))]
    places = [*(home / f".{agent}" for home in homes), *map(Path, _SYSTEM_FOLDERS[agent])]
    places += map(Path, filter(None, [os.environ.get("CLAUDE_CONFIG_DIR")]))
    for place in dict.fromkeys(places):
        for path in place.glob("*settings*.json"):
            settings = json.loads(read_text(path))
            lists = {**settings, **settings.get("permissions", {}), **settings.get("tools", {})}
            for key in ("deny", "ask", "exclude", "excludeTools", "allow", "allowed"):
                shell_rules = (rule for rule in lists.get(key, ()) if rule.startswith(_SHELL_TOOLS[agent][1]))
                yield from ((not key.startswith("allow"), rule) for rule in shell_rules)
        for path in place.glob("policies/*.toml"):
            rules = tomllib.loads(read_text(path)).get("rule", ())
            yield from ((rule.get("decision") != "allow", str(rule)) for rule in rules)
