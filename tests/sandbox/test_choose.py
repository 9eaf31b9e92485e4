import uuid

import pytest

from cc.base.process import run_limited
from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.sandbox.choose import diagnose, open_sandbox
from cc.sandbox.confine import files as landlock_files
from tests.support.doubles import RecordingUser, write_files
from tests.support.sandboxes import running


@pytest.fixture
def forbidden(tmp_path, monkeypatch):
    """bubblewrap is installed, but may not make a namespace."""
    write_files(tmp_path, {"bin/bwrap": "#!/bin/sh\necho 'bwrap: no permission to create a namespace' >&2; exit 1\n"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(landlock_files, "landlock_version", lambda: 0)


def test_bubblewrap_is_probed_by_running_it(forbidden):
    works, words = diagnose(Settings())
    assert (works, "no permission to create a namespace" in words) == (False, True)


@pytest.mark.parametrize("reachable", [True, False])
def test_yes_alone_never_falls_back_to_local(forbidden, reachable):
    with pytest.raises(Error, match="cc config set sandbox local"):
        open_sandbox(Settings(), RecordingUser(assume_yes=True, reachable=reachable))


def test_local_needs_the_setting_or_a_yes_in_person(forbidden):
    assert open_sandbox(Settings(), RecordingUser([True])).name == "local"
    assert not open_sandbox(Settings(sandbox="local"), RecordingUser()).isolated
    with pytest.raises(Error):
        open_sandbox(Settings(sandbox="bubblewrap"), RecordingUser([True]))


def test_a_plugin_is_found_by_name_and_a_typo_gets_the_nearest(user):
    assert open_sandbox(Settings(sandbox="jail"), user, {"jail": lambda: "the jail"}) == "the jail"
    with pytest.raises(Error, match="Did you mean 'bubblewrap'"):
        open_sandbox(Settings(sandbox="bublewrap"), user)


def test_endless_output_is_stopped():
    finished = run_limited(["yes"], timeout=60, max_output=1000)
    assert (len(finished.output), "1,000 bytes" in finished.stopped, finished.passed) == (1000, True, False)


def test_a_child_that_holds_the_pipe_neither_delays_the_end_nor_survives():
    name = f"sleeper-{uuid.uuid4().hex}"
    finished = run_limited(["bash", "-c", f"(exec -a {name} sleep 600) & echo out; echo err >&2; exit 3"], timeout=60)
    assert (finished, running(name)) == ((3, "out\nerr\n", ""), False)
