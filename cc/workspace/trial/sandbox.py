"""Runs commands against a trial: a model's, whose edits count, and the user's check, whose writes never do."""

import os
import re
import tempfile
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from cc.base.prompts import render_prompt
from cc.core.changes import Content
from cc.core.errors import Error
from cc.core.sandbox import Finished, Job, Overlays, Sandbox, Tree
from cc.core.user import User
from cc.sandbox.shell import MASK
from cc.workspace.secret_files import is_secret_file
from cc.workspace.trial.command_edits import CommandEdits, EditCheck
from cc.workspace.trial.copying import copy_project
from cc.workspace.trial.installs import Installs
from cc.workspace.trial.layers import Layer, Overlay
from cc.workspace.trial.repository import detach_repository
from cc.workspace.trial.trial import Trial

# An overlay cannot rename a folder of the project. `mv` then copies it, but `git mv` and most programs fail.
_CANNOT_RENAME = r"(?i)cross-device link|\bEXDEV\b|CrossesDevices"


class TrialSandbox:
    """A `Sandbox` whose jobs see the trial at the project's path. The real one is opened when it is first needed."""

    can_mask = True

    def __init__(
        self, trial: Trial, user: User, open_sandbox: Callable[[], Sandbox], vet: EditCheck, check: str = ""
    ) -> None:
        self.check = check
        self.scratch = trial.scratch
        self.installs = Installs(trial.scratch)
        self.dropped_git_changes = False  # a command changed the repository, which only the trial's copy shows
        self._trial = trial
        self._user = user
        self._open_sandbox = open_sandbox
        self._edits = CommandEdits(trial, vet, check)
        self._layer: Layer | None = None  # lasts from one command to the next, and so do its build products
        self._in_layer: dict[str, Content | None] = {}  # the trial's changes, as that layer has them
        self._spare: tuple[Path, set[str]] | None = None  # the check's last copy, and what was written to it
        self._lock = threading.Lock()
        self._shared: tuple[str, ...] = ()

    def use_check(self, check: str) -> None:
        self.check = self._edits.check = check

    @cached_property
    def sandbox(self) -> Sandbox:
        return self._open_sandbox()

    @property
    def name(self) -> str:
        return self.sandbox.name

    @property
    def isolated(self) -> bool:
        return self.sandbox.isolated

    def run(self, job: Job) -> Finished:
        if job.command == self.check:
            job = job._replace(hidden=())
        if job.network:
            self.reset()  # What it installs is kept, so that must be all there is.
        layer = self._current_layer()
        if not self.sandbox.can_mask:
            layer.mask(job.hidden, MASK)
        earlier, git_state = layer.snapshot(), layer.git_state()
        try:
            finished = self.sandbox.run(layer.place(job._replace(named=self._named, tmp=self._tmp)))
        except KeyboardInterrupt:
            self.reset()  # What it half wrote is dropped.
            raise
        if self._gives_up_overlays(layer, finished):
            return self.run(job)
        layer.check_space()
        if finished.stopped:
            self.reset()
            return finished._replace(output=f"{finished.output}\n[What this command wrote was dropped.]")
        touched = layer.touched(earlier)
        left_out = self._edits.take(layer, touched, job.command)
        self._in_layer.update((change.path, change.after) for change in self._trial.changes)
        if job.network and finished.passed:
            self.installs.keep(job.command, layer, touched - {*self._trial.source_files().paths, *self._in_layer})
        if layer.git_state() != git_state:
            self.dropped_git_changes = True
            self._user.warn(
                "the model's command changed git only in the trial. Your commits and branches are unchanged"
            )
            finished = finished._replace(output=f"{finished.output}\n{render_prompt('git_dropped')}")
        if any(path in self._in_layer or layer.is_stale(path) for path in left_out):
            self.reset()
        return finished._replace(output=finished.output + self._edits.describe(left_out))

    def run_check(
        self,
        timeout: float,
        execute: Callable[[Job], Finished] | None = None,
        *,
        prepare: Callable[[Layer], None] | None = None,
        inspect: Callable[[Layer, set[str]], None] | None = None,
    ) -> Finished:
        """Run the check on the project and the trial's changes, and on nothing that an earlier command left.

        `prepare` changes the files for this one run. `inspect` is shown the paths that the check has written, before
        they are thrown away. Several runs may go on at once.
        """
        trial = self._trial
        job = Job(self.check, trial.root, trial.cwd, timeout, named=self._named)
        while True:
            layer = self._new_layer()
            for change in trial.changes:
                layer.write(change.path, change.after)
            try:
                if prepare:
                    prepare(layer)
            except Error:
                layer.close()
                raise
            earlier = layer.snapshot()
            finished = (execute or self.sandbox.run)(layer.place(job))
            if self._gives_up_overlays(layer, finished):
                layer.close()
                continue
            layer.check_space()
            written = layer.touched(earlier)
            if inspect:
                inspect(layer, written)
            if isinstance(layer, Overlay) or prepare:
                layer.close()
            else:
                layer.drop_state()
                self._spare = layer.folder, written | {change.path for change in trial.changes}
            if not (dropped := self._edits.drop_generated(written)):
                return finished
            self._user.note(f"left out of the patch, since the check writes it: {', '.join(dropped)}")

    @property
    def is_quick(self) -> bool:
        """Whether a run needs no copy of the project."""
        return self._overlays

    def reset(self) -> None:
        """Start the next command from the project as it then is, and the trial's changes."""
        if self._layer:
            self._layer.close()
        self._layer = None
        self._in_layer = {}

    def _gives_up_overlays(self, layer: Layer, finished: Finished) -> bool:
        if not (isinstance(layer, Overlay) and re.search(_CANNOT_RENAME, finished.output)):
            return False
        self._user.note("the command renames a folder, so it runs again on a copy of the project")
        self._overlays = False
        self.reset()
        return True

    def _current_layer(self) -> Layer:
        wanted = {change.path: change.after for change in self._trial.changes}
        if self._in_layer.keys() - wanted.keys():
            self.reset()
        self._layer = self._layer or self._new_layer()
        for path, content in wanted.items() - self._in_layer.items():
            self._layer.write(path, content)
        self._in_layer = wanted
        return self._layer

    def _new_layer(self) -> Layer:
        layer = Overlay(self._trial.root, self._empty_tree()) if self._overlays else self._new_copy()
        layer.tree = layer.tree._replace(state=self._empty_folder())
        detach_repository(self._trial.root, layer.folder)
        self.installs.add_to(layer)
        return layer

    def _new_copy(self) -> Layer:
        root = self._trial.root
        with self._lock:
            folder, spoiled = self._spare or (self._empty_folder(), set())
            self._spare = None
        folder.chmod(0o700)  # This also dates the layer.
        layer = Layer(root, Tree(folder))
        shared = copy_project(self._trial.original, folder, spoiled)
        layer.tree = Tree(folder, shared)
        if shared != self._shared and (large := [path for path in shared if not path.startswith(".git/")]):
            self._user.note(f"too large to copy, so the project's own files are used: {', '.join(large)}")
        self._shared = shared
        return layer

    @cached_property
    def _tmp(self) -> Path:
        return self._empty_folder()

    @property
    def _named(self) -> tuple[Path, ...]:
        words = re.findall(r"""(?<![^\s'"=;&|(])(?:~|\.\.)?/[^\s'";&|()<>]+""", os.path.expandvars(self.check))
        paths = (Path(os.path.normpath(self._trial.cwd / os.path.expanduser(word))) for word in words)
        return tuple(path for path in paths if os.path.isfile(path) and not is_secret_file(str(path)))

    @cached_property
    def _overlays(self) -> bool:
        return isinstance(self.sandbox, Overlays) and self.sandbox.can_overlay(self._trial.root, self._empty_tree())

    def _empty_tree(self) -> Tree:
        return Tree(self._empty_folder(), work=self._empty_folder())

    def _empty_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._trial.scratch))
