"""Where a model edits: a trial of the project, the tools that change it, and a sandbox to run commands on it."""

from contextlib import closing
from pathlib import Path

from cc.agent.prompt import ToolScope
from cc.agent.runtime import Runtime
from cc.core.sandbox import Job
from cc.store.jobs import SavedJob
from cc.tools.builtin.edit import editing_tools, vet_edit
from cc.workspace.hidden import hidden_files
from cc.workspace.patch.apply import recover
from cc.workspace.project import Project
from cc.workspace.trial.sandbox import TrialSandbox
from cc.workspace.trial.trial import Trial


class EditSession:
    """It lasts as long as its runtime."""

    def __init__(self, runtime: Runtime, check: str = "", cwd: Path | None = None) -> None:
        """`check` is a shell command line, to be run in `cwd` or the current folder."""
        self._runtime = runtime
        project = Project(cwd, runtime.settings.ignore) if cwd else runtime.project
        self.trial = runtime.enter_context(closing(Trial(project)))
        self.sandbox = TrialSandbox(self.trial, runtime.user, runtime.registry.open_sandbox, vet_edit, check)
        self.tools = ToolScope(self.trial, self.sandbox, editing_tools(self.trial, runtime.redactor), check)
        self.trial.shown.since = runtime.started
        self._earlier_installs: tuple[str, ...] = ()
        if not runtime.preview:
            recover(project.root, runtime.user)

    def resume(self, saved: SavedJob) -> None:
        """Put an earlier run's edits back in place, and with the user's consent what it had installed."""
        self.trial.resume(saved.changes, saved.started)
        self._earlier_installs = saved.install_commands
        if not saved.changes or self._runtime.preview:
            return
        question = "The patch needs what this installed. Run it again in the trial, with the network?"
        for command in saved.install_commands:
            if self._runtime.user.confirm(question, detail=command, in_person=True):
                root, seconds = self.trial.root, self._runtime.settings.command_timeout
                job = Job(command, root, root, seconds, hidden_files(self.trial, command), network=True)
                if not self.sandbox.run(job).passed:
                    self._runtime.user.warn("that command failed")

    @property
    def install_commands(self) -> tuple[str, ...]:
        """They ran only in the trial, in this run or in the one that it goes on from."""
        return tuple(dict.fromkeys((*self._earlier_installs, *self.sandbox.installs.commands)))

    def reminders(self) -> list[str]:
        redact = self._runtime.redactor.redact
        return [
            f"this ran only in the trial, so you still have to run it: {redact(one)}" for one in self.install_commands
        ]

    def to_save(self, title: str, earlier: SavedJob | None = None) -> SavedJob:
        """What `resume` takes. With `earlier`, that job with the edits as they are now."""
        job = earlier or SavedJob(str(self.trial.root), str(self.trial.cwd), title, self.trial.shown.since / 1e9)
        return job._replace(changes=self.trial.changes, install_commands=self.install_commands, applied=False)

    def clear(self) -> None:
        """Forget the changes, once they are applied or refused."""
        for change in self.trial.changes:
            self.trial.revert(change.path)
        self._earlier_installs = ()
        self.sandbox.reset()
