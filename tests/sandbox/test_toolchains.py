"""Real tools find their environments, builds and caches in a trial, and no run writes to the project."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest

from cc.base.settings.schema import Settings
from cc.checks.runner import CheckRunner
from cc.core.errors import Error
from cc.sandbox import local
from cc.sandbox.choose import open_sandbox
from cc.text.secrets.redactor import Redactor
from cc.workspace.trial import copying
from cc.workspace.trial.sandbox import TrialSandbox
from tests.support.doubles import git, make_repository, write_files
from tests.support.sandboxes import BOTH, require
from tests.support.server import call

PYTHON = {
    ".gitignore": ".venv\n.tox\nuv.lock\n__pycache__\n",
    "src/shop/__init__.py": "VALUE = 1\n",
    "check.py": "import shop\nassert shop.VALUE == 2\n",
}
PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
BACKEND = """
import os, tarfile, zipfile
def build_sdist(sdist_directory, config_settings=None):
    with tarfile.open(f"{sdist_directory}/shop-1.tar.gz", "w:gz") as archive:
        for name in ("pyproject.toml", "src"):
            archive.add(name, f"shop-1/{name}")
    return "shop-1.tar.gz"
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{wheel_directory}/shop-1-py3-none-any.whl", "w") as wheel:
        wheel.write("src/shop/__init__.py", "shop/__init__.py")
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return "shop-1-py3-none-any.whl"
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def statuses(root):
    """Even a write of the same bytes shows in these."""
    paths = (path for path in root.rglob("*") if ".git" not in path.relative_to(root).parts)
    return {path: path.lstat().st_ctime_ns for path in paths}


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True)


@pytest.fixture(params=BOTH)
def prove(request, cc, server, project, monkeypatch):
    """Has a scripted model change a 1 into a 2."""
    require(request.param)
    monkeypatch.setenv("CC_SANDBOX", request.param)

    def prove(check, path="src/shop/__init__.py"):
        before = statuses(project)
        server.script(call("edit_file", path=path, old="= 1", new="= 2"), "Done.")
        result = cc("fix", "--json", "--", check)
        assert result.out, result.err
        assert json.loads(result.out)["proven"], result.err
        assert statuses(project) == before

    return prove


@pytest.fixture
def uv_project(project, monkeypatch):
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    system = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    make_repository(project, PYTHON | {"pyproject.toml": PROJECT + system})


@needs("uv")
@pytest.mark.parametrize("is_fresh", [True, False])
def test_uv_run(prove, uv_project, is_fresh):
    if not is_fresh:
        assert shell("uv sync --offline").returncode == 0
    prove("uv run --offline python check.py")


@needs("uv")
@pytest.mark.parametrize("sandbox", BOTH)
def test_verify_makes_the_environment_of_a_fresh_clone_from_the_older_code(cc, uv_project, project, sandbox):
    require(sandbox)
    write_files(project, {"src/shop/__init__.py": "VALUE = 2\n"})
    result = cc("verify", "--json", "--", "uv run --offline python check.py", env={"CC_SANDBOX": sandbox})
    assert result.code == 0, result.err
    assert not (project / ".venv").exists()


@needs("poetry")
def test_poetry_finds_the_environment_in_its_cache(prove, project, home, monkeypatch):
    monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
    make_repository(project, PYTHON | {"pyproject.toml": PROJECT})
    assert shell("poetry install").returncode == 0
    environments = sorted((home / ".cache/pypoetry/virtualenvs").iterdir())
    prove("poetry run python check.py")
    assert sorted((home / ".cache/pypoetry/virtualenvs").iterdir()) == environments
    assert shell("poetry run python -c 'import shop; print(shop.__file__)'").stdout.startswith(str(project))


@needs("pipenv")
def test_pipenv_finds_its_environment(prove, project, home):
    make_repository(project, {"Pipfile": "[packages]\n", "shop.py": "VALUE = 1\n"})
    assert shell(f"pipenv --python {sys.executable}").returncode == 0
    [environment] = (home / ".local/share/virtualenvs").iterdir()
    write_files(environment, {"bin/check": f"#!{environment}/bin/python\nassert '= 2' in open('shop.py').read()\n"})
    (environment / "bin/check").chmod(0o755)
    prove("pipenv run check", "shop.py")
    assert list(environment.parent.iterdir()) == [environment]


@needs("tox")
@pytest.mark.parametrize("prove", ["landlock"], indirect=True)  # It is slow, and this is the harder sandbox.
def test_tox_builds_from_the_source_archive_in_a_fresh_clone(prove, project, tmp_path, monkeypatch):
    """A folder stands for the package index, and only the run outside the sandbox has it."""
    (index := tmp_path / "index").mkdir()
    with zipfile.ZipFile(index / "backend-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("backend.py", BACKEND)
        wheel.writestr("backend-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: backend\nVersion: 1\n")
        wheel.writestr("backend-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("backend-1.dist-info/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(index))
    system = '[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n'
    files = {"pyproject.toml": PROJECT + system, "tox.ini": "[testenv]\ncommands = python check.py\n"}
    make_repository(project, PYTHON | files)
    prove("tox -q -e py")


@needs("cmake")
@needs("ninja")
@pytest.mark.parametrize(
    ("generator", "project"),
    [("Unix Makefiles", "my shop"), ("Ninja", "my shop"), ("Ninja", "linked")],
    indirect=["project"],
)
def test_a_configured_cmake_folder_builds_the_trial(prove, project, home, monkeypatch, generator):
    if project.name == "linked":  # CMake records the path by which the user has come.
        (home / "link").symlink_to(project)
        monkeypatch.setenv("PWD", str(home / "link"))
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(shop C)\nenable_testing()\nadd_library(shop SHARED shop.c)\n"
    lists += "add_executable(check check.c)\ntarget_link_libraries(check shop)\nadd_test(NAME value COMMAND check)\n"
    sources = {"shop.c": '#include "value.h"\n', "check.c": "extern int value;\nint main() { return value != 2; }\n"}
    make_repository(
        project, {".gitignore": "build\n", "CMakeLists.txt": lists, "value.h": "int value = 1;\n", **sources}
    )
    assert shell(f"cmake -B build -G '{generator}' && cmake --build build && cmake --build build").returncode == 0
    prove("cmake --build build && ctest --test-dir build", "value.h")


def test_pytests_own_bytecode_does_not_lead_back_to_the_project(prove, project):
    test = "import shop, sys\ndef test_value():\n    assert sys._getframe().f_code.co_filename == __file__\n"
    files = {"shop.py": "VALUE = 1\n", "test_shop.py": test + "    assert shop.VALUE == 2\n"}
    make_repository(project, {".gitignore": "__pycache__\n.pytest_cache\n", **files})
    assert "1 failed" in shell("pytest -q").stdout
    prove("pytest -q", "shop.py")


def test_a_path_that_leaves_the_project_leads_where_it_does_in_the_shell(prove, project, tmp_path, write_settings):
    write_files(tmp_path, {"shared/wanted": "x = 2\n"})
    write_settings(f"sandbox_paths: [{tmp_path}/shared]")
    make_repository(project, {"value": "x = 1\n", "check.sh": "cmp ../project/value ../shared/wanted"})
    prove("sh check.sh", "value")


@pytest.fixture
def open_runner(open_trial, user):
    def open_runner(check, sandbox="landlock"):
        require("landlock")
        settings = Settings(sandbox=sandbox)
        trial = TrialSandbox(open_trial(), user, lambda: open_sandbox(settings, user), print, check)
        return CheckRunner(trial, settings, Redactor(), 240)

    return open_runner


@needs("go")
def test_go_finds_the_standard_library_built_and_leaves_the_cache_alone(open_runner, project, home):
    make_repository(project, {"go.mod": "module shop\n", "shop.go": 'package shop\n\nimport _ "unicode/utf8"\n'})
    assert "unicode/utf8" in shell("go build -v .").stderr
    before = statuses(home / ".cache/go-build")
    run = open_runner("go build -v .").run(probes=())
    assert run.passed
    assert run.output == "shop\n"
    assert statuses(home / ".cache/go-build") == before


@pytest.mark.parametrize("sandbox", ["landlock", "local"])
@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize("is_huge", [False, True])
def test_no_run_changes_a_large_ignored_folder(open_runner, project, monkeypatch, sandbox, confined, is_huge):
    make_repository(project, {".gitignore": "out\n"})
    write_files(project, {f"out/{number}": "old" for number in range(2001)})
    if is_huge:
        monkeypatch.setattr(copying, "LARGE_FILES", 2000)
    before = statuses(project)
    check = "echo new > out/1; chmod 0 out/2; mv out/3 out/moved; ln out/4 twin; mkdir -p out/made; rm -f out/[1-9]*"
    run = partial(open_runner(check, sandbox).run, confined=confined, probes=())
    if is_huge and (sandbox == "local" or not confined):
        with pytest.raises(Error, match=f"tried to write to {project}/out itself"):
            run()
    else:
        assert run().passed != is_huge
    assert statuses(project) == before


def test_the_first_run_is_free_but_for_the_project(open_runner, project, tmp_path, home):
    script = f"touch {tmp_path}/beside ~/at-home && mkdir -p {project} && cat {project}/value && rm {project}/value"
    make_repository(project, {"value": "read\n", "check.sh": script})
    runner = open_runner("sh check.sh")
    with pytest.raises(Error, match=f"tried to write to {project} itself"):
        runner.run(confined=False, probes=())
    assert all(path.exists() for path in (tmp_path / "beside", home / "at-home", project / "value"))
    assert "read" not in runner.run(confined=False, probes=(), blind=True).output.splitlines()


def test_the_first_run_leaves_no_socket_in_the_project(open_runner, project):
    make_repository(
        project, {"check.py": f"import os, socket\nos.chdir('{project}')\nsocket.socket(socket.AF_UNIX).bind('s')"}
    )
    assert "Read-only file system" in open_runner("python3 check.py").run(confined=False).output
    assert not (project / "s").exists()


@pytest.mark.parametrize("command", ["fix", "bisect", "verify"])
def test_a_check_that_reads_the_original_gets_no_verdict(cc, server, project, tmp_path, command):
    require("landlock")
    write_files(tmp_path, {"bin/bwrap": "#!/bin/sh\nexit 1\n"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    program = "cmp -s" if command == "bisect" else "cmp"
    make_repository(project, {"value": "2\n", "wanted": "2\n", "check.sh": f"{program} {project}/value wanted"})
    write_files(project, {"value": "1\n"})
    git(project, "commit", "-qam", "Break it")
    if command == "verify":
        write_files(project, {"value": "2\n"})
    result = cc(command, "--", "sh", "check.sh", env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
    assert result.code == 2
    assert "the check reads value in the project itself" in result.err


def test_an_environment_that_is_not_active_imports_from_the_copy(prove, project, home):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / ".virtualenvs/shop"], check=True)
    [packages] = home.glob(".virtualenvs/shop/lib/*/site-packages")
    (packages / "shop.pth").write_text(f"{project}/src\n")
    make_repository(project, PYTHON | {"check.sh": "~/.virtualenvs/shop/bin/python check.py"})
    prove("sh check.sh")


def test_with_no_guard_a_huge_folder_is_refused(open_runner, project, monkeypatch):
    make_repository(project, {".gitignore": "out\n", "out/file": ""})
    monkeypatch.setattr(copying, "LARGE_FILES", 0)
    monkeypatch.setattr(local, "_guard", lambda *arguments: [])
    with pytest.raises(Error, match="out is too large to copy"):
        open_runner("rm out/file").run(confined=False)
    assert (project / "out/file").exists()


def test_a_huge_node_modules_takes_caches_and_git_takes_objects(open_runner, project, monkeypatch):
    make_repository(
        project, {".gitignore": "node_modules\n", "node_modules/.vite-temp/old": "", "node_modules/a/b": ""}
    )
    write_files(project, {f"node_modules/a/{number}": "" for number in range(101)})
    monkeypatch.setattr(copying, "LARGE_FILES", 100)
    monkeypatch.setattr(copying, "_LARGE_IN_GIT", (0, 0))
    objects = git(project, "count-objects")
    check = "mkdir -p node_modules/.vite-temp && touch node_modules/.vite-temp/new made && cat node_modules/a/b"
    runner = open_runner(f"{check} && git add made && git commit -qm Made")
    assert runner.run(confined=False).passed
    assert runner.run().passed
    assert git(project, "count-objects") == objects


def test_an_editable_install_from_the_copy_is_pointed_back(open_runner, project, tmp_path, monkeypatch):
    make_repository(project, {"a.py": ""})
    pointer = Path(tmp_path, "environment/lib/python3/site-packages/shop.pth")
    pointer.parent.mkdir(parents=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "environment"))
    assert open_runner(f"pwd > {pointer}").run(confined=False).passed
    assert pointer.read_text() == f"{os.path.realpath(project)}\n"
