"""The slow things to learn about a project. Each is learnt on a thread of its own, so that they overlap."""

import os
from collections.abc import Sequence
from concurrent.futures import Future
from functools import cached_property

from cc.base.background import background
from cc.core.errors import ToolError
from cc.knowledge.gather.editor import files_in_editors
from cc.knowledge.gather.status import Status, read_status, tracked_files
from cc.workspace.ignore import IgnoreRules
from cc.workspace.project import Project
from cc.workspace.walk import walk, with_inner_files

LARGE = 10_000  # files; past this, the status of all of them takes longer than a request should wait
MAX_WALKED = 2_000


class ProjectSnapshot:
    """One request's view of the project. Nothing is learnt before it is asked for, or before `start`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.searched: dict[str, str] = {}  # for the guards of this request to share
        self._whole_status: Future[Status | None] | None = None

    def start(self) -> None:
        """Learn everything, since there is time."""
        self._whole_status = background(lambda: read_status(self.project))
        _ = self._files, self.editors  # A first look starts each.

    @cached_property
    def editors(self) -> Future[list[str]]:
        return background(files_in_editors)

    @property
    def files(self) -> list[str]:
        """Sorted. In a large repository only the tracked ones, and outside git what a short walk finds."""
        return self._files.result()

    def status(self, near: Sequence[str]) -> Future[Status | None]:
        """In a large repository it covers only the folders `near`, unless there was time for all of it."""
        if self._whole_status and self._whole_status.done():
            return self._whole_status
        if len(self.files) > LARGE:
            return background(lambda: read_status(self.project, near))
        return self._whole_status or background(lambda: read_status(self.project))

    def resolve(self, path: str) -> str | None:
        """A regular file's path from the root, or None if it is missing or off limits."""
        project = self.project
        try:
            if not os.path.isfile(project.root / path):
                return None
            return project.resolve(path, listed=self.files)
        except ToolError:
            return None

    @cached_property
    def _files(self) -> Future[list[str]]:
        return background(self._list_files)

    def _list_files(self) -> list[str]:
        root = self.project.root
        tracked = tracked_files(root) if self.project.is_git else None
        if tracked is None:
            return walk(root, ".", IgnoreRules(root, ".gitignore"), MAX_WALKED)[0]
        return tracked if len(tracked) > LARGE else with_inner_files(root, ".", self.project.source_files().paths)
