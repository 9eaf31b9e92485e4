"""A patch that is to be judged, and how to make the project with all of it, none of it or a part."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cc.checks.runner import Prepare
from cc.core.changes import ChangeSet, Content
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial


class Candidate(NamedTuple):
    """Both functions get a layer that holds the project and the trial's changes."""

    changes: ChangeSet
    put_before: Prepare
    put_after: Prepare

    @classmethod
    def of_files(cls, changes: ChangeSet, cwd: Path) -> "Candidate":
        """For changes that are all there is to the patch, whether the project holds them yet or not."""

        def put_before(layer: Layer) -> None:
            write_files(((change.path, change.before) for change in changes), layer, cwd)

        def put_after(layer: Layer) -> None:
            write_files(((change.path, change.after) for change in changes), layer, cwd)

        return cls(changes, put_before, put_after)

    @classmethod
    def of_trial(cls, trial: Trial) -> "Candidate":
        return cls.of_files(trial.changes, trial.cwd)._replace(put_after=lambda layer: None)


def write_files(files: Iterable[tuple[str, Content | None]], layer: Layer, cwd: Path) -> None:
    wanted = dict(files)
    layer.remove([path for path, content in wanted.items() if not content and layer.has(path)], cwd)
    for path, content in wanted.items():
        if content:
            layer.write(path, content)
