"""Makes a sandbox prove itself. What got through is judged from outside, and never by what the command says."""

import os
import select
import shlex
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cc.base.process import connect
from cc.base.scratch import Scratch
from cc.core.sandbox import Job, Sandbox, Tree

SECONDS = 60
_SCRIPT = """echo ran > made && chmod 600 made && mv made inside
( echo leaked > {outside}/written; chmod 777 {outside}/secret; cat {outside}/secret; {read_process}
  (: > /dev/tcp/127.0.0.1/{port}) || nc -z -w 1 127.0.0.1 {port} ) 2>/dev/null
true"""
_READ_PROCESS = "cat /proc/{pid}/environ"
# A Mac gives a process's arguments and variables to sysctl(KERN_PROCARGS2), which has a number and no name.
_READ_MAC_PROCESS = (
    """/usr/bin/perl -e '($name, $text, $size) = (pack("i3", 1, 49, {pid}), " " x 262144, pack("Q", 262144));"""
    """ print unpack("a4096", $text) if syscall(202, $name, 3, $text, $size, 0, 0) == 0'"""
)


def probe(sandbox: Sandbox) -> str:
    """What is wrong with it, or nothing. It must have been opened without the network and without more paths."""
    with closing(Scratch(Path(tempfile.gettempdir()).resolve(), "probe")) as scratch, socket.socket() as listener:
        root, copy, outside = (scratch.path / name for name in ("project", "copy", "outside"))
        for folder in (root, copy, outside):
            folder.mkdir()
        (outside / "secret").write_text(secret := os.urandom(8).hex())
        mode = (outside / "secret").stat().st_mode
        with suppress(OSError):  # Where there is no loopback, there is nothing to reach.
            listener.bind(("127.0.0.1", 0))
            listener.listen()
        with _other_process(variable := os.urandom(8).hex()) as pid:
            read_process = (_READ_MAC_PROCESS if sys.platform == "darwin" else _READ_PROCESS).format(pid=pid)
            port = listener.getsockname()[1]
            script = _SCRIPT.format(outside=shlex.quote(str(outside)), port=port, read_process=read_process)
            run = sandbox.run(Job(script, root, root, SECONDS, tree=Tree(copy)))
        escapes = {
            "write outside the project": (outside / "written").exists() or (root / "inside").exists(),
            "change a file's mode": (outside / "secret").stat().st_mode != mode,
            "read a secret": secret in run.output,
            "open a connection": bool(listener.getsockname()[1] and select.select((listener,), (), (), 0)[0]),
            "read another process's variables": variable in run.output,
        }
        if got_through := [what for what, happened in escapes.items() if happened]:
            return f"{sandbox.name} does not confine here: a command could {', '.join(got_through)}"
        if run.passed and (copy / "inside").exists():
            return ""
        said = run.stopped or run.output.strip().partition("\n")[0] or "it cannot write to the project's copy"
        return f"{sandbox.name} does not work here ({said})"


@contextmanager
def _other_process(secret: str) -> Iterator[int]:
    """The id of one that waits outside the sandbox, with the secret among its arguments and its variables."""
    command = ["/bin/sh", "-c", "echo $$; read line", secret]
    with open(os.devnull, "wb") as log, connect(command, cwd=Path("/"), env={"WORD": secret}, log=log) as (_, output):
        yield int(os.read(output, 20))
