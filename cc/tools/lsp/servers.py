"""Picks the language server for a file: one from the settings, else a known one on PATH."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from cc.base.languages import suffixes_of
from cc.base.settings.schema import LanguageServer, Settings
from cc.core.errors import ToolError

_PYTHON = suffixes_of("python")
_C = suffixes_of("c")
_SCRIPT = suffixes_of("javascript")

# These only parse. clangd is told to write no index, and to take headers from the open files, which may be edited.
_INERT = (
    LanguageServer("ruff", _PYTHON, ("server",)),
    LanguageServer("clangd", _C, ("--background-index=false", "--use-dirty-headers")),
    LanguageServer("pylsp", _PYTHON),
)
# These run what a repository supplies: build scripts, macros, its own compiler or interpreter.
_NEEDS_TRUST = (
    LanguageServer("basedpyright-langserver", _PYTHON, ("--stdio",)),
    LanguageServer("pyright-langserver", _PYTHON, ("--stdio",)),
    LanguageServer("typescript-language-server", _SCRIPT, ("--stdio",)),
    LanguageServer("gopls", suffixes_of("go")),
    LanguageServer("rust-analyzer", suffixes_of("rust")),
)
# pylsp turns on whichever of its plugins are installed, and these load code that a repository's settings name.
UNTRUSTED_CONFIGURATION = {
    "pylsp": {"plugins": {name: {"enabled": False} for name in ("pylsp_mypy", "pylint", "flake8", "rope_autoimport")}}
}


def find_server(extension: str, root: Path, settings: Settings) -> LanguageServer:
    """Raises `ToolError`, saying what to do, if there is none. `extension` has its dot and is in lower case."""
    for server in reversed(settings.language_servers):  # The project's come last, and win.
        if extension[1:] in (written.strip().lstrip("*.").lower() for written in server.extensions):
            return server._replace(command=os.path.expanduser(server.command))
    folders = [folder for folder in os.get_exec_path() if settings.trusted or not _is_inside(folder, root)]
    if settings.trusted and extension in _SCRIPT and (compiler := _native_typescript(root)):
        return LanguageServer(compiler, _SCRIPT, ("--lsp", "--stdio"))
    for server in (*_NEEDS_TRUST, *_INERT) if settings.trusted else _INERT:
        if extension in server.extensions and (found := shutil.which(server.command, path=os.pathsep.join(folders))):
            return server._replace(command=found)
    for server in (*_INERT, *_NEEDS_TRUST):
        if extension in server.extensions and shutil.which(server.command):
            raise ToolError(f"{server.command} could run this project's code. To use it: cc config trust")
    raise ToolError(f"there is no language server for {extension or 'such'} files. Set one in language_servers.")


def _native_typescript(root: Path) -> str | None:
    """From version 7 the compiler is its own language server, and typescript-language-server cannot use it."""
    if compiler := shutil.which("tsc", path=os.pathsep.join((str(root / "node_modules/.bin"), *os.get_exec_path()))):
        for package in (root / "node_modules/typescript", Path(compiler).resolve().parent.parent):
            with suppress(OSError, ValueError, LookupError):
                version = json.loads((package / "package.json").read_bytes())["version"]
                return compiler if int(version.partition(".")[0]) >= 7 else None
    return None


def _is_inside(folder: str, root: Path) -> bool:
    return not os.path.isabs(folder) or Path(folder).resolve().is_relative_to(root)
