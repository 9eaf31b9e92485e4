"""JSON-RPC with a language server's process, within one deadline."""

import json
import os
import select
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from cc.base.process import connect
from cc.base.settings.schema import LanguageServer
from cc.core.errors import ToolError
from cc.text.secrets.finder import environment_secrets
from cc.tools.stderr_summary import stderr_summary

Packet = dict[str, Any]


class LspConnection(ExitStack):
    """Closing it ends the server and its children. It has nothing to save, so it is not asked to shut down."""

    def __init__(self, server: LanguageServer, cwd: Path, seconds: float) -> None:
        super().__init__()
        self.name = os.path.basename(server.command)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._incoming = bytearray()
        self._outgoing = bytearray()
        self._log = self.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
        environment = {name: value for name, value in os.environ.items() if not environment_secrets({name: value})}
        try:
            connection = connect([server.command, *server.args], cwd=cwd, env=environment, log=self._log)
            self._stdin, self._stdout = self.enter_context(connection)
        except OSError as error:
            self.close()
            raise ToolError(f"cannot start {server.command}: {error.strerror}. Check language_servers.") from None
        os.set_blocking(self._stdin, False)

    def send(self, packet: Mapping[str, Any]) -> None:
        """It is written during `receive`, so a server that does not read cannot hold us past the deadline."""
        body = json.dumps({"jsonrpc": "2.0", **packet}).encode()
        self._outgoing += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def receive(self, patience: float | None = None) -> Packet | None:
        """The next packet, or None after `patience` seconds without one. With no patience, the deadline is an error."""
        until = self._deadline if patience is None else min(self._deadline, time.monotonic() + patience)
        while (left := until - time.monotonic()) > 0:
            if (packet := self._take()) is not None:
                return packet
            self._exchange(left)
        if patience is None:
            raise ToolError(f"{self.name} gave no diagnostics within {self._seconds:g} s.")
        return None

    def _exchange(self, seconds: float) -> None:
        readable, writable, _ = select.select([self._stdout], [self._stdin] if self._outgoing else [], [], seconds)
        if writable:
            with suppress(BrokenPipeError, BlockingIOError):
                del self._outgoing[: os.write(self._stdin, self._outgoing)]
        if readable:
            if not (data := os.read(self._stdout, 65536)):
                raise ToolError(f"{self.name} ended early.{stderr_summary(self._log)}")
            self._incoming += data

    def _take(self) -> Packet | None:
        if (end := self._incoming.find(b"\r\n\r\n")) < 0:
            return None
        try:
            length = int(self._incoming[:end].lower().partition(b"content-length:")[2].partition(b"\r")[0])
            start = end + 4
            if len(self._incoming) < start + length:
                return None
            packet = dict(json.loads(self._incoming[start : start + length]))
        except (ValueError, TypeError):
            raise ToolError(f"{self.name} does not speak the language server protocol on stdout.") from None
        del self._incoming[: start + length]
        return packet
