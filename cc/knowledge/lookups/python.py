"""Where a Python module is, and what it has in place of a missing name."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from cc.knowledge.lookups.environments import PythonHome, distributions, python_homes, python_path
from cc.knowledge.lookups.manifests import Wish, plain_name, python_wishes, whether_listed
from cc.knowledge.lookups.scene import Scene, how_alike, like, like_member, misspelt, remedy
from cc.knowledge.lookups.versions import wrong_versions

_DEFINED = re.compile(r"(?m)^(?:(?:async )?def |class )(\w+)|^(\w+) ?[:=]|^from \S+ import (.+)")


def module(scene: Scene, dotted: str) -> Iterator[str]:
    name, *inner = dotted.split(".")
    if inner:
        yield from _submodule(scene, dotted)
        return
    homes, wishes = python_homes(scene), python_wishes(scene)
    holders = [home for home in homes if name in _modules(scene, home.folders)]
    own = scene.find(rf"{re.escape(name)}(?:\.py|/__init__\.py)")
    if own:
        path = own[0].parent if own[0].name == "__init__.py" else own[0]
        yield f"{name} is the project's own module, at {scene.shown(path)}."
        if path.parent not in python_path(scene)[2:]:
            yield f"Python finds it only if the folder {scene.shown(path.parent)} is on its path, as with PYTHONPATH."
            yield remedy(f"set PYTHONPATH={scene.shown(path.parent)} for the command")
        return
    is_listed = any(plain_name(wish.name) == plain_name(name) for wish in wishes)
    if is_listed and any(home.is_current and home.prefix.is_relative_to(scene.root) for home in homes):
        holders = [home for home in holders if home.prefix.is_relative_to(scene.root)]  # No other is the way out.
    if holders and holders[0].is_current:
        yield f"{name} is installed for {holders[0].title}, the first Python on PATH, so another one may have run."
    elif holders:
        current = next((f", but not for {home.title}, which is in use" for home in homes if home.is_current), "")
        yield f"{name} is already installed in {holders[0].title}{current}."
        if (holders[0].prefix / "pyvenv.cfg").exists():
            folder = scene.shown(holders[0].prefix)
            yield f"{folder} is not activated."
            yield remedy(f"activate it, or to run the program with {folder}/bin/python")
        else:
            yield remedy("run the program with that Python, or to install the package for this one")
    else:
        yield from _nowhere(scene, name, homes, wishes)


def _nowhere(scene: Scene, name: str, homes: list[PythonHome], wishes: list[Wish]) -> Iterator[str]:
    is_listed = any(plain_name(wish.name) == plain_name(name) for wish in wishes)
    known = dict.fromkeys(sys.stdlib_module_names, "in the standard library")
    for home in reversed(homes):
        known |= dict.fromkeys(_modules(scene, home.folders), "installed" if home.is_current else f"in {home.title}")
    for path in scene.find(r"[^/]+\.py"):
        known[path.parent.name if path.stem == "__init__" else path.stem] = "in the project"
    others = [] if is_listed else misspelt(name, (one for one in known if not one.startswith("_")))
    for other in others:
        yield f"There is no module {name}, but the module {other} is {known[other]}, and {how_alike(name, other)}."
        yield remedy(f"write {other} in the import, if that was meant")
    if homes and homes[0].is_current and not others:
        yield f"{name} is not installed for {homes[0].title}."
    if not others:
        yield from whether_listed(scene, name, wishes)


def imported_name(scene: Scene, name: str, dotted: str) -> Iterator[str]:
    return attribute(scene, dotted, name)


def attribute(scene: Scene, dotted: str, name: str) -> Iterator[str]:
    top = dotted.partition(".")[0]
    installed = [folder for home in python_homes(scene) for folder in home.folders]
    own = _locate(scene, dotted, [folder for folder in python_path(scene) if folder not in installed])
    if own and (top in sys.stdlib_module_names or top in _modules(scene, installed)) and own.name == f"{top}.py":
        kind = "standard" if top in sys.stdlib_module_names else "installed"
        yield f"The project's own file {scene.shown(own)} has the name of the {kind} module {top}, and hides it."
        yield remedy(f"rename {scene.shown(own)}")
        return
    mismatches = list(wrong_versions(scene, top))
    yield from mismatches
    if not (path := own or _locate(scene, dotted, installed)):
        return
    names = _names(scene, path)
    if name not in names and not mismatches:
        for other in like_member(name, names):
            yield f"{dotted} has no {name}, but it has {other}, which {how_alike(name, other)}."
            yield remedy(f"write {other} in place of {name}")
        versions = {plain_name(one): version for one, version in distributions(scene, installed).items()}
        if not own and (version := versions.get(plain_name(top))):
            yield f"The installed version of {top} is {version}."


def _submodule(scene: Scene, dotted: str) -> Iterator[str]:
    parent, _, name = dotted.rpartition(".")
    yield from wrong_versions(scene, dotted.partition(".")[0])
    folders = [*python_path(scene), *(folder for home in python_homes(scene) for folder in home.folders)]
    if (path := _locate(scene, parent, folders)) and path.name != "__init__.py":
        yield f"{parent} is the single file {scene.shown(path)}, which hides any package of that name."
        yield remedy(f"rename {scene.shown(path)}")
    elif path:
        for other in like(name, _modules(scene, [path.parent])):
            yield f"{parent} has no module {name}, but it has {other}, which {how_alike(name, other)}."
            yield remedy(f"write {parent}.{other} in the import")


def _modules(scene: Scene, folders: list[Path]) -> set[str]:
    names = ((folder, name) for folder in folders for name in scene.names_in(folder))
    return {
        name.partition(".")[0]
        for folder, name in names
        if (name.isidentifier() or name.endswith((".py", ".so")))
        and (not folder.is_relative_to(scene.root) or scene.may_name(folder / name))
    }


def _locate(scene: Scene, dotted: str, folders: list[Path]) -> Path | None:
    stems = (folder / dotted.replace(".", "/") for folder in folders)
    paths = (path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")))
    return next((path for path in paths if path.is_file() and scene.may_name(path)), None)


def _names(scene: Scene, path: Path) -> set[str]:
    return {name for groups in _DEFINED.findall(scene.source(path)) for name in re.findall(r"\w+", " ".join(groups))}
