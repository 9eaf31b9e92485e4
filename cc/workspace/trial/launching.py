"""Starts a job of a trial: with what the user has allowed since, with what tox needs offline, and never to wait."""

import shlex
import shutil
from pathlib import Path

from cc.core.sandbox import Allowance, Finished, Job, Sandbox
from cc.core.user import User
from cc.workspace.trial.waiting import Idleness, as_if_ended

# Where the sandbox has no network, it has set UV_OFFLINE.
_PACK_FOR_TOX = """if [ "${{UV_OFFLINE-}}" = 1 ] && [ -x {python} ] && \
 cc_wheels=$(mktemp -d) && {python} -I {program} "$cc_wheels" 2>/dev/null; \
then export PIP_NO_INDEX=1 PIP_FIND_LINKS="$cc_wheels"; fi; """


class Launcher:
    def __init__(self, user: User, scratch: Path) -> None:
        self.allowance = Allowance()
        # `CI` also changes which tests run and whether snapshots are written, so it is set only once it is needed.
        self.sets_ci = False
        self.always_waits = False  # even so
        self._user = user
        self._scratch = scratch

    def run(self, sandbox: Sandbox, job: Job, typed: str = "") -> Finished:
        """`typed` is the command as the user gave it, if the job's has more in front."""
        idleness, sets_ci = Idleness(typed or job.command), self.sets_ci

        def watch(data: bytes) -> None:
            idleness.take(data)
            job.watch(data)

        started = job._replace(
            command=f"export CI=1; {job.command}" if sets_ci else job.command,
            allowance=self.allowance.plus(job.allowance),
            watch=watch,
            cancelled=lambda: idleness.is_waiting or job.cancelled(),
        )
        finished = sandbox.run(self._for_tox(started) if sandbox.isolated and not job.network else started)
        if not (idleness.is_waiting and finished.stopped):
            return finished
        self.always_waits |= sets_ci
        if not self.sets_ci:
            self.sets_ci = True
            self._user.note("it has finished, but waits for files to change. From now on it runs with CI=1")
        return as_if_ended(finished, idleness.command)

    def _for_tox(self, job: Job) -> Job:
        if not any((job.cwd / name).is_file() for name in ("tox.ini", "tox.toml")) and "tox" not in job.command:
            return job
        program = self._scratch / "tox_wheels.py"
        if not program.exists():
            shutil.copyfile(Path(__file__).with_name(program.name), program)
        start = _PACK_FOR_TOX.format(python=".tox/.pkg/bin/python", program=shlex.quote(str(program)))
        return job._replace(command=start + job.command, attached=(*job.attached, program))
