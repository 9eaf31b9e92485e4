"""What the project's manifests and lock files ask for."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cc.knowledge.gather.locks import LOCK_ENTRIES
from cc.knowledge.lookups.scene import Scene, misspelt, remedy

_PYTHON = r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml|.*requirements.*\.(?:txt|in)"
_PYTHON_LOCKS = r"(?:uv|poetry|pdm)\.lock|requirements\.lock"
_NODE_LOCKS = r"package-lock\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lock"
_INSTALLERS = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm sync",
    "package-lock.json": "npm ci",
    "yarn.lock": "yarn install",
    "pnpm-lock.yaml": "pnpm install",
    "bun.lock": "bun install",
}
_VERSIONS = r"(?:[<>=!~]=|[<>]) ?\d[\w.*+]*"
_REQUIREMENT = re.compile(
    rf"""(?m)(?:^[ \t-]*|["'])([A-Za-z][\w.-]*)(?:\[[\w, -]*])? ?\(?((?:{_VERSIONS}(?:, ?)?)*)\)?"""
    r"""(?=["']|[ \t]*(?:[#\\\r]|$)| ?(;))"""
)
_POETRY = re.compile(r'(?m)^([A-Za-z][\w.-]*) = (?:{ ?version = )?"([\^~>=<*][^"]*)"')


class Wish(NamedTuple):
    name: str
    versions: str  # as it is written; empty where any will do, or where it depends on the platform
    file: Path
    is_conditional: bool = False


def plain_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())


def python_wishes(scene: Scene) -> list[Wish]:
    """Those of lock files first."""
    wishes = [wish for path in _files(scene, _PYTHON_LOCKS) for wish in _locked(scene, path)]
    for path in _files(scene, _PYTHON):
        text = scene.source(path).replace("\r", "\n")
        if path.suffix in (".toml", ".py"):  # The rest of such a file has names and strings of other kinds.
            lists = re.findall(r"(?s)(?:dependencies|requires?|dev|tests?) ?= ?\[(.*?)]\s*[,)\n]", f"{text}\n")
            wishes += (Wish(name, versions, path) for name, versions in _POETRY.findall(text))
            text = "\n".join(lists)
        wishes += (
            Wish(name, "" if marker else versions, path, bool(marker))
            for name, versions, marker in _REQUIREMENT.findall(text)
        )
    return wishes


def node_wishes(scene: Scene, also: str = "") -> list[Wish]:
    """The project's own dependencies, and `also` this one if it is locked as one of theirs."""
    wishes: list[Wish] = []
    for path in _files(scene, r"package\.json"):
        manifest = read_json(scene, path)
        for key in ("dependencies", "devDependencies", "optionalDependencies"):
            wishes += (Wish(name, str(versions), path) for name, versions in manifest.get(key, {}).items())
    direct = {also, *(wish.name for wish in wishes)}
    locked = [wish for path in _files(scene, _NODE_LOCKS) for wish in _locked(scene, path) if wish.name in direct]
    return [*locked, *wishes]


def read_json(scene: Scene, path: Path) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(scene.source(path)), dict):
            return value
    return {}


def whether_listed(scene: Scene, name: str, wishes: list[Wish], *, say_no: bool = True) -> Iterator[str]:
    by_name = {plain_name(wish.name): wish for wish in wishes}
    if wish := by_name.get(plain_name(name)):
        yield f"{scene.shown(wish.file)} lists {wish.name}."
        if wish.is_conditional:
            yield "It does so only for some platforms or versions of Python."
        else:
            yield remedy(f"install the project's packages, with {installer(scene, wish)}")
    elif others := misspelt(plain_name(name), by_name):
        yield f"{scene.shown(by_name[others[0]].file)} lists {by_name[others[0]].name}, and not {name}."
    elif say_no and wishes:
        files = list(dict.fromkeys(wish.file for wish in wishes))
        if not any(plain_name(name) in plain_name(scene.source(file)) for file in files):
            other = " A package may have another name than its module." if files[-1].name != "package.json" else ""
            yield f"The name {name} is not in {scene.listed(files)}.{other}"


def installer(scene: Scene, wish: Wish) -> str:
    """The command that installs what the file asks for. A lock file beside it tells the package manager."""
    for name in scene.names_in(wish.file.parent):
        is_same_kind = bool(re.fullmatch(_NODE_LOCKS, name)) == bool(
            re.fullmatch(rf"package\.json|{_NODE_LOCKS}", wish.file.name)
        )
        if name in _INSTALLERS and is_same_kind:
            return _INSTALLERS[name]
    if wish.file.name == "package.json":
        return "npm install"
    return f"pip install -r {scene.shown(wish.file)}" if "requirements" in str(wish.file) else "its package manager"


def _files(scene: Scene, pattern: str) -> list[Path]:
    return [
        folder / name for folder in scene.upwards() for name in scene.names_in(folder) if re.fullmatch(pattern, name)
    ]


def _locked(scene: Scene, path: Path) -> list[Wish]:
    """A package that is locked in several versions says nothing."""
    text, versions = scene.source(path).replace("\r\n", "\n"), dict[str, set[str]]()
    for pattern in LOCK_ENTRIES:
        for entry in re.finditer(pattern, text, re.MULTILINE):
            versions.setdefault(entry["name"], set()).add(entry["version"])
    if path.name == "package-lock.json":
        packages = read_json(scene, path).get("packages", {})
        versions = {
            name.removeprefix("node_modules/"): {one["version"]} for name, one in packages.items() if "version" in one
        }
    return [Wish(name, f"=={min(found)}", path) for name, found in versions.items() if len(found) == 1]
