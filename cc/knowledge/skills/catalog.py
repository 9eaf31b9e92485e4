"""Finds the skills that are there: shipped, the user's and the project's."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cc.base.folders import bundled, config_dir
from cc.base.text_files import read_text
from cc.core.errors import Error
from cc.knowledge.skills.skill import FOLDER_FILE, Skill, SkillOrigin
from cc.knowledge.words import words_in
from cc.workspace.project import Project

MAX_IN_FOLDER = 200


class Catalog(NamedTuple):
    skills: dict[str, Skill]
    problems: dict[Path, str]


def load_catalog(project: Project, wanted: Callable[[Path], bool] = lambda path: True) -> Catalog:
    """Of the shipped skills, only the `wanted` ones are read, and those that a project's skill takes the name of."""
    shipped = _shipped_files()
    catalog = Catalog({name: _shipped(path) for name, path in shipped.items() if wanted(path)}, {})
    for origin, folder in _folders(project):
        seen: dict[str, Path] = {}
        for path in _first_files(folder, catalog.problems):
            try:
                if origin == "project":
                    project.resolve_instructions(str(path.relative_to(project.root)))
                skill = _read(path, origin)
                if seen.setdefault(skill.name, path) != path:
                    raise Error(f"{path}: the name '{skill.name}' is taken by {seen[skill.name].name}. Rename one.")
            except Error as error:
                catalog.problems[path] = str(error)
                continue
            # Otherwise a repository could lift a denial by bringing a skill of the same name.
            if origin == "project" and (skill.name in catalog.skills or skill.name in shipped):
                skill = skill.within(catalog.skills.get(skill.name) or _shipped(shipped[skill.name]))
            catalog.skills[skill.name] = skill
    return catalog


def load_paths(paths: Sequence[Path]) -> Catalog:
    """Each path is a skill's file, a skill's folder, or a folder of skills."""
    catalog = Catalog({}, {})
    for path in paths:
        single = path / FOLDER_FILE if os.path.isdir(path) else path
        files = [single] if os.path.isfile(single) else _first_files(path, catalog.problems)
        if not files:
            raise Error(f"there is no skill in {path}. Name a YAML file, or a folder with {FOLDER_FILE} in it.")
        for file in files:
            try:
                skill = _read(file, "user")
                catalog.skills[skill.name] = skill
            except Error as error:
                catalog.problems[file] = str(error)
    return catalog


def may_trigger(shipped: Path, text: str) -> bool:
    """Looks at a shipped skill's list of triggers without the YAML parser, which most questions never need."""
    listed = read_text(shipped).partition("\ntriggers: [")[2].partition("]")[0]
    return bool(words_in(text, listed.replace('"', "").split(",")))


def _skill_files(folder: Path) -> list[Path]:
    """Its YAML files, and the SKILL.md of each folder in it."""
    entries = sorted(folder.iterdir()) if os.path.isdir(folder) else []
    visible = (entry for entry in entries if not entry.name.startswith("."))
    paths = (entry if entry.suffix.lower() in (".yaml", ".yml") else entry / FOLDER_FILE for entry in visible)
    return [path for path in paths if os.path.isfile(path)]


def _first_files(folder: Path, problems: dict[Path, str]) -> list[Path]:
    try:
        paths = _skill_files(folder)
    except OSError as error:
        problems[folder] = f"cannot read {folder}: {error.strerror}."
        return []
    if len(paths) > MAX_IN_FOLDER:
        problems[folder] = f"{folder} holds {len(paths):,} skills. Only the first {MAX_IN_FOLDER} are read."
    return paths[:MAX_IN_FOLDER]


def _folders(project: Project) -> Iterator[tuple[SkillOrigin, Path]]:
    """A later one wins."""
    yield "user", Path(os.path.expanduser("~/.claude/skills"))
    yield "user", Path(os.path.expanduser("~/.agents/skills"))
    yield "user", config_dir() / "skills"
    if not project.is_broad:
        yield "project", project.root / ".claude/skills"
        yield "project", project.root / ".agents/skills"
        yield "project", project.root / ".cc/skills"


def _shipped_files() -> dict[str, Path]:
    return {path.stem: path for path in _skill_files(bundled("skills"))}


@cache
def _shipped(path: Path) -> Skill:
    return _read(path, "shipped")


def _read(path: Path, origin: SkillOrigin) -> Skill:
    from cc.knowledge.skills.reader import read_skill

    return read_skill(path, origin)
