"""What the commands that had the network have installed. Every later layer starts with it, the check's too."""

import math
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from cc.base.process import capture
from cc.base.scratch import remove_tree
from cc.core.errors import Stopped
from cc.workspace.disk import is_direct
from cc.workspace.trial.layers import Layer


class Installs:
    def __init__(self, scratch: Path) -> None:
        self.commands: list[str] = []
        self._scratch = scratch
        self._files: dict[str, Path | None] = {}  # None for a file or folder that was removed
        self._state: Path | None = None

    def keep(self, command: str, layer: Layer, paths: Iterable[str]) -> None:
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
        if layer.tree.state:
            remove_tree(layer.tree.state / "work")
            self._state = _copied(layer.tree.state, folder / "state")
        self.commands.append(command)

    def add_to(self, layer: Layer) -> None:
        shared = tuple(f"{folder}/" for folder in layer.tree.shared)
        for path, kept in self._files.items():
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
