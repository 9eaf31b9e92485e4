"""What the commands that had the network have installed. Every later layer starts with it, the check's too.

The check's own run outside the sandbox is such a command: `uv run` and tox make their environments as they start.
"""

import math
import os
import shutil
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cc.base.process import capture
from cc.base.scratch import remove_tree
from cc.core.errors import Stopped
from cc.workspace.disk import is_direct
from cc.workspace.trial.layers import Layer


class Installs:
    def __init__(self, scratch: Path) -> None:
        self.commands: list[str] = []
        self.origins: list[Path] = []  # the copies in which they were made, whose paths they may record
        self.times_kept = 0
        self._scratch = scratch
        self._files: dict[str, Path | None] = {}  # None for a file or folder that was removed
        self._state: Path | None = None

    def keep(self, command: str, layer: Layer, paths: Iterable[str]) -> None:
        self._keep_files(layer, paths)
        if layer.tree.state:
            remove_tree(layer.tree.state / "work")
            self._state = _copied(layer.tree.state, Path(tempfile.mkdtemp(dir=self._scratch)))
        self.commands.append(command)

    def keep_environments(self, layer: Layer, written: Iterable[str], *, builds: bool) -> None:
        """With `builds`, also the project's CMake folders, which a copy at another path has had to build anew."""

        @cache
        def is_kept(folder: str) -> bool:
            if not folder or os.path.basename(folder) == "__pycache__":
                return False
            is_new_install = os.path.basename(folder) == "node_modules" and not os.path.exists(layer.root / folder)
            is_build = builds and os.path.isfile(layer.root / folder / "CMakeCache.txt")
            return is_kept(os.path.dirname(folder)) or is_build or layer.has(f"{folder}/pyvenv.cfg") or is_new_install

        # What a tool has cached in a new node_modules is no install.
        paths = [path for path in written if is_kept(os.path.dirname(path))]
        if any("node_modules/." not in path for path in paths):
            self._keep_files(layer, paths)

    def _keep_files(self, layer: Layer, paths: Iterable[str]) -> None:
        self.times_kept += 1
        if layer.tree.surroundings and layer.folder not in self.origins:
            self.origins.append(layer.folder)
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for number, path in enumerate(sorted(paths)):
            source = layer.folder / path
            if is_direct(layer.folder, str(Path(path).parent)) and (source.is_symlink() or source.is_file()):
                self._files.pop(path, None)  # They are replayed in order.
                self._files[path] = Path(shutil.copy2(source, folder / str(number), follow_symlinks=False))
            else:
                steps = map(str, (*reversed(Path(path).parents[:-1]), path))
                gone = next((step for step in steps if not layer.has(step)), path)
                self._files.pop(gone, None)
                self._files[gone] = None

    def add_to(self, layer: Layer) -> None:
        shared = tuple(f"{folder}/" for folder in layer.tree.shared)
        for path, kept in list(self._files.items()):
            if not path.startswith(shared):
                layer.put(path, kept)
        if self._state and layer.tree.state:
            _copied(self._state, layer.tree.state)


def _copied(source: Path, target: Path) -> Path:
    """Unlike `copytree`, cp keeps the marks by which an overlay knows what was removed."""
    target.mkdir(exist_ok=True)
    copying = capture(["cp", "-a", os.path.join(source, "."), str(target)], timeout=math.inf)
    if not copying.passed:
        raise Stopped(f"cannot keep what was installed: {copying.complaint.splitlines()[0]}")
    return target
