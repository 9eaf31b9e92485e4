"""What describes a project, and how each package tool is used."""

from typing import NamedTuple

from benchmarks.real_checks.sources import Release


class PackageTool(NamedTuple):
    name: str
    install: str  # a shell line, run in the project
    check: str
    ignored: str  # what a usual .gitignore lists
    get_tool: str = ""  # a shell line that puts the tool in the user's ~/.local/bin


class PlantedBug(NamedTuple):
    path: str
    right: str
    wrong: str


class RealProject(NamedTuple):
    release: Release
    toolchain: PackageTool
    bug: PlantedBug
    runner: str = ""  # where the toolchain leaves it open
    committed: bool = True  # whether the bug is
    fresh: bool = False  # a clone in which nothing has been run
    libraries: tuple[Release, ...] = ()  # for Go and Cargo

    @property
    def name(self) -> str:
        return self.release.name.removeprefix("golang-github-")

    @property
    def kind(self) -> str:
        return " ".join(filter(None, (self.toolchain.name, self.runner, "fresh" if self.fresh else "")))


_PYTHON = "__pycache__/ *.egg-info/ *.so .venv/ .tox/ .pytest_cache/ .coverage /build/ /dist/"
_NODE = "node_modules/ coverage/"
_UV_TOOL = '"$FETCHERS/uv" tool install --python "$PYTHON"'

PIP = PackageTool("pip", '"$PYTHON" -m venv .venv && .venv/bin/pip install -e . pytest==8.4.2', "pytest", _PYTHON)
UV = PackageTool("uv", "uv sync", "uv run pytest", _PYTHON, 'install -D "$FETCHERS/uv" ~/.local/bin/uv')
POETRY = PackageTool("poetry", "poetry install", "poetry run pytest", _PYTHON, f"{_UV_TOOL} poetry==2.2.1")
TOX = PackageTool("tox", "tox -e py --notest", "tox -e py", _PYTHON, f"{_UV_TOOL} tox==4.30.3")
NPM = PackageTool("npm", "npm install", "npm test", _NODE)
PNPM = PackageTool("pnpm", "pnpm install", "pnpm test", _NODE, "npm install -g --prefix ~/.local pnpm@10.18.3")
GO = PackageTool("go", 'GOPROXY="file://$HOME/proxy" GOSUMDB=off go mod tidy', "go test ./...", "*.test")
CARGO = PackageTool("cargo", "cargo fetch", "cargo test", "/target/")
CMAKE = PackageTool("cmake", "cmake -S . -B build", "cmake --build build && ctest --test-dir build", "/build/")
