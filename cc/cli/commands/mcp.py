from contextlib import closing
from functools import partial
from typing import Annotated, Any, Literal

import typer
from typer import Argument

from cc.agent.runtime import Runtime
from cc.base.background import background
from cc.base.settings.values import suggestion
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.tools.mcp.offer import tool_name
from cc.tools.mcp.server import Server, configured_servers

app = new_app()

Action = Literal["list", "check", "login", "logout", "serve"]
_SUMMARY_CHARS = 80


@app.command()
@takes("json", "quiet")
def mcp(
    runtime: Runtime,
    console: Console,
    action: Annotated[Action, Argument(metavar="[list|check|login|logout|serve]", show_default=False)] = "list",
    names: Annotated[list[str] | None, Argument(metavar="[SERVER]...", show_default=False)] = None,
) -> None:
    """List or check the MCP servers, or serve our log tools to another agent.

    `list` starts a server only if its tool list is not cached. `check` starts each one,
    refreshes its tool list, and exits with 1 if any fails. `login` signs in to a server
    with OAuth, in your browser. `serve` speaks MCP on stdin and stdout.

    \b
    Examples:
      cc mcp
      cc mcp check time
    """
    if action == "serve":
        from cc.cli.reports.triage import as_text
        from cc.tasks.mcp import serve

        if names:
            raise Error("cc mcp serve takes no arguments.")
        serve(runtime, as_text)
        return
    servers = _chosen(configured_servers(runtime.settings, runtime.project.root, runtime.redactor), names or [])
    if action in ("login", "logout"):
        if not names:
            raise Error(f"name a server, as in: cc mcp {action} notion")
        for server in servers:
            server.sign_in(partial(_open_browser, console) if action == "login" else None)
        if action == "logout":
            return
    reports = [_report(runtime, server, fresh=action == "check") for server in servers]
    if console.as_json:
        console.print_json({"version": 1, "servers": reports})
    elif reports:
        console.print("\n".join(map(_describe, reports)))
    else:
        console.note("there are no MCP servers. Add them to mcp_servers in the settings")
    if action != "list" and any(report["error"] for report in reports):
        raise typer.Exit(1)


def _open_browser(console: Console, address: str) -> None:
    import webbrowser

    console.copy(f"To sign in, open this address in a browser on this machine:\n{address}")
    background(lambda: webbrowser.open(address))


def _chosen(servers: list[Server], names: list[str]) -> list[Server]:
    known = [server.name for server in servers]
    for name in names:
        if name not in known:
            advice = suggestion(name, known) if known else "Add it to mcp_servers in the settings."
            raise Error(f"there is no MCP server named '{name}'. {advice}")
    return [server for server in servers if server.name in (names or known)]


def _report(runtime: Runtime, server: Server, *, fresh: bool) -> dict[str, Any]:
    problem = None
    with closing(server):
        try:
            tools = None if fresh else server.cached_tools()
            tools = server.fetch_tools() if tools is None else tools
            if server.advice:
                runtime.user.warn(f"MCP server '{server.name}':{server.advice}")
        except Error as error:
            tools, problem = [], str(error).removeprefix(f"MCP server '{server.name}': ")
    return {
        "name": server.name,
        "transport": server.transport,
        "protocol": server.protocol,
        "error": problem,
        "tools": [
            {"name": tool_name(server.name, tool.name), "description": runtime.redactor.redact(tool.description)}
            for tool in tools
        ],
    }


def _describe(report: dict[str, Any]) -> str:
    name, tools = f"{report['name']} ({report['transport']})", report["tools"]
    if report["error"]:
        return f"{name}: failed: {report['error']}"
    state = f"ok, protocol {report['protocol']}" if report["protocol"] else "cached"
    width = max((len(tool["name"]) for tool in tools), default=0)
    rows = (f"  {tool['name']:{width}}  {' '.join(tool['description'].split())[:_SUMMARY_CHARS]}" for tool in tools)
    return "\n".join((f"{name}: {state}, {len(tools)} tool{'s' * (len(tools) != 1)}", *map(str.rstrip, rows)))
