"""The part of the language server protocol that yields diagnostics, pulled or pushed."""

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from cc import __version__
from cc.base.languages import language_of
from cc.core.errors import ToolError
from cc.tools.lsp.connection import LspConnection, Packet

# Pushed diagnostics have no end mark, and some servers send syntax errors first and the others later.
QUIET_SECONDS = 0.4
_TRY_AGAIN = (-32801, -32802)  # content modified, server cancelled
_CAPABILITIES = {
    "textDocument": {"publishDiagnostics": {}, "diagnostic": {"dynamicRegistration": False}},
    "workspace": {"configuration": True},
    "window": {"workDoneProgress": True},
}


class Client:
    def __init__(self, connection: LspConnection, configuration: Mapping[str, Any]) -> None:
        self._connection = connection
        self._configuration = configuration
        self._numbers = count(1)
        self._pushed: dict[Path, list[Packet]] = {}
        self._busy_with: set[object] = set()

    def diagnostics(self, root: Path, texts: Mapping[Path, str]) -> dict[Path, list[Packet]]:
        """The server's own records for each file, which is taken to hold the given text."""
        pulls = self._initialize(root)
        for path, text in texts.items():
            document = {"uri": path.as_uri(), "languageId": language_of(path.name).name, "version": 1, "text": text}
            self._notify("textDocument/didOpen", {"textDocument": document})
        if pulls:
            return self._pull(list(texts))
        while not self._pushed.keys() >= texts.keys():
            self._handle(self._connection.receive())
        self._settle()
        return {path: self._pushed[path] for path in texts}

    def _initialize(self, root: Path) -> bool:
        """Whether the server offers to be asked for diagnostics."""
        greeting = {
            "processId": os.getpid(),
            "clientInfo": {"name": "cc", "version": __version__},
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": _CAPABILITIES,
        }
        offer = self._request("initialize", greeting)["capabilities"].get("diagnosticProvider")
        self._notify("initialized", {})
        self._notify("workspace/didChangeConfiguration", {"settings": self._configuration})
        return offer not in (None, False)

    def _pull(self, paths: list[Path]) -> dict[Path, list[Packet]]:
        while True:
            reports = {
                path: self._request("textDocument/diagnostic", {"textDocument": {"uri": path.as_uri()}})
                for path in paths
            }
            if not self._busy_with:
                return {path: (report or {}).get("items", []) for path, report in reports.items()}
            self._settle()  # What a server says while it loads the project is not its last word.

    def _settle(self) -> None:
        while packet := self._connection.receive(None if self._busy_with else QUIET_SECONDS):
            self._handle(packet)

    def _notify(self, method: str, parameters: Packet) -> None:
        self._connection.send({"method": method, "params": parameters})

    def _request(self, method: str, parameters: Packet) -> Any:
        while True:
            number = next(self._numbers)
            self._connection.send({"id": number, "method": method, "params": parameters})
            while not (reply := self._connection.receive()) or "method" in reply or reply.get("id") != number:
                self._handle(reply)
            if not (error := reply.get("error")):
                return reply.get("result")
            if error.get("code") not in _TRY_AGAIN:
                raise ToolError(f"{self._connection.name} refused {method}: {error.get('message')}")
            self._settle()

    def _handle(self, packet: Packet | None) -> None:
        match packet:
            case {"method": "textDocument/publishDiagnostics", "params": {"uri": uri, "diagnostics": found}}:
                self._pushed[Path(unquote(urlsplit(uri).path, errors="surrogateescape"))] = found
            case {"method": "$/progress", "params": {"token": token, "value": {"kind": "begin"}}}:
                self._busy_with.add(token)
            case {"method": "$/progress", "params": {"token": token, "value": {"kind": "end"}}}:
                self._busy_with.discard(token)
            case {"method": "workspace/configuration", "id": number, "params": {"items": items}}:
                sections = [self._configuration.get(item.get("section"), {}) for item in items]
                self._connection.send({"id": number, "result": sections})
            case {"method": _, "id": number}:
                self._connection.send({"id": number, "result": None})
