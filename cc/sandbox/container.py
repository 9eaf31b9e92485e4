"""Runs commands in a Podman or Docker container, from an image that the user chose."""

import os
import shutil
import uuid
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from cc.base.process import run_limited
from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.sandbox import Finished, Job
from cc.sandbox.environment import allowed_variables, settings_for
from cc.sandbox.shell import mask_file, shell_command
from cc.sandbox.visible import chosen_paths, project_parts

ENGINE_SECONDS = 60
_EMPTY_TMP = "--tmpfs=/tmp:exec,mode=1777"
_OFFLINE = "--network=none"


class Container:
    name = "container"
    isolated = True
    can_mask = True
    moves_project = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._engine = shutil.which("podman") or shutil.which("docker") or ""

    def problem(self) -> str:
        """Why it cannot be used here, or nothing."""
        if not self._settings.container_image:
            return "no container_image is set"
        if not self._engine:
            return "neither Podman nor Docker is installed"
        probe = self._run([_EMPTY_TMP, _OFFLINE], Job("true", Path("/"), Path("/"), ENGINE_SECONDS))
        reason = probe.stopped or probe.output.strip().partition("\n")[0]
        failure = f"{Path(self._engine).name} cannot run {self._settings.container_image}, which must be pulled first"
        return "" if probe.passed else f"{failure} ({reason})"

    def run(self, job: Job) -> Finished:
        with mask_file() as mask:
            return self._run([*self._job_options(job, mask), f"--workdir={job.cwd}"], job)

    def _run(self, options: list[str], job: Job) -> Finished:
        name = f"cc-{uuid.uuid4().hex}"
        shell, *arguments = shell_command(job.command)
        start = [self._engine, "run", "--rm", f"--name={name}", *self._walls(), *options, f"--entrypoint={shell}"]
        finished = None
        try:
            command = [*start, "--", str(self._settings.container_image), *arguments]
            finished = run_limited(command, timeout=job.timeout, cancelled=job.cancelled, watch=job.watch)
        finally:
            if finished is None or finished.stopped:  # A container outlives the client that started it.
                run_limited([self._engine, "rm", "--force", name], timeout=ENGINE_SECONDS)
        return finished

    @cached_property
    def _is_rootless_docker(self) -> bool:
        """There the container's root is the user, and any other id is a stranger to the user's files."""
        asking = [self._engine, "info", "--format", "{{.SecurityOptions}}"]
        return Path(self._engine).name == "docker" and "rootless" in run_limited(asking, timeout=ENGINE_SECONDS).output

    def _walls(self) -> Iterator[str]:
        yield from ("--pull=never", "--read-only", "--stop-timeout=0", "--cap-drop=ALL")
        yield from ("--security-opt=no-new-privileges", "--security-opt=label=disable", "--env=HOME=/tmp")
        yield "--user=0:0" if self._is_rootless_docker else f"--user={os.getuid()}:{os.getgid()}"
        if Path(self._engine).name == "podman":
            yield "--http-proxy=false"  # A proxy's address may hold a password.
            if os.getuid():
                yield "--userns=keep-id"

    def _job_options(self, job: Job, mask: Path) -> Iterator[str]:
        settings = settings_for(job, self._settings)
        # By name only, so that no value shows in the list of processes.
        yield from (f"--env={name}" for name in allowed_variables(settings.sandbox_env))
        yield _volume(job.tmp, Path("/tmp"), "rw") if job.tmp else _EMPTY_TMP
        if not settings.sandbox_network:
            yield _OFFLINE
        yield from (_volume(path, path) for path in (*chosen_paths(settings), *job.attached))
        if job.probes:
            yield _volume(job.probes, job.probes, "rw")
        if job.tree:
            yield _volume(job.tree.folder, job.root, "rw")
            yield from (_volume(job.root / folder, job.root / folder) for folder in job.tree.shared)
        else:
            yield from (_volume(part, part) for part in project_parts(job.root))
        yield from (_volume(mask, job.root / name) for name in job.hidden)


def _volume(source: Path, target: Path, access: str = "ro") -> str:
    if ":" in f"{source}{target}":
        raise Error(f"a container cannot mount {target}, whose path contains a colon. Rename it, or use bubblewrap.")
    return f"--volume={source}:{target}:{access}"
