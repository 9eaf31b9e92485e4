"""Where tools come from. Every `cc ask` imports this, so what is not used must cost nothing."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.sandbox import Sandbox
from cc.core.tool import Tool
from cc.core.user import User
from cc.knowledge.index.location import has_index
from cc.text.secrets.redactor import Redactor
from cc.tools.builtin.bash import bash_tool
from cc.tools.builtin.diagnostics import diagnostics_tool
from cc.tools.builtin.grep import grep_tool
from cc.tools.builtin.read import file_tools
from cc.tools.builtin.search_index import index_tool
from cc.workspace.guard import Guard
from cc.workspace.project import Project

BUILT_IN = (
    *("read_file", "list_files", "grep", "diagnostics", "search_knowledge", "bash"),
    *("edit_file", "write_file", "read_input", "search_input", "use_skill", "finish"),
)


class ToolRegistry(ExitStack):
    """It loads plugins, starts MCP servers and opens the sandbox once for a run. Closing it stops the servers."""

    def __init__(self, root: Path, settings: Settings, user: User, redactor: Redactor, *, dry_run: bool) -> None:
        super().__init__()
        self._root = root
        self._settings = settings
        self._user = user
        self._redactor = redactor
        self._dry_run = dry_run
        self._names = set(BUILT_IN)
        self._notes: list[tuple[str, list[str]]] = []
        # Cached, so that they can be made before the input has ended.
        self.built_in_tools = cache(self._built_in_tools)

    def _built_in_tools(
        self, project: Project, page_tokens: int, sandbox: Sandbox | None, deny: tuple[str, ...], check: str | None
    ) -> list[Tool]:
        """Commands run in `sandbox`, if one is given. `deny` stands in for the setting, to which skills can add."""
        settings, user, redactor = replace(self._settings, deny=deny), self._user, self._redactor
        return [
            *file_tools(project, redactor, page_tokens),
            grep_tool(project, redactor, page_tokens),
            diagnostics_tool(Guard(project, redactor), settings),
            *([index_tool(project, settings, user)] if has_index(project) else []),
            bash_tool(project, settings, user, redactor, lambda: sandbox or self.open_sandbox(), page_tokens, check),
        ]

    def external_tools(self, *, read_only: bool) -> list[Tool]:
        """No MCP tool counts as read-only, so with `read_only` no server is started."""
        return [*([] if read_only else self._mcp_tools), *self._plugin_tools]

    def server_notes(self, offered: Iterable[Tool]) -> list[str]:
        """What the MCP servers say about the use of their tools."""
        names = {tool.name for tool in offered}
        return [note for note, tools in self._notes if not names.isdisjoint(tools)]

    def open_sandbox(self) -> Sandbox:
        if isinstance(self._sandbox, Error):
            raise self._sandbox
        return self._sandbox

    @cached_property
    def _sandbox(self) -> Sandbox | Error:
        """A failure is kept too, so that the user is asked only once about doing without."""
        from cc.sandbox.choose import open_sandbox
        from cc.tools.plugins import sandbox_factories

        try:
            return open_sandbox(self._settings, self._user, sandbox_factories(self._settings, self._user))
        except Error as error:
            return error

    @cached_property
    def _mcp_tools(self) -> list[Tool]:
        if not self._settings.mcp_servers:
            return []
        from cc.tools.mcp.offer import mcp_tools, server_note
        from cc.tools.mcp.server import configured_servers

        servers = configured_servers(self._settings, self._root, self._redactor)
        tools = []
        for server in servers:
            self.callback(server.close)
            tools += (own := mcp_tools([server], self._user, self._redactor, may_start=not self._dry_run))
            if server.instructions:
                self._notes.append((server_note(server, self._redactor), [tool.name for tool in own]))
        return self._with_new_names(tools)

    @cached_property
    def _plugin_tools(self) -> list[Tool]:
        if not self._settings.plugins:
            return []
        from cc.tools.plugins import plugin_tools

        return self._with_new_names(plugin_tools(self._settings, self._user))

    def _with_new_names(self, tools: Iterable[Tool]) -> list[Tool]:
        """The first tool of each name, so that nothing can pose as a built-in one."""
        kept = []
        for tool in tools:
            if tool.name in self._names:
                self._user.warn(f"two tools are named {tool.name}, so the second is left out")
            else:
                self._names.add(tool.name)
                kept.append(tool)
        return kept
