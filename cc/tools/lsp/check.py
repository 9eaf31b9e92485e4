"""Puts project files before their language server."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from cc.base.settings.schema import LanguageServer, Settings
from cc.base.text_files import decode_text
from cc.core.errors import ToolError
from cc.core.user import User
from cc.tools.lsp.client import Client
from cc.tools.lsp.connection import LspConnection, Packet
from cc.tools.lsp.servers import UNTRUSTED_CONFIGURATION, find_server
from cc.workspace.guard import Guard
from cc.workspace.project import Project

MAX_SECONDS = 30
MAX_FILE_BYTES = 2_000_000
_ERROR, _WARNING = 1, 2


class ServerDiagnostic(NamedTuple):
    path: str  # relative to the project's root
    line: int  # counted from 1
    severity: Literal["error", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.severity}: {self.message}"


def diagnose(guard: Guard, settings: Settings, user: User, paths: Iterable[str]) -> list[ServerDiagnostic]:
    """Passes over files that are gone, off limits or have no server. A server that fails is a warning."""
    found: list[ServerDiagnostic] = []
    for server, files in group_by_server(guard.project, settings, paths).items():
        try:
            found += check_files(server, guard, settings, files)
        except ToolError as error:
            user.warn(f"no diagnostics: {error}")
    return sorted(found)


def check_file(guard: Guard, settings: Settings, path: str) -> list[ServerDiagnostic]:
    project = guard.project
    relative = _source_file(project, path)
    return check_files(find_server(_extension(relative), project.root, settings), guard, settings, [relative])


def group_by_server(project: Project, settings: Settings, paths: Iterable[str]) -> dict[LanguageServer, list[str]]:
    """Only the files that can be checked."""
    server_for = cache(lambda extension: find_server(extension, project.root, settings))
    groups: dict[LanguageServer, list[str]] = {}
    with project.listed_once():
        for path in paths:
            with suppress(ToolError):
                server, relative = server_for(_extension(path)), _source_file(project, path)
                groups.setdefault(server, []).append(relative)
    return groups


def check_files(
    server: LanguageServer, guard: Guard, settings: Settings, files: Sequence[str]
) -> list[ServerDiagnostic]:
    """The server sees each file at its real path, but with the text that the guard's project has for it."""
    project = guard.project
    texts = {project.root / file: decode_text(project.location(file).read_bytes()) for file in files}
    configured = settings.trusted or server.command in (own.command for own in settings.language_servers)
    # `npx` and `python -m` look in the current folder first. The server learns the root from the protocol.
    folder = project.root if settings.trusted else Path("/")
    with LspConnection(server, folder, min(MAX_SECONDS, settings.command_timeout)) as connection:
        client = Client(connection, {} if configured else UNTRUSTED_CONFIGURATION)
        try:
            found = sorted(
                _diagnostic(str(path.relative_to(project.root)), record)
                for path, records in client.diagnostics(project.root, texts).items()
                for record in records
                if record.get("severity") in (None, _ERROR, _WARNING)
            )
        except (LookupError, TypeError, AttributeError):
            raise ToolError(f"{connection.name} sent an invalid language server response.") from None
    # A message may quote a secret of the file without its name.
    secrets_in = cache(guard.among(files).secrets_in)
    return [one._replace(message=guard.redactor.redact(one.message, also=secrets_in(one.path))) for one in found]


def _diagnostic(path: str, record: Packet) -> ServerDiagnostic:
    line, message = record["range"]["start"]["line"] + 1, " ".join(record["message"].split())
    return ServerDiagnostic(path, line, "warning" if record.get("severity") == _WARNING else "error", message)


def _extension(path: str) -> str:
    return Path(path).suffix.lower()


def _source_file(project: Project, path: str) -> str:
    relative = project.resolve(path)
    location = project.location(relative)
    if not location.is_file():
        raise ToolError(f"{path} is not a file. Paths start at the project's root.")
    if location.stat().st_size > MAX_FILE_BYTES:
        raise ToolError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes, the limit for diagnostics.")
    return relative
