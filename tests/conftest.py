import os
import socket
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.doubles import RecordingUser
from tests.support.program import BIN, run_cc
from tests.support.server import ScriptedServer

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")

REAL_HOME = Path.home()
# Everything else is dropped, so no test sees a real key, proxy, tmux or CI runner.
KEPT = ("PATH", "LD_LIBRARY_PATH", "TMPDIR", "PYTEST_", "CC_TEST_", "HF_HUB_", "PYENV_", "RUSTUP_", "JAVA_HOME")
KEPT_FOR_DOWNLOADS = ("SSL_CERT_", "REQUESTS_CA_BUNDLE", "PIP_", "UV_")


@pytest.fixture(scope="session")
def closed_port():
    """A loopback port of our own that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, closed_port):
    """A scratch home folder and a clean environment."""
    folder = tmp_path_factory.mktemp("home")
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
        **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()},
    }.items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty current folder."""
    folder = tmp_path / "project"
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
def open_session(project, user):
    """Makes a session below the command line: `open_session("ask", max_steps=2)`."""
    from cc.base.settings.load import load_settings
    from cc.tasks.session import Session

    sessions = []

    def open_session(command="ask", **overrides):
        sessions.append(Session(command, load_settings(project, overrides, user.warn), user))
        return sessions[-1]

    yield open_session
    for session in sessions:
        session.close()


@pytest.fixture
def write_settings(home):
    """Writes the user's own settings file."""

    def write_settings(text):
        from cc.base.settings.load import user_file

        user_file().parent.mkdir(parents=True, exist_ok=True)
        user_file().write_bytes(text.encode() if isinstance(text, str) else text)
        return user_file()

    return write_settings
