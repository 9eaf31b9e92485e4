"""A patch that is to be judged, and how to make the project with all of it, none of it or a part."""

from pathlib import Path
from typing import NamedTuple

from cc.checks.runner import Prepare
from cc.core.changes import ChangeSet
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
            layer.write_all({change.path: change.before for change in changes}, cwd)

        def put_after(layer: Layer) -> None:
            layer.write_all({change.path: change.after for change in changes}, cwd)

        return cls(changes, put_before, put_after)

    @classmethod
    def of_trial(cls, trial: Trial) -> "Candidate":
        return cls.of_files(trial.changes, trial.cwd)._replace(put_after=lambda layer: None)
