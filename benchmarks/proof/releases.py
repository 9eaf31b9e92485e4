"""Fetches the tools, and the releases as trees."""

import json
import re
import shutil
import subprocess
import tempfile
import tomllib
from itertools import product
from pathlib import Path

from benchmarks.faults import projects
from benchmarks.proof.packages import Package
from benchmarks.proof.trees import Tree, read_tree

_PYTHON_TOOLS = "ruff mypy setuptools-scm"
_NODE_TOOLS = "mocha@10 jest@29 chai@4 eslint@8 typescript@5 is-buffer@2 dequal fast-deep-equal"
_SOURCE = "{} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian {} main\n"
_PACKAGING = re.compile(r"\.egg-info/|^(PKG-INFO|Cargo\.(lock|toml\.orig)|\.cargo[\w-]*\.json)$|^(debian|\.pc)/")
_IGNORED = "\n/target/\n/build/\n/Cargo.lock\n__pycache__/\n.*_cache/\n*.o\n*.out\n"


def install_tools(data: Path) -> None:
    projects.install_tools(data)
    tools = data / "tools"
    if not (tools / "suites.done").exists():
        (tools / "suites/partial").mkdir(parents=True, exist_ok=True)
        sources = product(("deb", "deb-src"), ("bullseye", "bookworm", "trixie"))
        (tools / "suites.list").write_text("".join(_SOURCE.format(*source) for source in sources))
        projects.run(tools, "uv", "pip", "install", "-q", "--python", "venv/bin/python", *_PYTHON_TOOLS.split())
        projects.run(tools, "npm", "install", "--prefix", ".", "--ignore-scripts", "--no-audit", *_NODE_TOOLS.split())
        projects.run(tools, *_apt(tools), "update")
        (tools / "suites.done").touch()


def release(data: Path, package: Package, version: str) -> Tree:
    """As a checkout that builds offline."""
    folder = data / "releases" / f"{package.name}-{version}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    if package.language in ("python", "node") or package.within:
        registry = "node" if package.language == "node" else "python"
        projects.release(data, projects.Package(package.name, registry, "", ""), version)
    elif not folder.exists():
        _fetch_from_debian(data / "tools", package, version, folder)
    tree = {path: text for path, text in read_tree(folder / package.within).items() if not _PACKAGING.search(path)}
    tree[".gitignore"] = tree.get(".gitignore", "") + _IGNORED
    if package.language == "rust":
        tree["Cargo.toml"] = _without_dependencies(tree["Cargo.toml"])
    if package.language == "go":
        tree.setdefault("go.mod", f"module example.com/{package.name}\n")
    return tree


def _fetch_from_debian(tools: Path, package: Package, version: str, folder: Path) -> None:
    """Debian ships the libraries of Go and Rust as sources, with their tests."""
    suite = version.rstrip("+")
    with tempfile.TemporaryDirectory() as path:
        scratch = Path(path)
        if package.language == "c":
            listed = subprocess.check_output(["apt-cache", *_apt(tools)[1:], "madison", package.name], text=True)
            number = re.search(rf"\| *(\S+) \| \S+ {suite}/main Sources", listed)[1]
            projects.run(scratch, *_apt(tools), "source", "--download-only", f"{package.name}={number}")
            options = () if version.endswith("+") else ("--skip-debianization",)
            projects.run(scratch, "dpkg-source", *options, "-x", next(scratch.glob("*.dsc")), "source")
            shutil.move(scratch / "source", folder)
        else:
            projects.run(scratch, *_apt(tools), "download", f"{package.name}/{suite}")
            projects.run(scratch, "dpkg-deb", "-x", next(scratch.glob("*.deb")), ".")
            files = scratch.glob("usr/share/**/" + ("*.go" if package.language == "go" else "Cargo.toml"))
            shutil.move(
                min(files, key=lambda file: (file.parts[len(scratch.parts) + 2] == "doc", len(file.parts))).parent,
                folder,
            )


def _without_dependencies(manifest: str) -> str:
    """Cargo looks even an optional dependency up in the registry."""
    settings = tomllib.loads(manifest)
    features = settings.get("features", {})
    lines = [
        "[package]",
        *(f'{key} = "{settings["package"].get(key, "2015")}"' for key in ("name", "version", "edition")),
    ]
    lines += ["", "[features]"]
    lines += [
        f"{name} = {json.dumps([need for need in needs if need in features])}" for name, needs in features.items()
    ]
    return "\n".join(lines) + "\n"


def _apt(tools: Path) -> list[str]:
    return projects.apt(tools / "suites.list", tools / "suites")
