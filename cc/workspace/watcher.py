"""Notices which of the project's files change, on a thread of its own."""

import os
import threading

from watchfiles import DefaultFilter, watch

from cc.core.user import User
from cc.workspace.project import Project


class Watcher:
    def __init__(self, project: Project, user: User) -> None:
        self._project = project
        self._user = user
        self._changed: set[str] = set()
        self._failure = ""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()
        self._listed = set(project.files().paths)

    def close(self) -> None:
        self._stop.set()
        self._thread.join(2)

    def take_changes(self) -> list[str]:
        """The readable files that changed since the last call, each as `path` or `path (deleted)`."""
        if self._failure:
            self._user.warn(f"the project is not watched for changes: {self._failure}")
            self._failure = ""
        changed = {self._changed.pop() for _ in range(len(self._changed))}
        if not changed:
            return []
        # The listings leave out what is ignored or secret, and what came and went in between.
        before, self._listed = self._listed, set(self._project.files().paths)
        paths = sorted(changed & (before | self._listed))
        return [path if os.path.lexists(self._project.root / path) else f"{path} (deleted)" for path in paths]

    def _watch(self) -> None:
        root = self._project.root
        try:
            for changes in watch(
                root,
                watch_filter=DefaultFilter(),
                debounce=100,
                step=20,
                stop_event=self._stop,
                ignore_permission_denied=True,
            ):
                self._changed.update(os.path.relpath(path, root) for _, path in changes)
        except (OSError, RuntimeError) as error:
            self._failure = str(error)
