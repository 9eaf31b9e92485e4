"""Where a Node module is, and what a package has in place of a missing export or script."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from cc.knowledge.lookups.environments import node_folders
from cc.knowledge.lookups.files import missing
from cc.knowledge.lookups.manifests import node_wishes, read_json, whether_listed
from cc.knowledge.lookups.scene import Scene, how_alike, like, like_member, misspelt, remedy
from cc.knowledge.lookups.versions import wrong_versions

_ENDINGS = (".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx", ".json", "/index.js")
_IMPORTED = re.compile(r"""(?:require\(|from )["']([^"']+)["']""")


def module(scene: Scene, name: str) -> Iterator[str]:
    if name.startswith((".", "/")):
        yield from _own_module(scene, name)
        return
    package, folders, wishes = _package_of(name), node_folders(scene), node_wishes(scene, _package_of(name))
    if any((folder / package).exists() for folder in folders):
        yield from wrong_versions(scene, package)
        return
    installed = [one for folder in folders for one in scene.names_in(folder) if scene.may_name(folder / one)]
    is_listed = any(wish.name == package for wish in wishes)
    if links := [folder / package for folder in folders if (folder / package).is_symlink()]:
        yield from missing(scene, links[0])
    elif elsewhere := [folder for folder in scene.folders("node_modules") if (folder / package).exists()]:
        yield f"{package} is installed only in {scene.listed(elsewhere)}, which Node does not search from here."
        yield remedy(f"install {package} for this part of the project too")
    elif not is_listed and (others := misspelt(package, installed)):
        yield f"There is no package {package}, but {others[0]} is installed, and {how_alike(package, others[0])}."
        yield remedy(f"write {others[0]} in the import, if that was meant")
        return
    elif own := scene.find(rf"{re.escape(name)}\.[cm]?[jt]sx?"):
        yield f"{scene.shown(own[0])} is the project's own file. A name that does not begin with ./ means a package."
        yield remedy("import it by a relative path, which begins with ./ or ../")
        return
    elif folders:
        yield f"{package} is not in node_modules."
    else:
        yield "There is no node_modules folder, so no package is installed."
    manifests = (read_json(scene, folder / "package.json") for folder in scene.upwards())
    if os.environ.get("NODE_ENV") == "production" and any(
        package in one.get("devDependencies", {}) for one in manifests
    ):
        yield f"{package} is one of the devDependencies, which npm leaves out while NODE_ENV is production."
        yield remedy("run npm install --include=dev")
    else:
        yield from whether_listed(scene, package, wishes)


def script(scene: Scene, name: str) -> Iterator[str]:
    for folder in scene.upwards():
        if scripts := read_json(scene, folder / "package.json").get("scripts"):
            manifest = scene.shown(folder / "package.json")
            yield f"In place of {name}, {manifest} has these scripts: {', '.join(like(name, scripts) or scripts)}."
            return


def export(scene: Scene, specifier: str, name: str) -> Iterator[str]:
    mismatches = list(wrong_versions(scene, _package_of(specifier)))
    return iter(mismatches) if mismatches else _like_exports(scene, [specifier], name)


def member(scene: Scene, name: str) -> Iterator[str]:
    mismatches = list(wrong_versions(scene))
    return iter(mismatches) if mismatches else _like_exports(scene, _IMPORTED.findall(scene.named_source), name)


def _like_exports(scene: Scene, specifiers: list[str], name: str) -> Iterator[str]:
    for specifier in specifiers[:20]:
        text = scene.source(path) if (path := _main_file(scene, specifier)) else ""
        exported = " ".join(re.findall(r"exports\.\w+|exports = {[^}]*|export (?:{[^}]*|(?:async )?\w+ \w+)", text))
        names = set(re.findall(r"\w+", exported)) - {"exports", "export", "function", "const", "class", "async"}
        for other in [] if name in names else like_member(name, names):
            yield f"{specifier} exports {other}, which {how_alike(name, other)}, and not {name}."
            yield remedy(f"write {other} in place of {name}")


def _main_file(scene: Scene, specifier: str) -> Path | None:
    if specifier.startswith("."):
        stems = [folder / specifier for folder in scene.upwards()]
    else:
        packages = (folder / specifier for folder in node_folders(scene))
        stems = [folder / str(read_json(scene, folder / "package.json").get("main", "index.js")) for folder in packages]
    paths = (Path(f"{stem}{ending}") for stem in stems for ending in ("", *_ENDINGS))
    return next((path for path in paths if path.is_file()), None)


def _own_module(scene: Scene, name: str) -> Iterator[str]:
    importer = re.search(r"Require stack:\n- (/.+)", scene.text)
    start = Path(importer[1]).parent if importer else next(scene.upwards())
    path = Path(os.path.normpath(start / name))
    if found := [one for ending in _ENDINGS if (one := Path(f"{path}{ending}")).is_file() and scene.may_name(one)]:
        yield f"The file is {scene.shown(found[0])}, and the import leaves out its ending."
        yield remedy(f"write {found[0].name} in the import, with its ending")
    else:
        yield from missing(scene, path if path.suffix in _ENDINGS else Path(f"{path}.js"))


def _package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])
