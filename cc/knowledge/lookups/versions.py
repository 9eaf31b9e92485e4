"""Compares the installed version of a package with the one that the project locks or requires."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from cc.knowledge.lookups.commands import places_of
from cc.knowledge.lookups.environments import distributions, node_folders, python_homes, python_path
from cc.knowledge.lookups.manifests import Wish, installer, node_wishes, plain_name, python_wishes, read_json
from cc.knowledge.lookups.scene import Scene, how_alike, like_member, remedy


def option(scene: Scene, name: str) -> Iterator[str]:
    if mismatches := list(wrong_versions(scene)):
        yield from mismatches
        return
    program = re.search(r"(?m)^(?:[Uu]sage: )?([\w.-]+)(?:: | \[)", scene.text)
    scripts = scene.find(rf"{re.escape(program[1])}(?:\.\w+)?") if program else []
    if program and (first := shutil.which(program[1])) and name.encode() not in scene.data(Path(first)):
        copies = (path for path in places_of(scene, program[1]) if name.encode() in scene.data(path))
        if (copy := next(copies, None)) and scene.may_name(Path(first)):
            yield f"The first {program[1]} on PATH is {scene.shown(Path(first))}, which lacks {name}."
            yield f"Another one, {scene.shown(copy)}, has it."
            yield remedy(f"run {scene.shown(copy)}, or to put its folder first on PATH")
            return
        scripts.append(Path(first))
    known = re.findall(r"(?<![\w-])--\w[\w-]*", "\n".join((scene.text, *map(scene.source, scripts[:2]))))
    for other in like_member(name, known):
        yield f"There is an option {other}, whose name {how_alike(name, other)}."
        yield remedy(f"write {other} in place of {name}")


def wrong_versions(scene: Scene, package: str = "") -> Iterator[str]:
    """Of this package, or else of those that the output or the files that it names speak of."""
    mentioned = plain_name(package or f"{scene.text}\n{scene.named_source}")
    told = set()
    for wish, version in (*_python_pairs(scene), *_node_pairs(scene)):
        name = plain_name(wish.name)
        stem = re.escape(re.sub(r"^(?:python-|py(?=\w{4}))|-(?:python|py)$", "", name))
        if name in told or not re.search(rf"(?<![a-z])(?:{re.escape(name)}|{stem})(?![a-z])", mentioned):
            continue
        if not is_allowed(version, wish.versions):
            told.add(name)
            verb = "locks" if "lock" in wish.file.name else "requires"
            asked = f"{scene.shown(wish.file)} {verb} {wish.name} {wish.versions.removeprefix('==')}"
            yield f"The wrong version of {wish.name} is installed: it is {version}, but {asked}."
            yield remedy(f"install the version that {scene.shown(wish.file)} names, with {installer(scene, wish)}")


def is_allowed(version: str, versions: str) -> bool:
    """In the notation of pip, Poetry or npm. What cannot be read allows any."""
    try:
        return any(_specifiers(one).contains(Version(version), prereleases=True) for one in versions.split("||"))
    except (InvalidSpecifier, InvalidVersion):
        return True


def _specifiers(text: str) -> SpecifierSet:
    if not (parts := re.fullmatch(r"([\^~]?)(\d+(?:\.\d+)*)", text.strip())):
        return SpecifierSet(re.sub(r"(?<=\d) +(?=[<>])", ",", text))
    numbers = parts[2].split(".")
    if parts[1] == "^":  # The first number that is not zero stays.
        fixed = next((at for at, number in enumerate(numbers, 1) if int(number)), len(numbers))
    else:
        fixed = 2 if parts[1] else len(numbers)
    return SpecifierSet(f">={parts[2]},=={'.'.join(numbers[:fixed])}.*")


def _python_pairs(scene: Scene) -> Iterator[tuple[Wish, str]]:
    if wishes := python_wishes(scene):
        homes = python_homes(scene)
        shown = [home for home in homes if any(str(folder) in scene.text for folder in home.folders)]
        # The command may have named the project's environment, which the output need not show.
        likely = shown or [home for home in homes if home.is_current or home.prefix.is_relative_to(scene.root)]
        folders = [*python_path(scene), *(folder for home in likely for folder in home.folders)]
        installed = {plain_name(name): version for name, version in distributions(scene, folders).items()}
        yield from ((wish, installed[plain_name(wish.name)]) for wish in wishes if plain_name(wish.name) in installed)


def _node_pairs(scene: Scene) -> Iterator[tuple[Wish, str]]:
    folders = node_folders(scene)
    for wish in node_wishes(scene) if folders else ():
        versions = (read_json(scene, folder / wish.name / "package.json").get("version") for folder in folders)
        if version := next(filter(None, versions), None):
            yield wish, str(version)
