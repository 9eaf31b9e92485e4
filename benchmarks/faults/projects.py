"""The real packages that the cases are made from, and how to fetch and test them."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    name: str
    language: str
    check: str
    sources: str  # globs for the code that may get a bug
    releases: str = "debian"  # the oldest first; bugs are planted in the last
    held_back: bool = False  # never looked at while tuning


PYTEST = "PYTHONPATH=src python -m pytest -q -o addopts= -p no:cacheprovider"
TAPE = "tape 'test/*.js'"
GO = "go test -vet=off ."
PACKAGES = (
    Package("sqlparse", "python", f"{PYTEST} tests", "sqlparse/**/*.py", "0.4.2 0.4.3 0.4.4 0.5.0 0.5.1 0.5.2 0.5.3"),
    Package("click", "python", f"{PYTEST} tests", "src/**/*.py", "8.1.3 8.1.4 8.1.5 8.1.6 8.1.7"),
    Package("toolz", "python", f"{PYTEST} toolz", "toolz/*.py", "0.12.0 0.12.1"),
    Package("parse", "python", PYTEST, "parse.py", "1.19.0 1.19.1 1.20.0 1.20.1 1.20.2"),
    Package(
        "cachetools",
        "python",
        "PYTHONPATH=src python -m unittest",
        "src/**/*.py",
        "5.2.0 5.2.1 5.3.0 5.4.0 5.5.0 5.5.1",
    ),
    Package("qs", "node", TAPE, "lib/*.js", "6.10.1 6.10.2 6.10.3 6.10.4 6.10.5 6.11.0 6.11.1 6.11.2 6.12.0 6.12.1"),
    Package("minimist", "node", TAPE, "index.js", "1.2.0 1.2.2 1.2.3 1.2.5 1.2.6 1.2.7 1.2.8"),
    Package("golang-github-spf13-pflag-dev", "go", GO, "*.go"),
    Package("golang-github-dustin-go-humanize-dev", "go", GO, "*.go"),
    Package("jsmn", "c", "make -B test_default", "jsmn.h"),
    Package(
        "tomlkit",
        "python",
        f"{PYTEST} tests --ignore tests/test_toml_tests.py",
        "tomlkit/*.py",
        "0.11.1 0.11.2 0.11.3 0.11.4 0.11.5 0.11.6 0.11.7 0.11.8 0.12.0 0.12.1 0.12.2 0.12.3 0.12.4 0.12.5",
        True,
    ),
    Package(
        "voluptuous", "python", f"{PYTEST} voluptuous/tests/tests.py", "voluptuous/*.py", "0.14.0 0.14.1 0.14.2", True
    ),
    Package("shell-quote", "node", TAPE, "*.js", "1.7.1 1.7.2 1.7.3 1.7.4 1.8.0 1.8.1 1.8.2", True),
    Package("object-inspect", "node", TAPE, "index.js", "1.12.0 1.12.1 1.12.2 1.12.3 1.13.1 1.13.2 1.13.3", True),
    Package("golang-github-gorilla-mux-dev", "go", GO, "*.go", held_back=True),
    Package(
        "cjson",
        "c",
        "gcc -o unit tests/misc_tests.c tests/unity/src/unity.c -lm && ./unit",
        "cJSON.c",
        held_back=True,
    ),
)
_PYTHON_TOOLS = "pip pytest==7.4.4 pyyaml setuptools wheel flit_core hatchling poetry-core"
_NODE_TOOLS = (
    "tape@5 side-channel for-each has-symbols iconv-lite@0.5 safer-buffer mock-property has-override-mistake "
    "has-property-descriptors es-value-fixtures object-inspect has-proto has-bigints has-tostringtag "
    "make-arrow-function string.prototype.repeat globalthis semver@6 error-cause functions-have-names ajv"
)
_DEBIAN = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main"
)


def environment(data: Path) -> dict[str, str]:
    """For the checks."""
    path = os.pathsep.join((f"{data}/tools/venv/bin", f"{data}/tools/node_modules/.bin", os.environ["PATH"]))
    return {
        **os.environ,
        "PATH": path,
        "NODE_PATH": f"{data}/tools/node_modules",
        "PYTHONDONTWRITEBYTECODE": "1",
        "GOTOOLCHAIN": "local",
    }


def install_tools(data: Path) -> None:
    tools = data / "tools"
    if not (tools / "done").exists():
        (tools / "apt/partial").mkdir(parents=True, exist_ok=True)
        (tools / "sources.list").write_text(f"{_DEBIAN}\n")
        run(tools, "uv", "venv", "-q", "--clear", "--python", sys.executable, "venv")
        run(tools, "uv", "pip", "install", "-q", "--python", "venv/bin/python", *_PYTHON_TOOLS.split())
        run(tools, "npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", *_NODE_TOOLS.split())
        run(tools, *_apt(tools), "update")
        (tools / "done").touch()


def release(data: Path, package: Package, version: str) -> Path:
    """The folder of an unpacked release, fetched if need be."""
    folder = data / "releases" / f"{package.name}-{version}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            shutil.move(_fetch(data / "tools", package, version, Path(scratch)), folder)
    return folder


def _fetch(tools: Path, package: Package, version: str, scratch: Path) -> Path:
    name = package.name
    if package.language == "go":
        run(scratch, "apt-get", "download", name)
        run(scratch, "dpkg-deb", "-x", next(scratch.glob("*.deb")), ".")
        folder = min(scratch.glob("usr/share/gocode/**/*.go"), key=lambda path: len(path.parts)).parent
        if not (folder / "go.mod").exists():
            (folder / "go.mod").write_text(f"module {str(folder).partition('/gocode/src/')[2]}\n")
        return folder
    if package.language == "c":
        with suppress(subprocess.CalledProcessError):  # Only upstream's own archive is needed.
            run(scratch, *_apt(tools), "source", "--download-only", name)
    elif package.language == "node":
        run(scratch, "npm", "pack", f"{name}@{version}")
    else:
        options = ("--no-deps", "--no-build-isolation", "--no-binary", name)
        run(scratch, tools / "venv/bin/pip", "download", *options, f"{name}=={version}")
    archive = next(path for path in scratch.glob("*.t*z*") if ".debian." not in path.name and path.suffix != ".asc")
    run(scratch, "tar", "xf", archive, "--no-same-owner")
    return next(path for path in scratch.iterdir() if path.is_dir())


def _apt(tools: Path) -> list[str]:
    return apt(tools / "sources.list", tools / "apt")


def apt(sources: Path, state: Path) -> list[str]:
    """With a list of sources of its own, so that the system's stays as it is."""
    options = (f"Dir::Etc::sourcelist={sources}", "Dir::Etc::sourceparts=-", f"Dir::State::lists={state}")
    return ["apt-get", *(f"-o{option}" for option in (*options, f"Dir::Cache={state}"))]


def run(cwd: Path, *command: str | Path) -> None:
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)
