"""The system, the shell, and the versions of the toolchains that bear on a request."""

import os
import re
import shutil
import time
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cc.base.background import background
from cc.base.folders import cache_dir
from cc.base.json_file import JsonFile
from cc.base.process import run_limited
from cc.base.text_files import ReadError, read_text
from cc.knowledge.words import words_in
from cc.workspace.project import Project

FORMAT_VERSION = 1
_KEPT_SECONDS = 86_400  # A version manager's shim stays the same when the version behind it changes.
_WAIT_SECONDS = 2


class Toolchain(NamedTuple):
    command: str
    endings: str  # of its source files
    manifests: str
    words: str  # that give it away in a log


_TOOLCHAINS = (
    Toolchain("python3 --version", ".py", "pyproject.toml setup.py requirements.txt", "pytest traceback pip mypy"),
    Toolchain("node --version", ".js .jsx .mjs .cjs .ts .tsx", "package.json", "npm pnpm yarn tsc node_modules"),
    Toolchain("gcc --version", ".c .h .cc .cpp .cxx .hpp", "CMakeLists.txt meson.build", "gcc g++ collect2 ld: make:"),
    Toolchain("clang --version", "", "", "clang clang++"),
    Toolchain("cmake --version", "", "CMakeLists.txt", "cmake"),
    Toolchain("go version", ".go", "go.mod", "goroutine go.mod"),
    Toolchain("rustc --version", ".rs", "Cargo.toml", "cargo rustc"),
    Toolchain("javac -version", ".java .kt", "pom.xml build.gradle build.gradle.kts", "mvn maven gradle javac"),
)


def toolchains_in(text: str) -> list[Toolchain]:
    return [toolchain for toolchain in _TOOLCHAINS if words_in(text, toolchain.words.split())]


def toolchains_for(paths: Iterable[str]) -> list[Toolchain]:
    endings = {os.path.splitext(path)[1] for path in paths}
    return [toolchain for toolchain in _TOOLCHAINS if endings.intersection(toolchain.endings.split())]


def toolchains_of(project: Project) -> list[Toolchain]:
    def has(name: str) -> bool:
        return os.path.exists(project.root / name) or os.path.exists(project.cwd / name)

    return [toolchain for toolchain in _TOOLCHAINS if any(map(has, toolchain.manifests.split()))]


def describe_machine(project: Project, toolchains: Iterable[Toolchain]) -> str:
    system = os.uname()
    distribution = _value_in(Path("/etc/os-release"), "PRETTY_NAME")
    lines = [f"system: {distribution or f'{system.sysname} {system.release}'}, {system.machine}"]
    if shell := os.environ.get("SHELL"):
        lines.append(f"shell: {os.path.basename(shell)}")
    commands = [toolchain.command for toolchain in dict.fromkeys(toolchains)]
    environment = Path(os.environ.get("VIRTUAL_ENV") or project.root / ".venv")
    if "python3 --version" in commands and (version := _value_in(environment / "pyvenv.cfg", "version(?:_info)?")):
        commands.remove("python3 --version")
        state = "active" if os.environ.get("VIRTUAL_ENV") else "not active"
        lines.append(f"Python {version} in the virtual environment {environment.name}, {state}")
    return "\n".join((*lines, *_versions(project, commands)))


def _value_in(path: Path, key: str) -> str:
    with suppress(ReadError):
        if os.path.isfile(path):
            match = re.search(rf'^{key} ?= ?"?([^"\n]{{1,60}})', read_text(path, max_bytes=10_000), re.MULTILINE)
            return match[1] if match else ""
    return ""


def _versions(project: Project, commands: list[str]) -> list[str]:
    # The project must not choose the program, be it by a relative entry in PATH or by a folder of its own there.
    folders = filter(os.path.isabs, os.get_exec_path())
    path = os.pathsep.join(folder for folder in folders if not _is_inside(folder, project))
    programs = {command: shutil.which(command.split()[0], path=path) for command in commands}
    keys = {
        command: f"{program} {os.stat(program).st_mtime_ns}"
        for command, program in programs.items()
        if program and not _is_inside(program, project)
    }
    cache = JsonFile(cache_dir() / "toolchains.json", FORMAT_VERSION)
    known = cache.try_read(_recent_answers) or {}
    asked = {key: _ask(command, path) for command, key in keys.items() if key not in known}
    if asked:
        known |= {key: {"text": answer.result(), "time": time.time()} for key, answer in asked.items()}
        with suppress(OSError):  # With a read-only home, the programs are asked every time.
            cache.write({"programs": known})
    return [f"{command.split()[0]}: {text}" for command, key in keys.items() if (text := known[key]["text"])]


def _is_inside(path: str, project: Project) -> bool:
    return f"{os.path.realpath(path)}/".startswith(f"{project.root}/")


def _ask(command: str, path: str) -> Future[str]:
    """Away from the project, whose rust-toolchain.toml, go.mod or .python-version could name a program to run."""
    environment = {**os.environ, "PATH": path, "PWD": "/", "GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0"}

    def first_line() -> str:
        with suppress(OSError):
            finished = run_limited(command.split(), timeout=_WAIT_SECONDS, cwd=Path("/"), env=environment)
            if finished.passed and (match := re.search(r"^(?!Picked up).*\d.*", finished.output, re.MULTILINE)):
                return match[0][:100]
        return ""

    return background(first_line)


def _recent_answers(stored: dict[str, Any]) -> dict[str, dict[str, Any]]:
    since = time.time() - _KEPT_SECONDS
    return {key: entry for key, entry in stored["programs"].items() if entry["time"] > since and "text" in entry}
