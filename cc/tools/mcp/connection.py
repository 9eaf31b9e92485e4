"""A synchronous connection to one MCP server. The SDK's event loop runs on a thread of its own."""

import json
import logging
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from cc import __version__
from cc.base.files import make_private_dir
from cc.base.settings.schema import McpServer
from cc.core.errors import ToolError
from cc.providers.addresses import shown
from cc.tools.mcp.connection_errors import ServerFailed, ServerHung
from cc.tools.mcp.listing import RemoteTool
from cc.tools.mcp.oauth import stored_auth, transport_for
from cc.tools.stderr_summary import stderr_summary

T = TypeVar("T")

MAX_PAGES = 100
_GOODBYE_SECONDS = 3

# With no handler, Python prints the SDK's warnings and tracebacks on stderr.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class McpConnection(ExitStack):
    """Raises `ServerFailed` if the server cannot be reached. Closing it ends the server's process."""

    def __init__(self, server: McpServer, cwd: Path, transport: str, root: Path | None) -> None:
        """`root` is the project, which a server may ask for."""
        super().__init__()
        self._root = root
        self._wants_oauth = False
        self._server = server
        self._cwd = cwd
        self._transport = transport
        self._http_status = 0
        self._ready: Future[Client] = Future()
        with ExitStack() as undo:
            undo.push(self)
            self._log = self.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
            self._portal = self.enter_context(start_blocking_portal())
            self._done = self._portal.call(anyio.Event)
            self._holder = self._portal.start_task_soon(self._hold)
            self.callback(self._hang_up)
            self._client = self._wait_for(self._ready)
            undo.pop_all()

    @property
    def protocol(self) -> str:
        return self._client.protocol_version

    @property
    def instructions(self) -> str:
        return self._client.instructions or ""

    def list_tools(self) -> list[RemoteTool]:
        return self._run(self._list_tools)

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        result = self._run(lambda: self._client.call_tool(name, arguments))
        text = "\n".join(map(_as_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise ToolError(text or "the tool failed, and did not say why.")
        return text

    async def _list_tools(self) -> list[RemoteTool]:
        tools: list[RemoteTool] = []
        cursor = None
        if self._client.server_capabilities.tools is None:
            return tools
        for _ in range(MAX_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            tools += (RemoteTool(tool.name, tool.description or "", tool.input_schema) for tool in page.tools)
            if (cursor := page.next_cursor) is None:
                return tools
        raise ValueError(f"its list of tools did not end within {MAX_PAGES} pages")

    async def _hold(self) -> None:
        """The SDK's contexts must be entered and left by one task."""
        identity = types.Implementation(name="cc", version=__version__)
        mode = "legacy" if self._transport == "sse" else "auto"
        async with Client(
            self._streams(), client_info=identity, mode=mode, cache=None, list_roots_callback=self._roots
        ) as client:
            self._ready.set_result(client)
            await self._done.wait()

    async def _roots(self, context: object) -> types.ListRootsResult:
        return types.ListRootsResult.model_validate({"roots": [{"uri": self._root.as_uri()}] if self._root else []})

    @asynccontextmanager
    async def _streams(self) -> AsyncIterator[Any]:
        server, url = self._server, self._server.url or ""
        async with AsyncExitStack() as stack:
            if self._transport == "sse":
                streams = sse_client(url, httpx_client_factory=self._http_client)
            elif self._transport == "http":
                streams = streamable_http_client(url, http_client=await stack.enter_async_context(self._http_client()))
            else:
                program, *words = map(os.path.expanduser, (server.command or "", *server.args))
                folder = make_private_dir(self._cwd)
                process = StdioServerParameters(command=program, args=words, env=dict(server.env), cwd=folder)
                streams = stdio_client(process, errlog=self._log)
            yield await stack.enter_async_context(streams)

    def _http_client(self, *ignored: object, **also_ignored: object) -> httpx2.AsyncClient:
        async def note_status(response: httpx2.Response) -> None:
            if response.request.method == "POST" or self._transport == "sse":
                self._http_status = response.status_code
                self._wants_oauth = response.headers.get("www-authenticate", "").lower().startswith("bearer")

        url = self._server.url or ""
        return httpx2.AsyncClient(
            headers=dict(self._server.headers),
            timeout=None,  # `_wait_for` keeps the time.
            transport=transport_for(url),
            auth=None if self._has_own_credential else stored_auth(url),
            event_hooks={"response": [note_status]},
        )

    def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        task = self._portal.start_task_soon(work)
        try:
            return self._wait_for(task)
        finally:
            task.cancel()

    def _wait_for(self, task: Future[T]) -> T:
        watched: list[Future[Any]] = [task, self._holder]
        if not wait(watched, self._server.timeout, FIRST_COMPLETED).done:
            raise ServerHung(
                f"it did not answer within {self._server.timeout:g} s. Raise its 'timeout' to wait longer."
            )
        error = (task if task.done() else self._holder).exception()
        if task.done() and error is None:
            return task.result()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        still_connected = self._ready.done() and self._http_status < 400
        if still_connected and isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED:
            raise ToolError(f"the server refused: {error}")
        raise ServerFailed(self._explain(error), self._http_status)

    @property
    def _has_own_credential(self) -> bool:
        return "authorization" in map(str.lower, self._server.headers)

    def _explain(self, error: BaseException | None) -> str:
        is_refused = self._http_status == 401 and self._wants_oauth and not self._has_own_credential
        if is_refused or isinstance(error, AuthorizationRequiredError):
            return f"you are not signed in to it. Run: cc mcp login {self._server.name}"
        if self._http_status >= 400:
            advice = "headers" if self._http_status in (401, 403) else "url"
            return f"it answered HTTP {self._http_status}. Check its '{advice}'."
        if isinstance(error, OSError) and self._server.command:
            return f"cannot start {self._server.command}: {error.strerror}. Check its 'command'."
        if isinstance(error, httpx2.ConnectError):
            return f"cannot connect to {shown(self._server.url or '')}: {error}. Check its 'url'."
        cause = str(error or "").partition("\n")[0].rstrip(".") or "the connection ended"
        return f"{cause}.{stderr_summary(self._log)}"

    def _hang_up(self) -> None:
        try:
            if self._ready.done():
                self._portal.call(self._done.set)
                wait([self._holder], _GOODBYE_SECONDS)
        finally:
            self._holder.cancel()


def _as_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(uri=uri):
            return f"[a link to {uri}]"
    return f"[{block.type} content was left out: only text is passed on]"
