"""The Python environments and the folders of Node packages on this machine, known by their layout alone."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from cc.knowledge.lookups.scene import Scene


class PythonHome(NamedTuple):
    title: str
    prefix: Path
    folders: list[Path]  # from which it imports what is installed
    is_current: bool  # As far as can be told, it is the one that has failed.


def python_homes(scene: Scene) -> list[PythonHome]:
    """The current one first, and then the project's own."""
    programs = [Path(folder, name) for folder in os.get_exec_path() for name in ("python3", "python")]
    on_path = [program.parent.parent for program in programs if program.is_absolute() and os.path.exists(program)]
    own = scene.folders("pyvenv.cfg")
    prefixes = [*own]
    for prefix in on_path:
        # A version manager's shims stand for all the versions beside them.
        versions = prefix / "versions"
        prefixes += (prefix, *map(versions.joinpath, scene.names_in(versions)))
    current = _current_prefix(scene, own)
    homes = []
    for prefix in dict.fromkeys(map(Path.resolve, prefixes)):
        if scene.may_name(prefix) and (folders := _site_folders(scene, prefix)):
            is_virtual = (prefix / "pyvenv.cfg").exists()
            title = (
                f"the virtual environment {scene.shown(prefix)}" if is_virtual else scene.shown(prefix / "bin/python3")
            )
            homes.append(PythonHome(title, prefix, folders, prefix == current))
    return sorted(homes, key=lambda home: not home.is_current)


def python_path(scene: Scene) -> list[Path]:
    """The folders that come before those of any environment."""
    named = [scene.cwd / folder for folder in os.environ.get("PYTHONPATH", "").split(":") if folder]
    return list(dict.fromkeys((*(path.parent for path, _ in scene.places[-1:]), scene.cwd, *named)))


def distributions(scene: Scene, folders: list[Path]) -> dict[str, str]:
    """The version of each, by its name as the folder spells it."""
    names = (name for folder in reversed(folders) for name in scene.names_in(folder))
    found = (re.fullmatch(r"([\w.]+)-(\d[^-]*)(?:-py[\d.]+)?\.(?:dist|egg)-info", name) for name in names)
    return {parts[1]: parts[2] for parts in found if parts}


def node_folders(scene: Scene) -> list[Path]:
    """Those that Node searches from here, the nearest first."""
    folders = (folder / "node_modules" for folder in (*scene.upwards(), *scene.root.parents))
    return [folder for folder in folders if folder.is_dir() and scene.may_name(folder)]


def _current_prefix(scene: Scene, own: list[Path]) -> Path | None:
    for prefix in own:
        if re.search(rf"(?:^|[\s\"/]){re.escape(prefix.name)}/(?:bin|lib)/", scene.text):
            return prefix.resolve()
    if named := re.search(r"(?<![\w./])(/\S*)/bin/python[\d.]*[ :]", scene.text):
        return Path(named[1]).resolve()
    program = shutil.which("python3") or shutil.which("python")
    return Path(program).parent.parent.resolve() if program else None


def _site_folders(scene: Scene, prefix: Path) -> list[Path]:
    libraries = [prefix / "lib"]
    if not (prefix / "pyvenv.cfg").exists():
        libraries += (prefix / "local/lib", Path.home() / ".local/lib")
    versions = [name for name in scene.names_in(libraries[0]) if name.startswith("python3")]
    folders = (
        lib / version / name for lib in libraries for version in versions for name in ("site-packages", "dist-packages")
    )
    return [folder for folder in folders if folder.is_dir()]
