"""Runs commands against a trial: a model's, whose edits count, and the user's check, whose writes never do."""

import os
import re
import tempfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from cc.base.prompts import render_prompt
from cc.base.secret_files import is_secret_file
from cc.core.changes import Content
from cc.core.errors import Error
from cc.core.sandbox import Allowance, Finished, Job, Overlays, Sandbox, Tree
from cc.core.user import User
from cc.sandbox.relocation import aliases_of
from cc.sandbox.shell import MASK
from cc.workspace.trial.command_edits import CommandEdits, EditCheck
from cc.workspace.trial.copies import Copies
from cc.workspace.trial.installs import Installs
from cc.workspace.trial.launching import Launcher
from cc.workspace.trial.layers import Layer, Overlay
from cc.workspace.trial.repository import detach_repository
from cc.workspace.trial.stored_paths import repoint
from cc.workspace.trial.trial import Trial

# An overlay cannot rename a folder of the project. `mv` then copies it, but `git mv` and most programs fail.
_CANNOT_RENAME = r"(?i)cross-device link|\bEXDEV\b|CrossesDevices"


class TrialSandbox:
    """A `Sandbox` whose jobs see the trial at the project's path. The real one is opened when it is first needed."""

    can_mask = True
    moves_project = False

    def __init__(
        self, trial: Trial, user: User, open_sandbox: Callable[[], Sandbox], vet: EditCheck, check: str = ""
    ) -> None:
        self.check = check
        self.scratch = trial.scratch
        self.installs = Installs(trial.scratch)
        self.launcher = Launcher(user, trial.scratch)
        self.dropped_git_changes = False  # a command changed the repository, which only the trial's copy shows
        self.trial = trial
        self.user = user
        self._open_sandbox = open_sandbox
        self._edits = CommandEdits(trial, vet, check)
        self._layer: Layer | None = None  # lasts from one command to the next, and so do its build products
        self._in_layer: dict[str, Content | None] = {}  # the trial's changes, as that layer has them
        self._copies = Copies(trial, user)

    def use_check(self, check: str) -> None:
        self.check = self._edits.check = check

    def allow(self, more: Allowance) -> None:
        """For every later job."""
        self.launcher.allowance = self.launcher.allowance.plus(more)

    @cached_property
    def sandbox(self) -> Sandbox:
        return self._open_sandbox()

    @property
    def name(self) -> str:
        return self.sandbox.name

    @property
    def isolated(self) -> bool:
        return self.sandbox.isolated

    @property
    def has_no_walls(self) -> bool:
        """As far as is known without opening it."""
        return "sandbox" in vars(self) and not self.isolated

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
            finished = self.launcher.run(self.sandbox, layer.place(job._replace(named=self._named, tmp=self._tmp)))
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
        self._in_layer.update((change.path, change.after) for change in self.trial.changes)
        if job.network and finished.passed:
            self.installs.keep(job.command, layer, touched - {*self.trial.source_files().paths, *self._in_layer})
        if layer.git_state() != git_state:
            self.dropped_git_changes = True
            self.user.warn("the model's command changed git only in the trial. Your commits and branches are unchanged")
            finished = finished._replace(output=f"{finished.output}\n{render_prompt('git_dropped')}")
        if any(path in self._in_layer or layer.is_stale(path) for path in left_out):
            self.reset()
        return finished._replace(output=finished.output + self._edits.describe(left_out))

    def run_check(
        self,
        timeout: float,
        execute: Callable[[Job], Finished] | None = None,
        *,
        sandbox: Sandbox | None = None,
        prepare: Callable[[Layer], None] | None = None,
        inspect: Callable[[Layer, set[str]], None] | None = None,
        keeps_installs: bool = False,
    ) -> Finished:
        """Run the check on the project and the trial's changes, and on nothing that an earlier command left.

        `execute` runs the job, in `sandbox` if that is not the trial's own. `prepare` changes the files for this one
        run. `inspect` is shown the paths that the check has written, before they are thrown away. Several runs may go
        on at once.
        """
        trial, sandbox = self.trial, sandbox or self.sandbox
        job = Job(self.check, trial.root, trial.cwd, timeout, named=self._named)
        while True:
            layer, had_ci = self._new_layer(), self.launcher.sets_ci
            for change in trial.changes:
                layer.write(change.path, change.after)
            try:
                if prepare:
                    prepare(layer)
            except Error:
                layer.close()
                raise
            repointed = self._repoint(layer, sandbox)
            earlier = layer.snapshot()
            finished = (execute or partial(self.launcher.run, sandbox))(layer.place(job))
            if self._gives_up_overlays(layer, finished) or had_ci != self.launcher.sets_ci:
                layer.close()
                continue
            layer.check_space()
            written = layer.touched(earlier)
            if inspect:
                inspect(layer, written)
            if keeps_installs and not finished.stopped:
                # What was built from other files than the project now has would look newer than they are.
                builds = bool(repointed) and not prepare and not any(map(layer.is_stale, trial.source_files().paths))
                self.installs.keep_environments(layer, written | repointed, builds=builds)
            if isinstance(layer, Overlay):
                layer.close()
            else:
                self._copies.give_back(layer, written | {change.path for change in trial.changes})
            if not (dropped := self._edits.drop_generated(written)):
                return finished
            self.user.note(f"left out of the patch, since the check writes it: {', '.join(dropped)}")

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
        self.user.note("the command renames a folder, so it runs again on a copy of the project")
        self._overlays = False
        self.reset()
        return True

    def _current_layer(self) -> Layer:
        wanted = {change.path: change.after for change in self.trial.changes}
        if self._in_layer.keys() - wanted.keys():
            self.reset()
        if self._layer is None:
            self._layer = self._new_layer()
            self._repoint(self._layer, self.sandbox)
        for path, content in wanted.items() - self._in_layer.items():
            self._layer.write(path, content)
        self._in_layer = wanted
        return self._layer

    def _new_layer(self) -> Layer:
        layer = Overlay(self.trial.root, self._empty_tree()) if self._overlays else self._copies.take()
        layer.tree = layer.tree._replace(state=self._empty_folder())
        detach_repository(self.trial.root, layer.folder)
        self.installs.add_to(layer)
        return layer

    def _repoint(self, layer: Layer, sandbox: Sandbox) -> set[str]:
        if not sandbox.moves_project:
            return repoint(layer.folder, self.installs.origins, layer.root)
        others = (origin for origin in self.installs.origins if origin != layer.folder)
        return repoint(layer.folder, [layer.root, *aliases_of(layer.root), *others], layer.folder)

    @cached_property
    def _tmp(self) -> Path:
        return self._empty_folder()

    @property
    def _named(self) -> tuple[Path, ...]:
        words = re.findall(r"""(?<![^\s'"=;&|(])(?:~|\.\.)?/[^\s'";&|()<>]+""", os.path.expandvars(self.check))
        paths = (Path(os.path.normpath(self.trial.cwd / os.path.expanduser(word))) for word in words)
        return tuple(path for path in paths if os.path.isfile(path) and not is_secret_file(str(path)))

    @cached_property
    def _overlays(self) -> bool:
        return isinstance(self.sandbox, Overlays) and self.sandbox.can_overlay(self.trial.root, self._empty_tree())

    def _empty_tree(self) -> Tree:
        return Tree(self._empty_folder(), work=self._empty_folder())

    def _empty_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.trial.scratch))
