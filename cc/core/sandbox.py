"""The seam between `cc` and the place where commands run."""

from pathlib import Path
from typing import NamedTuple, Protocol


class Job(NamedTuple):
    command: str  # a shell command line
    root: Path  # the project, which the command cannot change
    cwd: Path  # inside `root`
    timeout: float


class Finished(NamedTuple):
    status: int
    output: str  # stdout and stderr, interleaved
    stopped: str = ""  # the limit that ended it, in words


class Sandbox(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def isolated(self) -> bool:
        """False where a command runs with all the user's rights."""

    def run(self, job: Job) -> Finished:
        """Run to the end, or to a limit. No process of the job outlives this call, even on Ctrl+C."""
