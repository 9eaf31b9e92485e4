"""The `diagnostics` tool."""

from cc.base.settings.schema import Settings
from cc.core.tool import Tool
from cc.tools.access import reading_judge
from cc.workspace.guard import Guard


def diagnostics_tool(guard: Guard, settings: Settings) -> Tool:
    def diagnostics(path: str) -> str:
        """Get a language server's errors and warnings for a file."""
        from cc.tools.lsp.check import check_file

        return "\n".join(map(str, check_file(guard, settings, path))) or "No errors or warnings."

    return Tool.from_function(diagnostics, access="read", judge=reading_judge(guard.project))
