import json
import os
import re
import select
import socket
import subprocess
import sys
import uuid

import pytest

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.sandbox import Job, Tree
from cc.sandbox import choose, seatbelt
from cc.sandbox.confine import files as landlock_files
from cc.sandbox.landlock import Landlock
from cc.sandbox.rule_sandbox import Rules
from cc.sandbox.seatbelt import Seatbelt
from cc.workspace.trial import copying
from tests.support.doubles import make_repository, write_files
from tests.support.sandboxes import running
from tests.support.server import call

needs_landlock = pytest.mark.skipif(bool(Landlock(Settings()).problem()), reason="this kernel has no Landlock")


@pytest.fixture(params=["newest", "that of Ubuntu 24.04"])
def run(request, project, tmp_path, monkeypatch):
    if request.param != "newest":
        version = min(landlock_files.landlock_version(), 4)
        monkeypatch.setattr(landlock_files, "landlock_version", lambda: version)
    (tmp_path / "copy").mkdir()

    def run(command, *, on_copy=True, seconds=60, **fields):
        job = Job(command, project, project, seconds, tree=Tree(tmp_path / "copy") if on_copy else None, **fields)
        return Landlock(Settings()).run(job)

    return run


def stand_in(tmp_path, monkeypatch, name, script):
    write_files(tmp_path, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
    (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")


@needs_landlock
def test_only_the_copy_is_written_and_nothing_private_is_read(run, project, home, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    write_files(home, {".ssh/id": "hunter2", "notes": "mine"})
    write_files(project, {"file": "hunter2"})
    output = run(
        f"""echo new > {project}/made; echo x > ~/a && echo x > $TMPDIR/a && pwd
        cat {home}/.ssh/id ../project/file /proc/{os.getpid()}/environ; env
        echo x > {home}/notes; rm -f {home}/notes; truncate -s 0 {home}/notes; ln {home}/notes hard
        echo x > ../project/b"""
    ).output
    assert (output.startswith(f"{project}\n"), "hunter2" in output, "PYTEST_CURRENT" in output) == (True, False, False)
    assert (os.listdir(tmp_path / "copy"), os.listdir(project), (home / "notes").read_text()) == (
        ["made"],
        ["file"],
        "mine",
    )


@needs_landlock
def test_no_connection_of_any_kind_leaves_it(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    places = [(2, 1, ("127.0.0.1", 0)), (2, 2, ("127.0.0.1", 0)), (1, 1, f"{folder}/a"), (1, 2, f"{folder}/b")]
    listeners = [socket.socket(family, kind) for family, kind, _ in [*places, (1, 1, None)]]
    for listener, address in zip(listeners, [*(place[2] for place in places), f"\0{uuid.uuid4()}"], strict=True):
        listener.bind(address)
        listener.listen() if listener.type == socket.SOCK_STREAM else None
    targets = [(int(one.family), int(one.type), one.getsockname()) for one in listeners]
    script = f"""import socket, contextlib
for family, kind, address in {targets!r}:
    for make in (lambda: socket.socket(family, kind), lambda: socket.socketpair(family, kind)[0]):
        with contextlib.suppress(OSError):
            (s := make()).connect(address); s.send(b'x')
socket.socketpair(); print('tried')"""
    try:
        assert run(f"{sys.executable} - <<'E'\n{script}\nE").output == "tried\n"
        assert not select.select(listeners, (), (), 0)[0]
        run(f"{sys.executable} - <<'E'\n{script}\nE", network=True)
        assert select.select(listeners, (), (), 0)[0] == listeners[:2]
    finally:
        for listener in listeners:
            listener.close()


@needs_landlock
def test_a_question_reads_the_project_without_its_secret_files(run, project):
    write_files(project, {"a/.env": "hunter2", "a/file": "one\n", "b/file": "two\n"})
    output = run("cat a/file b/file a/.env; ls -A a; touch c", on_copy=False, hidden=("a/.env",)).output
    assert (output.startswith("one\ntwo\n"), "hunter2" in output, (project / "c").exists()) == (True, False, False)


@needs_landlock
@pytest.mark.parametrize("ending", ["exit 3", "sleep 600"])
def test_no_process_outlives_the_job(run, ending):
    name = f"sleeper-{uuid.uuid4().hex}"
    finished = run(f"setsid bash -c 'exec -a {name} sleep 600' & sleep 0.3; {ending}", seconds=2)
    assert (finished.status == 3 or bool(finished.stopped), running(name)) == (True, False)


@needs_landlock
def test_auto_falls_to_it_and_doctor_names_the_cure_for_apparmor(tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "bwrap", "echo 'bwrap: setting up uid map: Permission denied'; exit 1")
    write_files(tmp_path, {"switch": "1\n"})
    monkeypatch.setattr(choose, "APPARMOR_SWITCH", tmp_path / "switch")
    works, words = choose.diagnose(Settings())
    assert (works, words.startswith("landlock"), "bwrap-userns-restrict" in words) == (True, True, True)


@needs_landlock
@pytest.mark.parametrize("pointer", ["app.pth", "__editable___app_finder.py"])
def test_a_patch_is_proven_on_the_copy_through_an_editable_install(cc, server, project, pointer):
    files = {
        ".gitignore": ".venv\n.env\n",
        "src/app/__init__.py": "VALUE = 1\n",
        "check.py": "import app; assert app.VALUE == 2",
    }
    make_repository(project, files)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    [packages] = project.glob(".venv/lib/*/site-packages")
    (packages / pointer).write_text(
        f"{project}/src\n" if pointer == "app.pth" else f"MAPPING = {{'app': '{project}/src/app'}}"
    )
    (project / ".env").write_text("mine")
    server.script(call("bash", command="sed -i s/1/2/ src/app/__init__.py; cat .en?"), "Done.")
    result = cc(
        "fix", "--json", "--yes", "--", f"{project}/.venv/bin/python", "check.py", env={"CC_SANDBOX": "landlock"}
    )
    report = json.loads(result.out)
    assert (result.code, report["proven"], ".env" in report["patch"]) == (0, True, False), result.err
    assert "cc hides this file" in server.requests[1].tool_results[0]
    assert (project / ".env").read_text() == "mine"


@needs_landlock
def test_a_workspace_package_is_taken_from_the_copy(project, open_trial, user, monkeypatch):
    from cc.core.changes import Content
    from cc.workspace.trial.sandbox import TrialSandbox

    monkeypatch.setattr(copying, "LARGE_FILES", 0)
    make_repository(project, {".gitignore": "node_modules\n", "packages/a/index.js": "old\n"})
    write_files(project, {"node_modules/dep/index.js": "dep\n", "node_modules/@me/.keep": ""})
    (project / "node_modules/@me/a").symlink_to("../../packages/a")
    (trial := open_trial()).write("packages/a/index.js", Content(b"new\n"))
    check = "cat node_modules/@me/a/index.js node_modules/dep/index.js"
    assert TrialSandbox(trial, user, lambda: Landlock(Settings()), print, check).run_check(60).output == "new\ndep\n"


@pytest.mark.parametrize(
    ("name", "program", "script"),
    [
        ("seatbelt", "sandbox-exec", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"'),
        (
            "bubblewrap",
            "bwrap",
            'case $1 in --help) exit;; esac; while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
        ),
    ],
)
def test_the_probe_refuses_a_back_end_that_does_not_confine(name, program, script, tmp_path, monkeypatch, user):
    stand_in(tmp_path, monkeypatch, program, script)
    with pytest.raises(Error, match="write outside the project, change a file's mode, read a secret, open a conn"):
        choose.open_sandbox(Settings(sandbox=name), user)


def test_no_path_can_change_seatbelts_profile(tmp_path):
    (odd := tmp_path / '") (allow default) ("').mkdir()
    _, _, profile, *parameters = Seatbelt(Settings()).wrapper(Rules([odd], [odd], [odd / ".env"], False), tmp_path)
    assert "allow default" not in profile
    assert "(deny default)" in profile
    assert sum(str(odd) in word for word in parameters) == 4


def test_seatbelt_opens_only_the_free_ports_and_the_allowed_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(seatbelt, "listening_ports", {"tcp": {5432, 11434}, "udp": None}.get)
    profile = Seatbelt(Settings()).wrapper(Rules([], [], [], False, (5432,)), tmp_path)[2]
    assert [line for line in profile.splitlines() if "network" in line] == [
        '(allow network-bind network-inbound (local tcp "localhost:*"))',
        '(allow network-outbound (remote tcp "localhost:*"))',
        '(deny network-outbound (remote tcp "localhost:5432"))',
        '(deny network-outbound (remote tcp "localhost:11434"))',
        '(allow network-outbound (remote tcp "localhost:5432"))',
    ]


@pytest.mark.parametrize("network", [False, True])
def test_seatbelt_gives_no_way_to_other_processes_variables(tmp_path, network):
    profile = Seatbelt(Settings()).wrapper(Rules([], [], [], network), tmp_path)[2]
    rules = [line for line in profile.splitlines() if "sysctl" in line]
    assert all(rule.startswith("(allow sysctl-read (sysctl-name") for rule in rules)
    allowed = re.findall(r'sysctl-name(?:-prefix)? "(.*?)"', profile)
    assert "kern.osrelease" in allowed
    assert [name for name in allowed if name.startswith("kern.proc") or "kern.procargs2".startswith(name)] == []
    assert profile.index("(deny process-info*)") < profile.index("process-info* (target same-sandbox)")
