"""The copies of a trial. One that a check has used is brought up to date for the next, which is far quicker."""

import tempfile
import threading
from functools import cache, partial
from pathlib import Path

from cc.core.sandbox import Tree
from cc.core.user import User
from cc.workspace.trial.copying import can_share, copy_project
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial


class Copies:
    def __init__(self, trial: Trial, user: User) -> None:
        self._trial = trial
        self._user = user
        self._spare: list[tuple[Tree, set[str]]] = []  # each with what a command has written to it
        self._can_share = cache(partial(can_share, trial.root))
        self._lock = threading.Lock()
        self._shared: tuple[str, ...] = ()

    def take(self) -> Layer:
        """It holds the project as it now is."""
        with self._lock:
            tree, spoiled = self._spare.pop() if self._spare else (self._empty_tree(), set())
        tree.folder.mkdir(parents=True, exist_ok=True)
        tree.folder.chmod(0o700)  # This also dates the layer.
        layer = Layer(self._trial.root, tree)
        shared = copy_project(self._trial.original, tree.folder, spoiled, self._can_share)
        layer.tree = tree._replace(shared=shared)
        if shared != self._shared and (large := [path for path in shared if not path.startswith(".git/")]):
            self._user.note(f"too large to copy, so these can only be read: {', '.join(large)}")
        self._shared = shared
        return layer

    def give_back(self, layer: Layer, written: set[str]) -> None:
        layer.drop_state()
        self._spare.append((layer.tree, written))

    def _empty_tree(self) -> Tree:
        surroundings, caches = (Path(tempfile.mkdtemp(dir=self._trial.scratch)) for _ in range(2))
        return Tree(surroundings / self._trial.root.relative_to("/"), surroundings=surroundings, caches=caches)
