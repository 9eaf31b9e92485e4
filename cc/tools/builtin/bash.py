"""The `bash` tool. The policy and the sandbox are loaded when a model first calls it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from cc.base.settings.schema import Settings
from cc.core.errors import Error, ToolError
from cc.core.sandbox import Job, Sandbox
from cc.core.tool import Grantable, Ruling, Tool
from cc.core.user import User
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard
from cc.workspace.project import Project

DEFAULT_SECONDS = 120


def bash_tool(
    project: Project,
    settings: Settings,
    user: User,
    redactor: Redactor,
    open_sandbox: Callable[[], Sandbox],
    page_tokens: int,
    check: str | None = None,
) -> Tool:
    """`check` is None outside a trial, where nothing can be installed, so no command may ask for the network."""
    warn_once = cache(user.warn)

    def opened() -> Sandbox:
        try:
            return open_sandbox()
        except Error as error:
            warn_once(str(error))
            raise ToolError("commands cannot run here, because there is no sandbox. Use the other tools.") from None

    def bash(
        command: str,
        timeout: Annotated[float, "seconds"] = DEFAULT_SECONDS,
        network: Annotated[bool, "ask the user for the network, to install a dependency"] = False,
        attached: list[str] | None = None,
    ) -> str:
        """Run a shell command in the project's root."""
        from cc.tools.builtin.command_output import fit_output
        from cc.workspace.hidden import hidden_files
        from cc.workspace.printed import safe_output

        seconds = min(timeout if timeout > 0 else DEFAULT_SECONDS, settings.command_timeout, settings.timeout)
        job = Job(command, project.root, project.root, seconds, hidden_files(project, command), network=network)
        status, output, stopped = opened().run(job._replace(attached=tuple(map(Path, attached or ()))))
        output = safe_output(Guard(project, redactor), command, output)
        ending = f"[stopped: {stopped}]" if stopped else f"[exit status {status}]"
        return f"{fit_output(command, output, redactor, page_tokens).rstrip()}\n{ending}".lstrip("\n")

    @cache
    def approvals() -> Callable[..., Ruling | Grantable]:
        from cc.tools.policy.approvals import Approvals

        return Approvals(project, settings, user, redactor).rule_on

    def judge(arguments: Mapping[str, Any]) -> Ruling | Grantable:
        return approvals()(arguments["command"], opened, check or "", arguments.get("network", False))

    tool = Tool.from_function(bash, access="run", judge=judge)
    withheld = ("attached",) if check is not None else ("attached", "network")
    offered = {name: schema for name, schema in tool.parameters["properties"].items() if name not in withheld}
    return replace(tool, parameters={**tool.parameters, "properties": offered})
