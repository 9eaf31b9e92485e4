import os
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


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Real Podman, on an image made from this machine's own shell."""
    if not shutil.which("podman"):
        pytest.skip("Podman is not installed")
    # By default Podman asks for higher limits than it has, which not every root may do. Low ones are enough.
    write_files(tmp_path, {"containers.conf": '[containers]\ndefault_ulimits = ["nofile=1024", "nproc=4096"]\n'})
    monkeypatch.setenv("CONTAINERS_CONF", str(tmp_path / "containers.conf"))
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
        command = f"""cat {project}/file deps/lib .env; echo $OPENAI_API_KEY; echo new > made
            test -w deps/lib && echo leak
            : > /dev/tcp/127.0.0.1/{listener.getsockname()[1]} && echo leak"""
        output = container.run(Job(command, project, project, 60, (".env",), Tree(tmp_path / "copy", ("deps",)))).output
    assert output.startswith("edited\nshared\n")
    assert not re.search("hunter2|leak", output)
    assert (tmp_path / "copy/made").exists()
    assert not (project / "made").exists()
    assert container.run(Job(f"exec -a {name} sleep 600", project, project, 2)).stopped
    assert not running(name)


@pytest.mark.parametrize("engine", ["podman", "docker"])
def test_the_engine_is_told_to_confine_the_job_and_to_remove_one_that_is_stopped(
    engine, project, tmp_path, monkeypatch
):
    log = tmp_path / "log"
    script = '#!/bin/sh\n[ "$1" = info ] && echo name=rootless && exit\n'
    script += f'echo "$*" >> {log}\n[ "$1" = rm ] || exec {shutil.which("yes")} {"y" * 999}\n'
    write_files(tmp_path, {f"bin/{engine}": script})
    (tmp_path / "bin" / engine).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("STAGE", "hunter2")
    job = Job("make", project, project, 60, tree=Tree(tmp_path / "copy", ("deps",)))
    assert Container(Settings(container_image="image", sandbox_env=("STAGE",))).run(job).stopped
    start, removal = (line.split() for line in log.read_text().splitlines())
    assert {
        *("--network=none", "--read-only", "--cap-drop=ALL", "--pull=never", "--env=STAGE", f"--name={removal[-1]}"),
        *(f"--volume={tmp_path}/copy:{project}:rw", f"--volume={project}/deps:{project}/deps:ro"),
    } <= set(start[: start.index("image")])
    assert f"--user={'0:0' if engine == 'docker' else f'{os.getuid()}:{os.getgid()}'}" in start
    assert removal[:2] == ["rm", "--force"]
