"""One configured server. It starts when it is needed, and again after it has died or hung."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cc.base.folders import cache_dir
from cc.base.settings.schema import McpServer, Settings
from cc.core.errors import Error, ToolError
from cc.providers.addresses import check_address, require_this_machine
from cc.text.secrets.finder import environment_secrets
from cc.text.secrets.redactor import Redactor
from cc.tools.mcp.connection_errors import ServerFailed, ServerHung
from cc.tools.mcp.listing import RemoteTool, ToolListing, listing_path, load_listing, save_listing

if TYPE_CHECKING:
    from cc.tools.mcp.connection import McpConnection

# A server that only speaks the older SSE transport answers a POST with one of these.
_TRY_SSE = (400, 404, 405)


def configured_servers(settings: Settings, root: Path, redactor: Redactor) -> list["Server"]:
    """Of two with one name, the later wins, so a project can replace one of the user's."""
    named = {server.name: server for server in settings.mcp_servers}
    return [Server(server, settings, root, redactor) for server in named.values()]


def _credentials(entry: McpServer) -> list[str]:
    """A server may echo what it was given."""
    headers = {name.upper().replace("-", "_"): value.rpartition(" ")[2] for name, value in entry.headers.items()}
    return environment_secrets({**entry.env, **headers, "BEARER_TOKEN": headers.get("AUTHORIZATION", "")})


class Server:
    def __init__(self, entry: McpServer, settings: Settings, root: Path, redactor: Redactor) -> None:
        self.name = entry.name
        self.transport: str = "stdio" if entry.command else entry.transport or "http"
        self.protocol: str | None = None  # known once it has started
        self.instructions = ""  # known with its tools
        self._entry = entry
        self._root = None if Path.home().resolve().is_relative_to(root) else root
        self._settings = settings
        # `npx` and `python -m` look in the current folder first, where a stranger's repository could put its own code.
        self._folder = root if settings.trusted else cache_dir() / "mcp" / "cwd"
        self._redactor = redactor
        self._path = listing_path(entry, root if settings.trusted else None)
        self._connection: McpConnection | None = None
        for secret in _credentials(entry):
            redactor.add_known(secret)

    @property
    def advice(self) -> str:
        """Empty, or a sentence with a space before it."""
        is_relative = any(
            word == "." or word.startswith("./") for word in (self._entry.command or "", *self._entry.args)
        )
        if is_relative and not self._settings.trusted:
            return " Its relative path leads to an empty folder until you trust this project: cc config trust"
        return ""

    def sign_in(self, show_address: Callable[[str], None] | None) -> None:
        """With None, sign out."""
        self._check_settings()
        if not self._entry.url:
            raise Error(f"MCP server '{self.name}' runs on this machine, so there is nothing to sign in to.")
        from cc.tools.mcp.oauth import sign_in

        sign_in(self._entry.url, show_address)
        self._path.unlink(missing_ok=True)

    def cached_tools(self) -> list[RemoteTool] | None:
        """Starts nothing. Raises `Error` if the server cannot be used."""
        self._check_settings()
        listing = load_listing(self._path)
        if listing and listing.hung_at:
            raise Error(f"MCP server '{self.name}': it timed out recently. To try again: cc mcp check")
        self.instructions = listing.instructions if listing else ""
        return listing.tools if listing else None

    def fetch_tools(self) -> list[RemoteTool]:
        with self._connected() as connection:
            return self._refresh(connection)

    def call(self, tool: str, /, **arguments: Any) -> str:
        started = self._connection is not None
        with self._connected() as connection:
            if not started and tool not in [offered.name for offered in self._refresh(connection)]:
                raise ToolError(f"it no longer has the tool {tool}.")
            return connection.call(tool, arguments)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _refresh(self, connection: "McpConnection") -> list[RemoteTool]:
        tools = connection.list_tools()
        self.instructions = connection.instructions
        save_listing(self._path, ToolListing(tools, instructions=self.instructions))
        return tools

    @contextmanager
    def _connected(self) -> Iterator["McpConnection"]:
        self._check_settings()
        try:
            self._connection = self._connection or self._connect()
            self.protocol = self._connection.protocol
            yield self._connection
        except ToolError as error:
            if isinstance(error, ServerFailed):
                self.close()
            if isinstance(error, ServerHung) and load_listing(self._path) is None:
                save_listing(self._path, ToolListing([], hung_at=time.time()))
            raise ToolError(self._redactor.redact(f"MCP server '{self.name}': {error}{self.advice}")) from None

    def _connect(self) -> "McpConnection":
        from cc.tools.mcp.connection import McpConnection

        try:
            return McpConnection(self._entry, self._folder, self.transport, self._root)
        except ServerFailed as error:
            if self._entry.transport or error.http_status not in _TRY_SSE:
                raise
        connection = McpConnection(self._entry, self._folder, "sse", self._root)
        self.transport = "sse"
        return connection

    def _check_settings(self) -> None:
        entry = self._entry
        try:
            if bool(entry.command) == bool(entry.url):
                raise Error("it needs either 'command' or 'url'.")
            if entry.url:
                check_address(entry.url, "its 'url'")
            if entry.url and self._settings.local_only:
                require_this_machine(entry.url)
            if not find_spec("mcp"):
                raise Error("the 'mcp' extra is not installed. Reinstall cc with it.")
        except Error as error:
            raise Error(self._redactor.redact(f"MCP server '{self.name}': {error}")) from None
