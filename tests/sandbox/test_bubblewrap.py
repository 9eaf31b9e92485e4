import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from cc.base.settings.schema import Settings
from cc.core.sandbox import Job, Tree
from cc.sandbox.bubblewrap import Bubblewrap
from cc.workspace.hidden import hidden_files
from cc.workspace.project import Project
from tests.support.doubles import git, make_repository, write_files
from tests.support.sandboxes import require_bubblewrap, running


@pytest.fixture
def run(project):
    require_bubblewrap()

    def run(command, root=project, timeout=60, **settings):
        job = Job(command, root, root, timeout, hidden_files(Project(root), command))
        return Bubblewrap(Settings(**settings)).run(job)

    return run


def test_only_scratch_space_is_writable_and_it_does_not_last(run, project, home):
    write_files(project, {"file": "x"})
    assert not run("test -w file || test -w . || test -w /usr || test -w /etc || test -w /").passed
    assert run("touch ~/made /tmp/made && grep -q 'CapEff:.0*$' /proc/self/status").passed
    assert not (home / "made").exists()


def test_there_is_no_network_unless_it_is_allowed(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f": > /dev/tcp/127.0.0.1/{listener.getsockname()[1]}"
        assert (run(connect).passed, run(connect, sandbox_network=True).passed) == (False, True)


def test_credentials_in_the_environment_are_absent(run, monkeypatch):
    for name in ("OPENAI_API_KEY", "DATABASE_URL", "SSH_AUTH_SOCK", "TMUX", "PYTHON_KEYRING_PASSWORD"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("GOFLAGS", "-x=https://me:hunter2@example.com")
    assert "hunter2" not in run("cat /proc/*/environ").output
    assert run("echo $DATABASE_URL", sandbox_env=("DATABASE_*",)).output == "hunter2\n"


def test_toolchains_in_the_home_folder_work_and_credentials_there_are_absent(run, home, monkeypatch):
    secrets = (".ssh/id_ed25519", ".aws/credentials", ".cargo/credentials.toml", ".local/share/keyrings/x", "sdk/.env")
    write_files(home, dict.fromkeys(secrets, "hunter2"))
    tool = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/data"\n'
    write_files(home, {"sdk/bin/tool": tool, "sdk/lib/data": "works", ".local/lib/x": "", ".local/bin/x": ""})
    (home / "sdk/bin/tool").chmod(0o755)
    (home / ".local/bin/tool").symlink_to("../../sdk/bin/tool")
    monkeypatch.setenv("PATH", f"{home}:{home}/.cargo/bin:{home}/.local/bin:{os.environ['PATH']}")
    assert run("tool; grep -r hunter2 ~").output == "works"
    assert run(f"{sys.executable} -c 'import pytest'").passed


def test_run_in_the_home_folder_a_command_sees_no_program_data(run, home):
    write_files(home, {".config/tool/hosts": "hunter2", "notes/todo": "visible"})
    assert run("cat .config/tool/hosts notes/todo 2>/dev/null", root=home).output == "visible"


def test_sockets_are_out_of_reach(run, project, home, monkeypatch):
    for folder in (home, project):
        monkeypatch.chdir(folder)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind("agent.sock")
            assert not run(f"test -S {folder}/agent.sock").passed


def test_a_folder_that_the_user_names_can_be_read(run, tmp_path):
    write_files(tmp_path, {"data/file": "x"})
    assert not run("cat ../data/file").passed
    assert run("cat ../data/file", sandbox_paths=(str(tmp_path / "data"),)).output == "x"


def test_git_works_in_a_linked_work_tree_and_shows_no_masked_file_as_changed(run, project, tmp_path):
    make_repository(project, {"tls.key": "hunter2\n"})
    git(project, "worktree", "add", "-q", tmp_path / "linked")
    assert run("git diff && git log --format=%s", root=tmp_path / "linked").output == "Start\n"
    assert "hunter2" not in run("cat tls.key").output


@pytest.mark.parametrize("ending", ["sleep 600", "true"])
def test_no_child_outlives_the_job_even_in_a_session_of_its_own(run, ending):
    name = f"sleeper-{uuid.uuid4().hex}"
    finished = run(f"setsid bash -c 'exec -a {name} sleep 600' & {ending}", timeout=60 if ending == "true" else 0.3)
    assert ("time limit" in finished.stopped, running(name)) == (ending != "true", False)


@pytest.mark.skipif(os.getuid() != 0, reason="every other test already runs without root")
@pytest.mark.parametrize("native", [True, False])
def test_an_overlay_works_for_a_user_who_is_not_root(run, native):
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    write_files(folder, {"project/file": "old", "upper/.keep": "", "work/.keep": ""})
    subprocess.run(["chown", "-R", "65534:65534", folder], check=True)
    sandbox = Bubblewrap(Settings())
    sandbox._mounts_overlays = native and sandbox._mounts_overlays
    root, layer = folder / "project", Tree(folder / "upper", work=folder / "work")
    if not (pid := os.fork()):
        try:
            os.setgroups([])
            os.setgid(65534)
            os.setuid(65534)
            os.environ.update(HOME=str(folder / "home"), PATH="/usr/bin:/bin")
            tempfile.tempdir = str(folder)
            if sandbox.can_overlay(root, layer):
                os._exit(sandbox.run(Job("id -u > file", root, root, 60, tree=layer)).status)
            os._exit(77)
        finally:
            os._exit(1)
    try:
        if (status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])) == 77:
            pytest.skip("only root may mount an overlay here")
        assert (status, (root / "file").read_text(), (layer.folder / "file").read_text()) == (0, "old", "65534\n")
    finally:
        shutil.rmtree(folder)
