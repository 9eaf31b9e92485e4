import itertools
import os
import signal
import socket
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.doubles import RecordingUser, write_files
from tests.support.program import BIN, run_cc
from tests.support.server import ScriptedServer
from tests.support.shells import Shell

pytest_plugins = ["tests.support.skips"]

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")

REAL_HOME = Path.home()
# Everything else is dropped, so no test sees a real key, proxy, tmux or CI runner.
KEPT = ("PATH", "LD_LIBRARY_PATH", "TMPDIR", "PYTEST_", "CC_TEST_", "HF_HUB_", "PYENV_", "RUSTUP_", "JAVA_HOME")
KEPT_FOR_DOWNLOADS = ("SSL_CERT_", "REQUESTS_CA_BUNDLE", "PIP_", "UV_")
FOLDER_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def closed_port():
    """A loopback port of our own that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(autouse=True, scope="session")
def ordinary_signals():
    """A run in the background or under nohup ignores these, and so would every program that a test starts."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)


@pytest.fixture
def new_folder(tmp_path_factory):
    """Makes folders that move to `ended` after the test. A sandbox is slow beside thousands of them."""
    base, folders = tmp_path_factory.getbasetemp(), []

    def new_folder(name):
        folders.append(tmp_path_factory.mktemp(f"{name}{next(FOLDER_NUMBERS)}", numbered=False))
        return folders[-1]

    yield new_folder
    (base / "ended").mkdir(exist_ok=True)
    for folder in folders:
        with suppress(FileNotFoundError, PermissionError):  # A test may have removed or locked its own.
            folder.rename(base / "ended" / folder.name)


@pytest.fixture
def tmp_path(new_folder):
    return new_folder("test")


@pytest.fixture(autouse=True)
def home(new_folder, monkeypatch, closed_port):
    """A scratch home folder and a clean environment."""
    folder = new_folder("home")
    for name in list(os.environ):
        if not name.startswith(KEPT + KEPT_FOR_DOWNLOADS):
            monkeypatch.delenv(name)
    identity = {"NAME": "Test", "EMAIL": "test@example.com"}
    for name, value in {
        "HOME": str(folder),
        "PATH": f"{BIN}:{os.environ['PATH']}",
        "LANG": "C.UTF-8",
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(REAL_HOME / ".rustup")),
        "OLLAMA_HOST": f"127.0.0.1:{closed_port}",
        "HF_ENDPOINT": f"http://127.0.0.1:{closed_port}",
        "GIT_CONFIG_NOSYSTEM": "1",
        "CC_DEBUG_TIMEOUT": "0",  # The experiments would add runs to every test of `cc fix`. tests/debug turns them on.
        **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()},
    }.items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture(autouse=True)
def project(request, tmp_path, monkeypatch):
    """An empty current folder. A test may give it another name, as an indirect parameter."""
    folder = tmp_path / getattr(request, "param", "project")
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def server(home, monkeypatch):
    """A scripted server, set as the model."""
    with ScriptedServer() as server:
        monkeypatch.setenv("CC_MODEL", "openai-compatible/scripted")
        monkeypatch.setenv("CC_BASE_URL", server.url)
        yield server


@pytest.fixture
def cc():
    """Runs the real program with no terminal: `cc("ask", "why", stdin="...", env={...})`."""
    return run_cc


@pytest.fixture
def user():
    return RecordingUser()


@pytest.fixture
def open_runtime(project, user):
    """Makes a runtime below the command line: `open_runtime("ask", max_steps=2)`."""
    from cc.agent.runtime import Runtime
    from cc.base.settings.load import load_settings

    runtimes = []

    def open_runtime(command="ask", **overrides):
        runtimes.append(Runtime(command, load_settings(project, overrides, user.warn), user))
        return runtimes[-1]

    yield open_runtime
    for runtime in runtimes:
        runtime.close()


@pytest.fixture
def write_settings(home):
    """Writes the user's own settings file."""

    def write_settings(text):
        from cc.base.settings.load import user_file

        user_file().parent.mkdir(parents=True, exist_ok=True)
        user_file().write_bytes(text.encode() if isinstance(text, str) else text)
        return user_file()

    return write_settings


@pytest.fixture
def go_cache(home, monkeypatch, tmp_path_factory):
    """One for all tests, since filling it takes longer than they do."""
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp().parent / "go-cache"))


@pytest.fixture
def open_trial(project):
    """Call it once the project's files are there."""
    from cc.workspace.project import Project
    from cc.workspace.trial.trial import Trial

    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Trial(Project(project))))


@pytest.fixture
def open_shell(home, project):
    """Starts a real shell in a real tmux. `build` is on its PATH, and fails."""
    write_files(home, {"bin/build": '#!/bin/sh\necho "compiling $*"\necho "error: no such widget"\nexit 3\n'})
    (home / "bin/build").chmod(0o755)
    os.environ["PATH"] = f"{home / 'bin'}:{os.environ['PATH']}"
    shells = []

    def open_shell(name, **options):
        shells.append(Shell(name, home, **options))
        shells[-1].wait_for_prompt()
        return shells[-1]

    yield open_shell
    for shell in shells:
        shell.close()
