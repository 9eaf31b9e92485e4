import os

import pytest

from tests.support.doubles import write_files
from tests.support.shells import Shell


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


@pytest.fixture
def model(server):
    server.default = "The widget is missing.\nRun:\n$ build again"
    return server
