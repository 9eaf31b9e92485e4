"""Turns the servers' tools into ours, under names and schemas that every provider takes."""

import hashlib
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from cc.base.prompts import render_prompt
from cc.core.errors import Error
from cc.core.tool import Tool
from cc.core.user import User
from cc.core.wording import CUT_MARK, clip, fenced
from cc.text.secrets.redactor import Redactor
from cc.tools.mcp.listing import RemoteTool
from cc.tools.mcp.server import Server

MAX_NAME_CHARS = 64
MAX_DESCRIPTION_CHARS = 1024
MAX_NOTE_CHARS = 2000
_COMBINATORS = ("allOf", "anyOf", "oneOf")


def mcp_tools(servers: Sequence[Server], user: User, redactor: Redactor, *, may_start: bool) -> list[Tool]:
    """A server is started only if its list is not cached. One that fails is a warning."""
    tools = []
    for server in servers:
        try:
            listed = server.cached_tools()
            if listed is None and may_start:
                user.note(f"asking the MCP server '{server.name}' for its tools")
                listed = server.fetch_tools()
        except Error as error:
            user.warn(str(error))
            continue
        if listed is None:
            user.note(f"the tools of the MCP server '{server.name}' are not known yet. To list them: cc mcp check")
        tools += [_offered(server, tool, redactor) for tool in listed or ()]
    return tools


def server_note(server: Server, redactor: Redactor) -> str:
    text = clip(redactor.redact(server.instructions.strip()), MAX_NOTE_CHARS)
    return render_prompt("mcp_server", name=server.name, text=fenced(text))


def tool_name(server: str, tool: str) -> str:
    """`mcp_SERVER_TOOL`. If that has to be changed to suit providers, a hash keeps it apart from its like."""
    wanted = f"mcp_{server}_{tool}"
    name = re.sub(r"[^A-Za-z0-9_-]", "_", wanted)
    if name == wanted and len(name) <= MAX_NAME_CHARS:
        return name
    digest = hashlib.sha256(wanted.encode(errors="replace")).hexdigest()[:6]
    return f"{name[: MAX_NAME_CHARS - len(digest) - 1]}_{digest}"


def _offered(server: Server, tool: RemoteTool, redactor: Redactor) -> Tool:
    description = clip(redactor.redact(tool.description.strip()), MAX_DESCRIPTION_CHARS - len(CUT_MARK))
    schema = {"type": "object", "properties": {}, **_flattened(_redacted(tool.schema, redactor))}
    return Tool(tool_name(server.name, tool.name), description, schema, partial(server.call, tool.name))


def _flattened(schema: dict[str, Any]) -> dict[str, Any]:
    """Anthropic and OpenAI refuse a combinator at the top. The server still checks the arguments against its own."""
    flat = {key: value for key, value in schema.items() if key not in _COMBINATORS}
    for key in _COMBINATORS:
        for branch in (_flattened(one) for one in schema.get(key) or () if isinstance(one, dict)):
            own = flat.setdefault("properties", {})
            for name, inner in branch.get("properties", {}).items():
                own[name] = inner if own.get(name, inner) == inner else {"anyOf": [own[name], inner]}
            if key == "allOf" and "required" in branch:
                flat["required"] = list(dict.fromkeys((*flat.get("required", ()), *branch["required"])))
    return flat


def _redacted(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item, redactor) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item, redactor) for item in value]
    return redactor.redact(value) if isinstance(value, str) else value
