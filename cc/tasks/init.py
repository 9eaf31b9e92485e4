"""The names that Tab completes. They come from this machine alone, so that a key press never waits for a network."""

import re
from collections.abc import Iterable
from typing import Literal

from cc.base.folders import project_root, working_dir
from cc.base.settings.load import load_settings

Kind = Literal["models", "skills", "conversations"]


def names_of(kind: Kind) -> list[str]:
    """A repository chooses its skills' names, so none that a shell would expand is given."""
    names = {"models": _models, "skills": _skills, "conversations": _conversations}[kind]()
    return sorted({name for name in names if re.fullmatch(r"\w[\w./:@+-]*", name)})


def _models() -> Iterable[str]:
    from cc.providers.command import PROGRAMS
    from cc.providers.presets import COMMAND, EMBEDDED, PRESETS
    from cc.store.usage import read_usage

    settings = load_settings(project_root(working_dir()), {}, lambda warning: None, go_on=True)
    yield from (
        EMBEDDED,
        settings.model or "",
        *settings.aliases,
        *settings.aliases.values(),
        *settings.models.values(),
    )
    yield from (f"{name}/{preset.default_model or ''}" for name, preset in PRESETS.items())
    yield from (f"{name}/" for name in settings.providers)
    yield from (f"{COMMAND}/{name}" for name in (*PROGRAMS, *settings.model_commands))
    yield from (spent.model for spent in read_usage() if spent)


def _skills() -> Iterable[str]:
    from cc.knowledge.skills.catalog import load_catalog
    from cc.workspace.project import Project

    return load_catalog(Project(working_dir())).skills


def _conversations() -> Iterable[str]:
    from cc.store.conversations import headers

    return (header.name for header in headers() if header.name)
