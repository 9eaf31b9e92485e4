"""Gives a run its tools, behind the gate."""

from collections.abc import Sequence

from cc.context.spool import Spool
from cc.core.sandbox import Sandbox
from cc.core.tool import Tool
from cc.tasks.briefing import Briefing
from cc.tasks.session import Session
from cc.tools.gate import Gate, result_tokens
from cc.tools.reading import input_tools
from cc.tools.toolbox import project_tools
from cc.workspace.project import Project


def open_gate(
    session: Session,
    briefing: Briefing,
    inputs: Sequence[Spool] = (),
    *,
    project: Project | None = None,
    sandbox: Sandbox | None = None,
    extra: Sequence[Tool] = (),
    read_only: bool = False,
) -> Gate | None:
    """None if tools are off, or the model has none. `project` and `sandbox` stand in for the session's own."""
    settings = briefing.settings
    if not settings.tools or not session.info.tools:
        return None
    read_only = read_only or settings.read_only
    page = result_tokens(session.budget)
    # A later turn or part reuses the tools, and with them the servers and the sandbox that they have started.
    key = (project, sandbox, read_only, settings.deny)
    if key not in session.toolboxes:
        session.toolboxes[key] = project_tools(
            project or session.project,
            settings,
            session.user,
            session.redactor,
            session,
            page_tokens=page,
            sandbox=sandbox,
            read_only=read_only,
            dry_run=session.preview is not None,
        )
    tools = [
        *session.toolboxes[key],
        *input_tools(inputs, session.redactor, page),
        *briefing.tools,
        *extra,
    ]
    offered = [tool for tool in tools if briefing.permits(tool.name) and (tool.access == "read" or not read_only)]
    return Gate(offered, settings, session.user, session.redactor, session.budget, briefing.veto)
