"""The seam between `cc` and the place where commands run."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable


class Tree(NamedTuple):
    """A writable stand-in for the project, which a command sees at the project's own path."""

    folder: Path  # a copy of the project, or with `work`, only what differs from it
    shared: tuple[str, ...] = ()  # folders that a copy lacks; the project's own stand there, read-only
    work: Path | None = None  # the work folder of an overlay file system; only for a sandbox that `Overlays`
    state: Path | None = None  # where a sandbox may keep the home folder and the caches for this tree's next job
    # Only for a copy. It has its own folders above it, as the project has, and these last as long as it does.
    surroundings: Path | None = None  # stands for /
    caches: Path | None = None  # where a sandbox may keep what it has prepared


class Allowance(NamedTuple):
    """What a job may reach besides what the settings give it."""

    variables: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    network: bool = False

    def plus(self, other: "Allowance") -> "Allowance":
        return Allowance(
            (*self.variables, *other.variables),
            (*self.paths, *other.paths),
            (*self.ports, *other.ports),
            self.network or other.network,
        )


Watch = Callable[[bytes], object]  # It is given the output as it comes, and now and then nothing.


class Job(NamedTuple):
    command: str  # a shell command line
    root: Path  # the project, which the command cannot change
    cwd: Path  # inside `root`
    timeout: float
    hidden: tuple[str, ...] = ()  # files, relative to `root`, whose content the command must not see
    tree: Tree | None = None
    named: tuple[Path, ...] = ()  # files outside the project that the user's check names, such as its interpreter
    network: bool = False  # a person has allowed this one command to use the network
    tmp: Path | None = None  # stands for /tmp, which is otherwise empty
    cancelled: Callable[[], bool] = bool  # asked many times a second; once true, the job is stopped
    attached: tuple[Path, ...] = ()  # more folders that the command may read
    probes: Path | None = None  # a folder outside the project that the command may read and write
    allowance: Allowance = Allowance()
    watch: Watch = len
    started: Callable[[int], object] = int  # is told the id of its first process, where that is one of this machine
    sought: Callable[[str], object] = len  # hears of the files of the project itself that it was kept from reading


class Finished(NamedTuple):
    status: int
    output: str  # stdout and stderr, interleaved
    stopped: str = ""  # the limit that ended it, in words

    @property
    def passed(self) -> bool:
        return self.status == 0 and not self.stopped


class Sandbox(Hashable, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def isolated(self) -> bool:
        """False where a command runs with all the user's rights."""

    @property
    def can_mask(self) -> bool:
        """False if it hides a job's files only outside its tree. In the tree, the caller must replace them."""

    @property
    def moves_project(self) -> bool:
        """True if a command sees its tree where that really is, and not at the project's path."""

    def run(self, job: Job) -> Finished:
        """Run to the end, or to a limit. No process of the job outlives this call, even on Ctrl+C."""


@runtime_checkable
class Overlays(Protocol):
    """A sandbox that may be able to do without a copy."""

    def can_overlay(self, root: Path, tree: Tree) -> bool: ...
