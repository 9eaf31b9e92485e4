"""Runs commands with all the user's rights, on machines that have no sandbox."""

from collections.abc import Mapping

from cc.base.process import run_limited
from cc.core.sandbox import Finished, Job
from cc.sandbox.relocation import as_in_project, relocated
from cc.sandbox.shell import shell_command


class Local:
    name = "local"
    isolated = False
    can_mask = True  # Nothing is hidden from its commands in any case.

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def run(self, job: Job) -> Finished:
        moved, environment = relocated(job, self._environment)
        command = shell_command(moved.command)
        finished = run_limited(command, timeout=job.timeout, cancelled=job.cancelled, cwd=moved.cwd, env=environment)
        return as_in_project(finished, job)
