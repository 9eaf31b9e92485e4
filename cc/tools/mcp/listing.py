"""A server's list of tools, kept in the cache so that the server need not start until one is called."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile
from cc.base.settings.schema import McpServer

FORMAT_VERSION = 1
# A server that hung is left alone for this long, or every run would wait for it.
REST_SECONDS = 600


class RemoteTool(NamedTuple):
    name: str  # the server's own
    description: str
    schema: dict[str, Any]


class ToolListing(NamedTuple):
    tools: list[RemoteTool]
    hung_at: float | None = None  # when the server failed to answer, if it never has
    instructions: str = ""


def listing_path(server: McpServer, root: Path | None) -> Path:
    """It changes with the server's settings. `root` is given where they may be one project's own."""
    identity = json.dumps([server, str(root)], default=dict, sort_keys=True)
    return cache_dir() / "mcp" / f"{hashlib.sha256(identity.encode()).hexdigest()}.json"


def load_listing(path: Path) -> ToolListing | None:
    """None if it is missing, damaged, in another format, or a failure that is past."""
    return JsonFile(path, FORMAT_VERSION).try_read(_current_listing)


def save_listing(path: Path, listing: ToolListing) -> None:
    with suppress(OSError):  # Without a cache, the server is asked each time.
        JsonFile(path, FORMAT_VERSION).write(listing._asdict() | {"tools": [tool._asdict() for tool in listing.tools]})


def _current_listing(stored: dict[str, Any]) -> ToolListing | None:
    hung_at = stored["hung_at"]
    if hung_at is not None and time.time() >= hung_at + REST_SECONDS:
        return None
    tools = [RemoteTool(tool["name"], tool["description"], dict(tool["schema"])) for tool in stored["tools"]]
    return ToolListing(tools, hung_at, str(stored.get("instructions", "")))
