"""`cc mcp serve`: offers other agents the condenser and triage, on the project's logs and on those of `cc run`."""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from pathlib import Path

from cc import __version__
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.base.scratch import Scratch
from cc.core.errors import Error, ToolError
from cc.store.runs import run_folders
from cc.tasks.triage import run as triaging
from cc.tasks.triage.groups import Triage
from cc.tasks.triage.sources import MAX_LOGS, LogFinder
from cc.text.reading import open_log
from cc.text.shorten import SCREEN_CHARS, Limit, shorten
from cc.text.spool.search import search_spool
from cc.text.spool.spool import Spool
from cc.tools.builtin.paging import numbered_page, page_of_matches

PAGE_TOKENS = 5000
MAX_CHARS = 100_000


def serve(runtime: Runtime, format_triage: Callable[[Triage], str]) -> None:
    """Until stdin ends."""
    try:
        from mcp.server import MCPServer
        from mcp.server.mcpserver.exceptions import ToolError as Refusal
        from mcp.types import ToolAnnotations
    except ImportError:
        raise Error("serving MCP needs the 'mcp' extra. Reinstall cc with it.") from None

    def with_reasons(tool: Callable[..., str]) -> Callable[..., str]:
        @wraps(tool)
        def call(**arguments: object) -> str:
            try:
                return tool(**arguments)
            except Error as error:
                raise Refusal(str(error)) from None

        return call

    server = MCPServer("cc", version=__version__, instructions=render_prompt("log_server"), log_level="WARNING")
    tools = LogTools(runtime, format_triage)
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.condense_log, tools.read_log, tools.search_log, tools.triage):
        server.add_tool(with_reasons(tool), annotations=hints, structured_output=False)
    server.run("stdio")


class LogTools:
    def __init__(self, runtime: Runtime, format_triage: Callable[[Triage], str]) -> None:
        self._runtime, self._redactor, self._format_triage = runtime, runtime.redactor, format_triage

    def condense_log(self, path: str, chars: int = 0, question: str = "") -> str:
        """Shorten a log of any size to the lines that explain its failure, or describe a large JSON or CSV file.

        It gives one screen, unless `chars` asks for that many characters. Words in `question` are preferred.
        """
        if chars and not 200 <= chars <= MAX_CHARS:
            raise ToolError(f"chars must be between 200 and {MAX_CHARS:,}.")
        with self._read(path) as log:
            return shorten(log, self._redactor, Limit(chars or SCREEN_CHARS), question=question, brief=not chars).text

    def read_log(self, path: str, start: int, end: int) -> str:
        """Read lines of a log, such as those that a gap marker names. Lines count from 1."""
        with self._read(path) as log:
            return numbered_page(log, start, end, self._redactor, PAGE_TOKENS, "start")

    def search_log(self, path: str, pattern: str) -> str:
        """Find the lines of a log that match a regular expression, with their numbers."""
        with self._read(path) as log:
            found = search_spool(log, pattern, self._redactor)
            return page_of_matches((f"{number}: {line}" for number, line in found), PAGE_TOKENS)

    def triage(self, paths: list[str]) -> str:
        """Group CI logs by failure, with the evidence for each. A path is a log, JUnit XML, an archive or a folder."""
        runtime = self._runtime
        with closing(Scratch(Path(tempfile.gettempdir()), "logs")) as scratch:
            finder = LogFinder(scratch.path, runtime.user)
            files = dict.fromkeys(file for path in paths for file in self._files_in(self._allowed(path)))
            logs = [log for file in files for log in finder.find(file)]
            if not 0 < len(logs) <= MAX_LOGS:
                raise ToolError(f"there must be between 1 and {MAX_LOGS:,} logs, and there are {len(logs):,}.")
            found = triaging.read_logs(runtime, logs, [])
            triaging.add_verdicts(runtime, found, ask=False)
        return "\n".join((self._format_triage(found), *map(str, found.unreadable.values())))

    def _files_in(self, path: Path) -> list[str]:
        found = [path] if not path.is_dir() else sorted(path.rglob("*"))
        visible = (one for one in found if not any(part[0] == "." for part in one.relative_to(path).parts))
        return [str(self._allowed(str(one))) for one in visible if not one.is_dir()]

    def _read(self, path: str) -> Spool:
        return open_log(self._allowed(path), path)

    def _allowed(self, path: str) -> Path:
        """Logs are usually ignored by git, so that does not withhold one."""
        project = self._runtime.project
        real = Path(os.path.realpath(project.root / path.replace("\0", "")))
        if not any(real.is_relative_to(os.path.realpath(folder)) for folder in run_folders()):
            if project.is_broad:
                raise ToolError(f"{project.root} is not a project, so only the logs of cc run can be read.")
            for name in {project.confine(path), os.path.relpath(project.root / path, project.root)} - {"."}:
                if reason := project.refusal(name, listed=[name, f"{name}/"]):
                    raise ToolError(f"{path} is off limits: {reason}.")
        if real.exists() and not (real.is_file() or real.is_dir()):
            raise ToolError(f"{path} is not a regular file.")
        return real
