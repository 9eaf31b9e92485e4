"""Which tools a project offers. Every `cc ask` imports this, so what is not used must cost nothing."""

from contextlib import ExitStack

from cc.base.settings.schema import Settings
from cc.context.redaction import Redactor
from cc.core.sandbox import Sandbox
from cc.core.tool import Tool
from cc.core.user import User
from cc.tools.reading import file_tools
from cc.workspace.project import Project


def project_tools(
    project: Project,
    settings: Settings,
    user: User,
    redactor: Redactor,
    resources: ExitStack,
    *,
    page_tokens: int,
    sandbox: Sandbox | None,
    read_only: bool,
    dry_run: bool,
) -> list[Tool]:
    """With `read_only`, the caller keeps only the tools whose access is "read"."""
    return file_tools(project, redactor, page_tokens)
