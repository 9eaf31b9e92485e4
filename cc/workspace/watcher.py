"""Notices which of the project's files have changed, by comparing their times and sizes."""

import os
from contextlib import suppress

from cc.workspace.project import Project


class Watcher:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._stamps = self._read_stamps()

    def take_changes(self) -> list[str]:
        """The readable files that changed since the last call, each as `path` or `path (deleted)`."""
        before, self._stamps = self._stamps, self._read_stamps()
        changes = {path: path for path, stamp in self._stamps.items() if before.get(path) != stamp}
        for path in before.keys() - self._stamps.keys():
            if not os.path.lexists(self._project.root / path):  # Otherwise it has only come to be ignored.
                changes[path] = f"{path} (deleted)"
        return [changes[path] for path in sorted(changes)]

    def _read_stamps(self) -> dict[str, tuple[int, int]]:
        """The time of the last status change also shows a file that was replaced by an older one."""
        stamps = {}
        for path in self._project.files().paths:
            with suppress(OSError):  # git still lists a tracked file that has been deleted.
                status = os.lstat(f"{self._project.root}/{path}")
                stamps[path] = (status.st_ctime_ns, status.st_size)
        return stamps
