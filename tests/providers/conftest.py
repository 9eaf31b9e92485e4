from types import SimpleNamespace

import pytest

from cc.base.settings.load import load_settings
from cc.providers import remote
from cc.providers.choose import open_provider
from tests.providers.dialects import DIALECTS, json_reply
from tests.support.server import ScriptedServer


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return DIALECTS[request.param]


@pytest.fixture
def bare_server():
    """A scripted server that no setting points at."""
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are not really made."""
    waits = []
    monkeypatch.setattr(remote, "time", SimpleNamespace(sleep=waits.append, monotonic=remote.time.monotonic))
    return waits


@pytest.fixture
def keys():
    """The keys that the redactor was told of."""
    return []


@pytest.fixture
def open_model(project, user, keys, waits):
    """Opens the provider that the environment, the files and these flags name."""
    opened = []

    def open_model(command="ask", **flags):
        opened.append(open_provider(load_settings(project, flags, user.warn), command, user, keys.append))
        return opened[-1]

    yield open_model
    for provider in opened:
        if isinstance(provider, remote.RemoteProvider):
            provider.close()


@pytest.fixture
def connect(open_model, server):
    """A provider that speaks the dialect to `server`, which has seen no request yet."""

    def connect(dialect, model="m", **flags):
        provider = open_model(model=f"{dialect.provider}/{model}", base_url=server.origin + dialect.path, **flags)
        if dialect.provider == "ollama":
            server.script(json_reply({}))
            assert provider.info.window
            server.requests.clear()
        return provider

    return connect
