"""What one run of a command has at hand. Each thing is made when it is first needed."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cc.agent.metering import MeteredModel
from cc.agent.request.assemble import Assembly
from cc.base.folders import working_dir
from cc.base.settings.schema import Settings
from cc.core.errors import ModelError, NoModel
from cc.core.provider import ModelInfo
from cc.core.user import User
from cc.text.budget import first_request_budget
from cc.text.secrets.redactor import Redactor, redactor_for
from cc.tools.registry import ToolRegistry
from cc.workspace.guard import Guard
from cc.workspace.project import Project

Preview = Callable[[Assembly, ModelInfo], None]


class Runtime(ExitStack):
    """Closing it releases whatever was entered into it: spools, servers, the trial copy."""

    def __init__(
        self,
        command: str,
        settings: Settings,
        user: User,
        *,
        folder: Path | None = None,
        skills: Sequence[str] = (),
        preview: Preview | None = None,
        report: Callable[..., None] = lambda kind, **fields: None,
    ) -> None:
        """With `preview`, this is a dry run: requests go to it, and not to the model. `report` hears of events."""
        super().__init__()
        self.command = command
        self.settings = settings
        self.user = user
        self.skills = skills
        self.preview = preview
        self.report = report
        self.started = time.time_ns()
        self._folder = folder
        self._model: MeteredModel | None = None

    @cached_property
    def project(self) -> Project:
        return Project(self._folder or working_dir(), self.settings.ignore)

    @cached_property
    def redactor(self) -> Redactor:
        return self.strict_redactor if self.settings.redact else Redactor(enabled=False)

    @cached_property
    def strict_redactor(self) -> Redactor:
        """For what is stored or shown: `--no-redact` does not turn it off."""
        return redactor_for(self.settings, self._folder or working_dir())

    @property
    def guard(self) -> Guard:
        return Guard(self.project, self.redactor)

    @cached_property
    def registry(self) -> ToolRegistry:
        dry_run = self.preview is not None
        return self.enter_context(
            ToolRegistry(self.project.root, self.settings, self.user, self.redactor, dry_run=dry_run)
        )

    @property
    def model(self) -> MeteredModel:
        if self._model is None:
            from cc.providers.choose import open_provider

            provider = open_provider(self.settings, self.command, self.user, self.strict_redactor.add_known)
            self._model = self.enter_context(closing(MeteredModel(provider, self.settings, self.user, self.command)))
        return self._model

    def with_model(self, name: str) -> "Runtime":
        """A runtime of its own for another model. Secrets keep their placeholders."""
        settings = replace(self.settings, model=name, origins={**self.settings.origins, "model": "flag"})
        other = Runtime(self.command, settings, self.user, skills=self.skills, preview=self.preview)
        other.strict_redactor, other.project, other.registry = self.strict_redactor, self.project, self.registry
        return other

    @property
    def used_model(self) -> bool:
        return self._model is not None and any(self._model.usage)

    @cached_property
    def info(self) -> ModelInfo:
        try:
            return self.model.provider.info
        except (NoModel, ModelError):
            if self.preview is None:
                raise
            return ModelInfo(self.settings.model_for(self.command) or "none", self.settings.window)

    @property
    def budget(self) -> int:
        """Tokens for a first request."""
        return first_request_budget(self.settings.budget, self.info.window, self.settings.max_output_tokens)
