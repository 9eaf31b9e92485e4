"""Real Podman, on an image made from this machine's own shell."""

import re
import shutil
import socket
import subprocess
import tarfile
import uuid

import pytest

from cc.base.settings.schema import Settings
from cc.core.sandbox import Job, Tree
from cc.sandbox.container import Container
from tests.support.doubles import write_files
from tests.support.sandboxes import running

pytestmark = pytest.mark.skipif(not shutil.which("podman"), reason="Podman is not installed")


@pytest.fixture
def container(tmp_path):
    programs = {f"bin/{name}": shutil.which(name) for name in ("sh", "bash", "cat", "sleep")}
    linked = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True).stdout
    with tarfile.open(tmp_path / "image.tar", "w", dereference=True) as image:
        for name, path in (programs | {path: path for path in re.findall(r"(/\S+) \(", linked)}).items():
            image.add(path, name)
    name = f"localhost/cc-test-{uuid.uuid4().hex}"
    subprocess.run(["podman", "import", tmp_path / "image.tar", name], capture_output=True)
    try:
        plain = subprocess.run(
            ["podman", "run", "--rm", "--pull=never", "--network=none", name, "/bin/sh", "-c", ":"],
            capture_output=True,
            text=True,
        )
        if plain.returncode:
            pytest.skip(f"Podman cannot run a container here: {plain.stderr.strip()}")
        yield Container(Settings(container_image=name))
    finally:
        subprocess.run(["podman", "rmi", "--force", name], capture_output=True)


def test_a_job_is_confined_sees_its_tree_at_the_projects_path_and_ends(container, project, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    write_files(project, {"file": "original\n", "deps/lib": "shared\n"})
    write_files(tmp_path / "copy", {"file": "edited\n", ".env": "hunter2\n"})
    name = f"sleeper-{uuid.uuid4().hex}"
    assert container.problem() == ""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = f"""cat {project}/file deps/lib .env; echo $OPENAI_API_KEY; echo new > made; test -w deps/lib && echo leak
            : > /dev/tcp/127.0.0.1/{listener.getsockname()[1]} && echo leak"""
        output = container.run(Job(command, project, project, 60, (".env",), Tree(tmp_path / "copy", ("deps",)))).output
    assert output.startswith("edited\nshared\n")
    assert not re.search("hunter2|leak", output)
    assert ((tmp_path / "copy/made").exists(), (project / "made").exists()) == (True, False)
    assert container.run(Job(f"exec -a {name} sleep 600", project, project, 2)).stopped
    assert not running(name)
