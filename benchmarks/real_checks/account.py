"""A scratch user, with a home folder and one project in it."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.real_checks.kinds import RealProject

_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
)
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_PROGRAMS = {"npm": "node", "pnpm": "node", "go": "go", "cargo": "cargo", "cmake": "cmake"}
PYTHON = Path(sys.executable).resolve()


class TimedRun(NamedTuple):
    status: int | None  # None if it ran out of time
    seconds: float
    stdout: str
    stderr: str


class ScratchAccount:
    def __init__(self, data: Path, project: RealProject) -> None:
        self.project = project
        self.folder = data / "cases" / project.name
        self.home = self.folder / "home"
        self.root = self.home / "src" / project.name
        self.variables = self._variables()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Another run of the benchmark waits, since it would restore the project under this one's feet."""
        self.folder.parent.mkdir(exist_ok=True)
        with open(f"{self.folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def run(self, command: list[str], seconds: float, **variables: str) -> TimedRun:
        # Files, since a process that is left behind would hold a pipe open.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
            start = time.monotonic()
            process = subprocess.Popen(
                command, cwd=self.root, env=self.variables | variables, start_new_session=True, **streams
            )
            try:
                status = process.wait(seconds)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                taken = time.monotonic() - start
                _end(process)
            stdout.seek(0)
            stderr.seek(0)
            return TimedRun(status, taken, *(file.read().decode(errors="replace") for file in (stdout, stderr)))

    def _variables(self) -> dict[str, str]:
        """As in the user's shell."""
        tool = self.project.toolchain.name
        variables = {name: os.environ[name] for name in _CERTIFICATES if name in os.environ}
        path = [str(self.home / ".local/bin"), _folder_of(tool), *_SYSTEM_PATH]
        if tool == "pip":
            variables["VIRTUAL_ENV"] = str(self.root / ".venv")
            path.insert(0, str(self.root / ".venv/bin"))
        if tool == "cargo":
            variables["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
        return variables | {"HOME": str(self.home), "PATH": os.pathsep.join(dict.fromkeys(path)), "LANG": "C.UTF-8"}


def _folder_of(tool: str) -> str:
    """Where the compiler or interpreter is that the tool needs."""
    if tool not in _PROGRAMS:
        return str(PYTHON.parent)
    if found := shutil.which(_PROGRAMS[tool]):
        return str(Path(found).parent)
    raise SystemExit(f"{_PROGRAMS[tool]} is not on PATH.")


def _end(process: subprocess.Popen[bytes]) -> None:
    """Asks first, so that cc can stop its own children and remove its trial copy."""
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
