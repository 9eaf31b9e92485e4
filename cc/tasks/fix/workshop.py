"""Where a model edits: a trial of the project, the tools that change it, and a bench to run commands on it."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from cc.context.spool import Spool
from cc.core.errors import Error
from cc.core.sandbox import Sandbox
from cc.tasks.briefing import Briefing
from cc.tasks.equipment import open_gate
from cc.tasks.session import Session
from cc.tools.editing import editing_tools, refuse_placeholders
from cc.tools.gate import Gate
from cc.workspace.apply import recover
from cc.workspace.bench import Bench
from cc.workspace.project import Project
from cc.workspace.trial import Trial


class Workshop:
    """It lasts as long as its session."""

    def __init__(self, session: Session, check: str = "", cwd: Path | None = None) -> None:
        """`check` is a shell command line, to be run in `cwd` or the current folder."""
        self._session = session
        self._no_sandbox: Error | None = None
        project = Project(cwd, session.settings.ignore) if cwd else session.project
        self.trial = session.enter_context(closing(Trial(project)))
        self.bench = Bench(self.trial, session.user, self._open_sandbox, refuse_placeholders, check)
        self.tools = editing_tools(self.trial, session.redactor)
        if not session.preview:
            recover(project.root, session.user)

    def gate(self, briefing: Briefing, inputs: Sequence[Spool] = (), *, read_only: bool = False) -> Gate | None:
        """Like `open_gate`, with every tool at work on the trial."""
        return open_gate(
            self._session,
            briefing,
            inputs,
            project=self.trial,
            sandbox=self.bench,
            extra=self.tools,
            read_only=read_only,
        )

    def clear(self) -> None:
        """Forget the changes, once they are applied or refused."""
        for change in self.trial.changes:
            self.trial.revert(change.path)
        self.bench.reset()

    def _open_sandbox(self) -> Sandbox:
        from cc.sandbox.choose import open_sandbox
        from cc.tools.plugins import sandbox_factories

        settings, user = self._session.settings, self._session.user
        if self._no_sandbox is None:  # The user is asked about doing without one only once.
            try:
                return open_sandbox(settings, user, sandbox_factories(settings, user))
            except Error as error:
                self._no_sandbox = error
        raise self._no_sandbox
