"""Runs the user's check on a trial, in the sandbox or with the user's own rights."""

import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from cc.base.scratch import remove_tree
from cc.base.settings.schema import Settings
from cc.checks.chance import Chance
from cc.checks.probes.probe import Probe, Site, Written, probed_command
from cc.checks.probes.reporting import Reporting
from cc.checks.run import CheckRun
from cc.checks.stalls import StallWatch
from cc.checks.withheld import Withheld
from cc.core.errors import Error
from cc.core.sandbox import Allowance, Finished, Job, Watch
from cc.sandbox.choose import unconfined
from cc.sandbox.environment import with_allowance
from cc.text.failures.record import cut_short
from cc.text.secrets.redactor import Redactor
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.sandbox import TrialSandbox

Prepare = Callable[[Layer], None]  # changes the files for one run


class Flaky(Error):
    """Such a check can prove nothing, and blame nothing."""

    def __init__(self) -> None:
        super().__init__(
            "the check is flaky: on the same files, it passes on some runs and fails on others.\n"
            "Give one that repeats it, as in: -- 'for i in 1 2 3 4 5; do CHECK || exit; done'\n"
            "To find out why, use cc debug."
        )


class CheckRunner:
    """Several runs may go on at once."""

    def __init__(self, sandbox: TrialSandbox, settings: Settings, redactor: Redactor, seconds: float) -> None:
        self.sandbox = sandbox
        self.seconds = seconds
        self.runs = 0
        self.probes: Sequence[Probe] = (Reporting(),)  # those of an ordinary run
        self.stall_seconds = 0.0  # Once the check is known to hang, a run that stalls for so long is ended.
        self.chance: Chance | None = None  # set if the failure does not show on every run, or in every order
        self._settings = settings
        self._redactor = redactor

    @property
    def root(self) -> Path:
        return self.sandbox.trial.root

    @property
    def runs_apart(self) -> bool:
        """Whether runs in the sandbox cannot disturb others: each has files of its own, and no service is shared."""
        settings = self._settings_now
        return (
            self.sandbox.isolated and self.sandbox.is_quick and not (settings.sandbox_network or settings.sandbox_ports)
        )

    def withheld(self) -> Withheld:
        return Withheld(self._settings_now, self.root, self.sandbox.trial.cwd, self.sandbox.scratch)

    def run(
        self,
        prepare: Prepare | None = None,
        *,
        command: str | None = None,
        confined: bool = True,
        probes: Sequence[Probe] | None = None,
        seconds: float | None = None,
        cancelled: Callable[[], bool] = bool,
        allowance: Allowance | None = None,
        blind: bool = False,
        stalls: StallWatch | None = None,
    ) -> CheckRun:
        """`command` takes the place of the check. If `blind`, not even an unconfined run can read the project itself.

        Unconfined, it runs as the user would run it, except that what it writes to the project is thrown away.
        Only the environments that it installs there are kept, for the runs that have no network.
        """
        self.runs += 1
        trial = self.sandbox
        inner = trial.sandbox if confined else unconfined(self._settings, trial.sandbox, blind=blind)
        folder = Path(tempfile.mkdtemp(dir=trial.scratch))
        sought: list[str] = []
        launch: Callable[[Job], Finished] = partial(trial.launcher.run, inner, typed=command or trial.check)
        if stalls := stalls or (StallWatch(self.stall_seconds) if self.stall_seconds else None):
            launch = partial(stalls.run, launch)
        attempt = _Attempt(launch, self.probes if probes is None else probes, folder, self._redactor, cancelled)

        def execute(job: Job) -> Finished:
            job = job._replace(command=command or job.command, allowance=allowance or Allowance(), sought=sought.append)
            with trial.user.watching("the check", self._redactor.redact) as watch:
                return attempt.execute(job, watch)

        try:
            trial.run_check(
                seconds or self.seconds,
                execute,
                sandbox=inner,
                prepare=prepare,
                inspect=attempt.finish,
                keeps_installs=not confined,
            )
        finally:
            remove_tree(folder)
        assert attempt.run
        sources = set(trial.trial.source_files().paths) if sought else set()
        return attempt.run._replace(sought=tuple(path for path in sought if path in sources))

    def run_until_failure(
        self, prepare: Prepare | None = None, *, seconds: float, cancelled: Callable[[], bool] = bool
    ) -> CheckRun:
        """One run, or of a flaky check so many that a pass is no luck. No run starts after `seconds`."""
        deadline, run = time.monotonic() + seconds, self.run(prepare, cancelled=cancelled)
        for _ in range(self.chance.runs_to_fail if self.chance and self.chance.runs else 0):
            if not run.passed or time.monotonic() > deadline:
                break
            run = self.run(prepare, command=f"export CC_AFRESH=1; {self.sandbox.check}", cancelled=cancelled)
        return run

    def repeat(
        self,
        original: CheckRun,
        probed: CheckRun | None = None,
        *,
        prepare: Prepare | None = None,
        cancelled: Callable[[], bool] = bool,
    ) -> CheckRun:
        """A run to set beside `original`, which had no probes. If they change how the check ends, they are given up.

        `probed` is an ordinary run that has already been made.
        """
        probed = probed or self.run(prepare, cancelled=cancelled)
        if probed.agrees_with(original) or not self.probes:
            return probed
        plain = self.run(prepare, probes=(), cancelled=cancelled)
        if not plain.agrees_with(original):
            return plain
        if self.run(prepare, cancelled=cancelled).agrees_with(original):
            return probed  # The difference was chance, which the caller must hear of.
        self.probes = ()
        return plain

    @property
    def _settings_now(self) -> Settings:
        return with_allowance(self._settings, self.sandbox.launcher.allowance)


class _Attempt:
    """The trial may have the check executed more than once. The last time counts."""

    def __init__(
        self,
        launch: Callable[[Job], Finished],
        probes: Sequence[Probe],
        folder: Path,
        redactor: Redactor,
        cancelled: Callable[[], bool],
    ) -> None:
        self.run: CheckRun | None = None
        self._launch = launch
        self._probes = probes
        self._folder = folder
        self._redactor = redactor
        self._cancelled = cancelled
        self._sites: list[Site] = []

    def execute(self, job: Job, show: Watch) -> Finished:
        job = job._replace(cancelled=lambda: self._cancelled() or any(probe.is_over() for probe in self._probes))
        if self._probes:
            job = self._probed(job)
        started = spoke = time.monotonic()

        def watch(data: bytes) -> None:
            nonlocal spoke
            spoke = time.monotonic() if data else spoke
            show(data)

        finished = self._launch(job._replace(watch=watch))
        seconds = time.monotonic() - started
        self.run = CheckRun.read(finished, seconds, job.root, self._redactor)._replace(spoke=spoke - started)
        return finished

    def finish(self, layer: Layer, written: set[str]) -> None:
        assert self.run
        run = self.run
        for probe, site in zip(self._probes, self._sites, strict=True):
            with suppress(OSError, ValueError):  # The run stands without it.
                run = probe.finish(site, run, Written(layer, written))
        if run.finished.stopped:
            run = run._replace(printed=cut_short(run.printed), reported=run.reported and cut_short(run.reported))
        self.run = run

    def _probed(self, job: Job) -> Job:
        shared = Path(tempfile.mkdtemp(dir=self._folder))
        self._sites = [Site(Path(tempfile.mkdtemp(dir=shared)), job, self._redactor) for _ in self._probes]
        starts = [probe.start(site) for probe, site in zip(self._probes, self._sites, strict=True)]
        return job._replace(command=probed_command(job.command, shared / "hooks", starts), probes=shared)
