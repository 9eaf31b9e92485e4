"""Where a model edits: a trial of the project, the tools that change it, and a sandbox to run commands on it."""

from contextlib import closing
from pathlib import Path

from cc.agent.prompt import ToolScope
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.changes import Change, ChangeSet
from cc.core.errors import Error
from cc.core.sandbox import Job
from cc.core.wording import first_names
from cc.sandbox.environment import with_allowance
from cc.store.jobs import SavedJob
from cc.text.command_line import learn_command, redact_command
from cc.tools.builtin.edit import editing_tools, vet_edit
from cc.workspace.hidden import hidden_files
from cc.workspace.patch.apply import recover
from cc.workspace.patch.merge import left_out, rebase
from cc.workspace.project import Project
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial


class Conflict(Error):
    """The user and the patch have changed the same lines."""


class EditSession:
    """It lasts as long as its runtime."""

    def __init__(self, runtime: Runtime, check: str = "", cwd: Path | None = None) -> None:
        """`check` is a shell command line, to be run in `cwd` or the current folder."""
        self._runtime = runtime
        learn_command(check, runtime.strict_redactor)
        project = Project(cwd, runtime.settings.ignore) if cwd else runtime.project
        self.trial = runtime.enter_context(closing(Trial(project)))
        self.sandbox = TrialSandbox(self.trial, runtime.user, runtime.registry.open_sandbox, vet_edit, check)
        self._editing_tools = editing_tools(self.trial, runtime.redactor)
        self.trial.shown.since = runtime.started
        self._earlier_installs: tuple[str, ...] = ()
        self._set_aside: tuple[Change, ...] = ()
        if not runtime.preview:
            recover(project.root, runtime.user)

    def use_check(self, check: str) -> None:
        learn_command(check, self._runtime.strict_redactor)
        self.sandbox.use_check(check)

    @property
    def tools(self) -> ToolScope:
        return ToolScope(self.trial, self.sandbox, self._editing_tools, check=self.sandbox.check, network=self._network)

    @property
    def _network(self) -> str:
        settings = with_allowance(self._runtime.settings, self.sandbox.launcher.allowance)
        if settings.sandbox_network or settings.sandbox.strip().lower() == "local" or self.sandbox.has_no_walls:
            return render_prompt("network_open")
        ports = ", ".join(map(str, settings.sandbox_ports))
        return f"{render_prompt('network_none')} {render_prompt('network_ports', ports=ports) if ports else ''}".strip()

    def resume(self, saved: SavedJob) -> None:
        """Put an earlier run's edits back in place, and with the user's consent what it had installed."""
        self.trial.resume(saved.changes, saved.started)
        self._earlier_installs, self._set_aside = saved.install_commands, saved.set_aside
        learn_command("\n".join((saved.check, *saved.install_commands)), self._runtime.strict_redactor)
        if not saved.changes or self._runtime.preview:
            return
        question = "The patch needs what this installed. Run it again in the trial, with the network?"
        for command in saved.install_commands:
            if self._runtime.user.confirm(question, detail=command, in_person=True):
                root, seconds = self.trial.root, self._runtime.settings.command_timeout
                job = Job(command, root, root, seconds, hidden_files(self.trial, command), network=True)
                if not self.sandbox.run(job).passed:
                    self._runtime.user.warn("that command failed")

    def merge_with_project(self) -> bool:
        """Carry the trial's changes over to what the user has saved since. Returns whether there was anything."""
        changes = self.trial.changes
        merged, conflicting = rebase(self.trial.root, changes)
        if conflicting:
            names = first_names([change.path for change in conflicting], 3)
            raise Conflict(
                f"{names} changed while cc was working, in the lines that it edited, so nothing was applied."
            )
        if merged == changes:
            return False
        self.carry_over(merged)
        moved = [change.path for change in changes if change not in merged]
        self._runtime.user.note(f"merged the patch with your changes to {first_names(moved)}")
        return True

    def carry_over(self, rebased: ChangeSet) -> None:
        """What does not come along whole is set aside: the files may be those of another branch, or of a stash."""
        self._set_aside = tuple(dict.fromkeys((*left_out(self.trial.changes, rebased), *self._set_aside)))
        self.trial.replace_changes(rebased)

    @property
    def install_commands(self) -> tuple[str, ...]:
        """They ran only in the trial, in this run or in the one that it goes on from."""
        return tuple(dict.fromkeys((*self._earlier_installs, *self.sandbox.installs.commands)))

    def reminders(self) -> list[str]:
        commands = (redact_command(command, self._runtime.redactor) for command in self.install_commands)
        return [f"this ran only in the trial, so you still have to run it: {command}" for command in commands]

    def to_save(self, title: str, earlier: SavedJob | None = None) -> SavedJob:
        """What `resume` takes. With `earlier`, that job with the edits as they are now."""
        job = earlier or SavedJob(str(self.trial.root), str(self.trial.cwd), title, self.trial.shown.since / 1e9)
        changes = self.trial.changes
        return job._replace(
            changes=changes,
            set_aside=self._set_aside,
            install_commands=self.install_commands,
            applied=job.applied and not changes,
        )

    def clear(self) -> None:
        """Forget the changes, once they are applied or refused."""
        for change in self.trial.changes:
            self.trial.revert(change.path)
        self._earlier_installs = ()
        self.sandbox.reset()
