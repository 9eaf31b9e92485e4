"""Fetches the pinned sources of the projects, and of the libraries that Go and Cargo cannot download."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults import projects

# pip builds an sdist's metadata before it keeps the file, so it needs the backends.
_TOOLS = "uv==0.9.5 setuptools setuptools-scm wheel flit_core<4 hatchling hatch-vcs poetry-core"
_SUITE = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian {} main\n"


class Release(NamedTuple):
    registry: str  # pypi, npm or debian
    name: str
    version: str  # For Debian it is upstream's, since Debian drops a revision when it makes the next.


def install_fetchers(data: Path) -> None:
    tools = data / "tools"
    if (tools / "done").exists():
        return
    (tools / "suites/partial").mkdir(parents=True, exist_ok=True)
    (tools / "suites.list").write_text(_SUITE.format("bookworm") + _SUITE.format("trixie"))
    projects.run(tools, sys.executable, "-m", "venv", "venv")
    projects.run(tools, "venv/bin/pip", "install", *_TOOLS.split())
    projects.run(tools, *_apt(tools), "update")
    (tools / "done").touch()


def fetch(data: Path, release: Release) -> Path:
    """The folder of the unpacked release."""
    if release.registry != "debian":
        language = "node" if release.registry == "npm" else "python"
        return projects.release(data, projects.Package(release.name, language, "", ""), release.version)
    folder = data / "releases" / f"{release.name}-{release.version}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        _fetch_from_debian(data / "tools", release, folder)
    return folder


def _fetch_from_debian(tools: Path, release: Release, folder: Path) -> None:
    """Upstream's own archive, without Debian's patches."""
    listed = subprocess.check_output(["apt-cache", *_apt(tools)[1:], "madison", release.name], text=True)
    found = re.search(rf"\| *((?:\d+:)?{re.escape(release.version)}[-+~]\S*) \|.* Sources", listed)
    if not found:
        raise SystemExit(f"Debian no longer has {release.name} {release.version}.")
    with tempfile.TemporaryDirectory() as path:
        scratch = Path(path)
        projects.run(scratch, *_apt(tools), "source", "--download-only", f"{release.name}={found[1]}")
        archive = next(file for file in scratch.glob("*.orig.tar.*") if file.suffix != ".asc")
        (unpacked := scratch / "source").mkdir()
        projects.run(unpacked, "tar", "xf", archive, "--no-same-owner", "--strip-components=1")
        shutil.move(unpacked, folder)


def _apt(tools: Path) -> list[str]:
    return projects.apt(tools / "suites.list", tools / "suites")
