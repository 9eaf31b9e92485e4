"""Where a command is that the shell did not find."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from cc.knowledge.lookups.manifests import node_wishes, python_wishes, whether_listed
from cc.knowledge.lookups.scene import Scene, how_alike, misspelt, remedy

_USUAL_FOLDERS = (
    "~/.local/bin",
    "~/bin",
    "~/go/bin",
    "~/.cargo/bin",
    "/usr/local/go/bin",
    "/usr/local/bin",
    "/usr/sbin",
    "/opt/homebrew/bin",
)


def command(scene: Scene, name: str) -> Iterator[str]:
    on_path = _on_path()
    if found := shutil.which(name):
        if scene.may_name(Path(found)):
            yield f"{name} is on this PATH, as {scene.shown(Path(found))}, so the failing command may have had another."
        return
    for path in places_of(scene, name):
        if not path.exists():
            yield f"{scene.shown(path)} is a broken link to {os.readlink(path)}."
        elif path.parent in on_path:
            yield f"{scene.shown(path)} exists, but is not executable."
            yield remedy(f"run chmod +x {scene.shown(path)}")
        else:
            where = scene.shown(path) if "/" in scene.shown(path) else f"./{name}"
            yield f"{name} is already installed, as {where}, but that folder is not on PATH."
            yield remedy(f"call it as {where}")
        return
    known = {
        one: folder / one for folder in reversed((*_own_folders(scene), *on_path)) for one in scene.names_in(folder)
    }
    wishes = [*python_wishes(scene), *node_wishes(scene)]
    is_listed = any(wish.name == name for wish in wishes)
    others = [] if is_listed else [one for one in misspelt(name, known) if scene.may_name(known[one])]
    for other in others[:1]:
        yield f"There is no command {name}, but there is {other}, which {how_alike(name, other)}."
        yield remedy(f"write {other} in place of {name}, if that was meant")
    if not others:
        yield f"{name} is not on PATH, in the project's environments or in the usual folders."
    yield from whether_listed(scene, name, wishes, say_no=False)


def places_of(scene: Scene, name: str) -> list[Path]:
    """Every program of that name: in the project's environments, on PATH, in the usual folders and in the project."""
    folders = [*_own_folders(scene), *_on_path(), *(Path(folder).expanduser() for folder in _USUAL_FOLDERS)]
    places = dict.fromkeys((*(folder / name for folder in folders), *scene.find(re.escape(name))))
    return [path for path in places if os.path.lexists(path) and not os.path.isdir(path) and scene.may_name(path)]


def _own_folders(scene: Scene) -> list[Path]:
    of_node = (folder / ".bin" for folder in scene.folders("node_modules"))
    return [*of_node, *(folder / "bin" for folder in scene.folders("pyvenv.cfg"))]


def _on_path() -> list[Path]:
    return [Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]
