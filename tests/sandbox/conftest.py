import shlex
import sys

import pytest

from cc.base.settings.schema import Settings
from cc.core.sandbox import Job, Tree
from cc.sandbox.bubblewrap import Bubblewrap
from cc.sandbox.confine import files
from cc.sandbox.landlock import Landlock
from tests.support.sandboxes import require_bubblewrap, require_landlock


@pytest.fixture(params=["bubblewrap", "landlock", "landlock of Ubuntu 24.04"])
def confined(request, project, tmp_path, monkeypatch):
    """Runs a command on an empty copy, in each sandbox that is to behave alike."""
    kind = Bubblewrap if request.param == "bubblewrap" else Landlock
    if kind is Bubblewrap:
        require_bubblewrap()
    else:
        require_landlock()
    if "Ubuntu" in request.param:
        version = min(files.landlock_version(), 4)
        monkeypatch.setattr(files, "landlock_version", lambda: version)
    (tmp_path / "copy").mkdir()

    def confined(command="", *, python="", **settings):
        command = command or shlex.join([sys.executable, "-c", python])
        return kind(Settings(**settings)).run(Job(command, project, project, 60, tree=Tree(tmp_path / "copy"))).output

    return confined
