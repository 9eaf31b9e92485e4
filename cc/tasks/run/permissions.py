"""Whether a coding agent's own rules would treat a command otherwise once `cc run` stands before it."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.text_files import read_text

SHELL_TOOLS = {"claude": "Bash", "gemini": "run_shell_command"}
_SYSTEM_FOLDERS = {
    "claude": ("/etc/claude-code", "/Library/Application Support/ClaudeCode"),
    "gemini": ("/etc/gemini-cli", "/Library/Application Support/GeminiCli"),
}
_FOLDER_VARIABLES = {"claude": "CLAUDE_PROJECT_DIR", "gemini": "GEMINI_PROJECT_DIR"}
# For each list of rules in the settings, whether it allows. Claude Code runs its excluded commands with no sandbox.
_LISTS = {
    **dict.fromkeys(("allow", "allowed", "allowedTools", "core", "coreTools"), True),
    **dict.fromkeys(("deny", "ask", "exclude", "excludeTools", "confirmationRequired", "excludedCommands"), False),
}
_STRING_OR_COMMENT = r'("(?:\\.|[^"\\])*")|//[^\n]*|(?s:/\*.*?\*/)'


class AgentRule(NamedTuple):
    allows: bool
    pattern: str | None  # for the whole command; None for a regular expression in the agent's own dialect
    source: str

    def covers(self, spellings: Sequence[str]) -> bool:
        return self.pattern is None or any(re.fullmatch(self.pattern, line) for line in spellings)


def rule_in_the_way(agent: str, folder: Path, plain: Sequence[str], wrapped: Sequence[str], *, asks: bool) -> str:
    """Empty if there is none. Each command is given in several spellings. `asks` is false if the agent never does."""
    rules = list(_rules(agent, folder.absolute()))
    for rule in rules:
        if (not rule.allows or rule.pattern is None) and rule.covers((*plain, *wrapped)):
            return rule.source
    before, after = ([rule for rule in rules if rule.allows and rule.covers(own[:1])] for own in (plain, wrapped))
    return (before or after)[0].source if asks and bool(before) != bool(after) else ""


def _rules(agent: str, folder: Path) -> Iterator[AgentRule]:
    homes = [Path.home(), folder, *folder.parents, *_named_by(_FOLDER_VARIABLES[agent]), *_main_checkout(folder)]
    places = [*(home / f".{agent}" for home in homes), *map(Path, _SYSTEM_FOLDERS[agent])]
    if agent == "claude":
        places += _named_by("CLAUDE_CONFIG_DIR")
    for place in dict.fromkeys(places):
        for path in (*place.glob("*settings*.json"), *place.glob("*settings.d/*.json"), *place.glob("system-*.json")):
            text = re.sub(_STRING_OR_COMMENT, r"\1", read_text(path))
            yield from _in_settings(agent, json.loads(text.strip() or "{}"), path)
        for path in place.glob("policies/*.toml"):
            for rule in tomllib.loads(read_text(path)).get("rule", ()):
                yield from _in_policy(rule, path)


def _named_by(variable: str) -> list[Path]:
    return [Path(os.environ[variable])] if os.environ.get(variable) else []


def _main_checkout(folder: Path) -> list[Path]:
    """An approval that is given in a worktree is saved there."""
    links = [parent / ".git" for parent in (folder, *folder.parents) if (parent / ".git").is_file()]
    found = (re.match(r"gitdir: (.*)/\.git/worktrees/", read_text(link)) for link in links)
    return [link.parent / one[1] for link, one in zip(links, found, strict=True) if one]


def _in_settings(agent: str, settings: dict[str, Any], path: Path) -> Iterator[AgentRule]:
    lists = settings | settings.get("permissions", {}) | settings.get("tools", {}) | settings.get("sandbox", {})
    for key, allows in _LISTS.items():
        for entry in lists.get(key, ()):
            if key == "excludedCommands":
                yield AgentRule(allows, _pattern(entry, is_prefix=True), f"{entry} in {path}")
            elif found := re.fullmatch(rf"(?:{SHELL_TOOLS[agent]}|ShellTool)(?:\((.*)\))?", entry.strip(), re.DOTALL):
                yield AgentRule(allows, _pattern(found[1] or "*", is_prefix=agent == "gemini"), f"{entry} in {path}")


def _in_policy(rule: dict[str, Any], path: Path) -> Iterator[AgentRule]:
    """Of Gemini CLI. A rule for every command treats both alike."""
    tools, prefixes = (_listed(rule.get(key, [])) for key in ("toolName", "commandPrefix"))
    allows, source = rule.get("decision") == "allow", f"a rule in {path}"
    if rule.get("mcpName") or (tools and not {SHELL_TOOLS["gemini"], "*"}.intersection(tools)):
        return
    if "commandRegex" in rule or "argsPattern" in rule:
        yield AgentRule(allows, None, source)
    for prefix in prefixes:
        yield AgentRule(allows, _pattern(prefix, is_prefix=True), source)


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _pattern(rule: str, *, is_prefix: bool) -> str:
    """`npm test:*` and `npm test *` both cover `npm test`, with or without more words."""
    start = re.sub(r"[: ]\*$", "", rule.strip())
    more = "(?: .*)?" if is_prefix or start != rule.strip() else ""
    return ".*".join(map(re.escape, start.split("*"))) + more
