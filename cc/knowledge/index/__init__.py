"""The project's knowledge base. Every `cc ask` imports this, so it loads nothing until a search needs it."""

import os
from pathlib import Path
from typing import NamedTuple

from cc.base.folders import cache_dir
from cc.base.settings.schema import Settings
from cc.core.user import User
from cc.workspace.project import Project


class Hit(NamedTuple):
    path: str
    first_line: int
    last_line: int
    heading: str  # the headings or definitions around it, the outermost first
    text: str  # redacted

    @property
    def title(self) -> str:
        return f"{self.path}:{self.first_line}-{self.last_line} {self.heading}".rstrip()


def index_path(project: Project) -> Path:
    """Outside the project, so that a cloned repository cannot bring its own."""
    return cache_dir() / "index" / project.root.relative_to("/") / "index.db"


def has_index(project: Project) -> bool:
    return os.path.isfile(index_path(project))


def search(
    project: Project, settings: Settings, user: User, query: str, limit: int, *, prose_only: bool = False
) -> list[Hit]:
    """The best passages, as the files hold them now. It never downloads anything."""
    from cc.knowledge.index.retrieval import retrieve

    return retrieve(project, settings, user, query, limit, prose_only=prose_only) if has_index(project) else []
