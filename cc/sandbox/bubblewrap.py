"""Runs commands in bubblewrap, on a file system that holds only what was put there."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cc.base.git_folders import outside_folders
from cc.base.process import run_limited
from cc.base.settings.schema import Settings
from cc.core.sandbox import Finished, Job, Tree
from cc.sandbox.environment import sandbox_environment, settings_for, whole_environment
from cc.sandbox.home import caches, git_settings
from cc.sandbox.outside_secrets import secrets_outside
from cc.sandbox.ports import DOOR, FIRST_FREE_PORT, after_listening, forwarding, interpreter, service_sockets
from cc.sandbox.relocation import aliases_of
from cc.sandbox.shell import mask_file, shell_command
from cc.sandbox.visible import SYSTEM, chosen_paths, project_parts, visible_paths

PROBE_SECONDS = 20
# Before 0.11, bubblewrap cannot mount an overlay, so they are mounted around it. Mount options cannot hold every
# path, so the three folders of each are passed as open descriptors. Unless it is volatile, an overlay ends by waiting
# for every write that is pending on the disk. Such a one leaves a mark in its work folder, which bars the next mount.
_MOUNT_OVERLAYS = """
folders=lowerdir=/proc/self/fd/3,upperdir=/proc/self/fd/4,workdir=/proc/self/fd/5
while [ "$1" != -- ]; do
    [ ! -e "$3/work" ] || rm -rf "$3/work"
    mount -n -t overlay -o "userxattr,volatile,$folders" cc "$1" 3<"$1" 4<"$2" 5<"$3" && shift 3 || exit
done
shift && exec "$@"
"""


class _Overlay(NamedTuple):
    lower: Path
    upper: Path
    work: Path
    place: Path  # where a command sees it


class Bubblewrap:
    name = "bubblewrap"
    can_mask = True
    moves_project = False

    def __init__(self, settings: Settings, *, isolated: bool = True) -> None:
        """If not `isolated`, it only puts a job's tree in the project's place."""
        self.isolated = isolated
        self._settings = settings
        self._program = shutil.which("bwrap") or ""
        self._can_cover: dict[Path, bool] = {}

    def problem(self) -> str:
        """Why it cannot be used here, or nothing. Being installed is not enough: user namespaces may be forbidden."""
        if not self._program:
            return "bubblewrap is not installed"
        probe = self.run(Job("true", Path("/usr"), Path("/usr"), PROBE_SECONDS))
        reason = probe.stopped or probe.output.strip().partition("\n")[0] or f"exit {probe.status}"
        return "" if probe.passed else f"bubblewrap does not work here ({reason})"

    def can_overlay(self, root: Path, tree: Tree) -> bool:
        status = root.stat()
        # An overlay in a user namespace cannot write to files that belong to another user or group.
        ours = (status.st_uid, status.st_gid) == (os.getuid(), os.getgid())
        return ours and self.run(Job("test -w .", root, root, PROBE_SECONDS, tree=tree)).passed

    def run(self, job: Job) -> Finished:
        settings = settings_for(job, self._settings)
        environment = sandbox_environment(settings) if self.isolated else whole_environment()
        ports = settings.sandbox_ports if self.isolated and not settings.sandbox_network else ()
        shell = after_listening(ports, shell_command(job.command)) if ports else shell_command(job.command)
        visible, secrets = _shown(job, settings, environment) if self.isolated else ([], [])
        with mask_file() as mask, forwarding(mask.parent / "door") if ports else nullcontext():
            is_trial = self.isolated and job.tree is not None
            state = (job.tree and job.tree.state) or mask.parent
            covers = self._cover_caches(job.root, environment, state, mask.parent) if is_trial else []
            lasting = {Path("/tmp"): job.tmp, Path.home(): _folder(state, "home") if is_trial else None}
            project = (
                [_Overlay(job.root, job.tree.folder, job.tree.work, job.root)] if job.tree and job.tree.work else []
            )
            command = [
                *self._start([*covers, *project]),
                *("--die-with-parent", "--new-session", "--unshare-pid"),
                *(_walls(job, settings, visible, lasting) if self.isolated else _no_walls(job.root)),
                *(_door(mask.parent / "door", ports) if ports else ()),
                *("--proc", "/proc"),
                *(_git_identity(job.root, mask.parent) if is_trial else ()),
                *self._mount([*covers, *project]),
                *_project(job, mask),
                *_masks(secrets, mask),
                *(("--remount-ro", "/") if self.isolated else ()),
                *("--chdir", job.cwd, "--", *shell),
            ]
            _remove_links(lasting, [word for word in command if isinstance(word, Path)])
            return run_limited(
                list(map(str, command)),
                timeout=job.timeout,
                env=environment,
                cancelled=job.cancelled,
                watch=job.watch,
                started=job.started,
            )

    @cached_property
    def _mounts_overlays(self) -> bool:
        return "--overlay-src" in run_limited([self._program, "--help"], timeout=PROBE_SECONDS).output

    def _start(self, overlays: list[_Overlay]) -> Iterator[str | Path]:
        if overlays and not self._mounts_overlays:
            yield from (
                "env",
                "unshare",
                "--user",
                "--map-root-user",
                "--mount",
                "/bin/sh",
                "-c",
                _MOUNT_OVERLAYS,
                "sh",
            )
            yield from (folder for overlay in overlays for folder in overlay[:3])
            yield from ("--", self._program, "--unshare-user", "--uid", str(os.getuid()), "--gid", str(os.getgid()))
        else:
            yield self._program

    def _mount(self, overlays: list[_Overlay]) -> Iterator[str | Path]:
        for lower, upper, work, place in overlays:
            if self._mounts_overlays:
                yield from ("--overlay-src", lower, "--overlay", upper, work, place)
            else:
                yield from ("--bind", lower, place)  # where `_start` has mounted it

    def _cover_caches(self, root: Path, environment: dict[str, str], state: Path, scratch: Path) -> list[_Overlay]:
        """A layer over each cache takes what is written to it. A cache that cannot have one is left out."""

        def cover(cache: Path, place: Path, parent: Path) -> _Overlay:
            upper = _folder(parent, hashlib.sha256(bytes(cache)).hexdigest())
            return _Overlay(cache, upper, Path(tempfile.mkdtemp(dir=_folder(parent, "work"))), place)

        found = caches(root, environment)
        for cache in found.keys() - self._can_cover.keys():
            probe = [cover(cache, cache, _folder(scratch, "probes"))]
            command = [*self._start(probe), "--dev-bind", "/", "/", *self._mount(probe), "test", "-w", cache]
            self._can_cover[cache] = run_limited(list(map(str, command)), timeout=PROBE_SECONDS).passed
        return [cover(cache, place, state) for cache, place in found.items() if self._can_cover[cache]]


def _shown(job: Job, settings: Settings, environment: dict[str, str]) -> tuple[list[Path], list[Path]]:
    """What a command sees besides the system and the project, and what is hidden in all that."""
    wanted = [*chosen_paths(settings), *job.named, *job.attached]
    for_ports = [interpreter(), *service_sockets(settings.sandbox_ports)] if settings.sandbox_ports else []
    visible = visible_paths(job.root, environment, [*wanted, *for_ports, *aliases_of(job.root)])
    return visible, secrets_outside(job.root, environment, visible, wanted)


def _masks(secrets: list[Path], mask: Path) -> Iterator[str | Path]:
    for secret in secrets:
        yield from ("--tmpfs", secret) if os.path.isdir(secret) else ("--ro-bind", mask, secret)


def _walls(job: Job, settings: Settings, visible: list[Path], lasting: dict[Path, Path | None]) -> Iterator[str | Path]:
    yield from ("--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try", "--cap-drop", "ALL")
    for folder in SYSTEM:
        link = os.path.islink(folder) and folder.startswith(("/bin", "/sbin", "/lib"))
        yield from ("--symlink", os.readlink(folder), folder) if link else ("--ro-bind-try", folder, folder)
    yield from ("--dev", "/dev", "--tmpfs", "/var/tmp", "--setenv", "TMPDIR", "/tmp")
    for place, kept in lasting.items():
        if place != Path("/"):
            yield from ("--bind", kept, place) if kept else ("--tmpfs", place)
    if settings.sandbox_network:
        resolver = os.path.realpath("/etc/resolv.conf")
        yield from ("--ro-bind-try", resolver, resolver)
    else:
        yield "--unshare-net"
    for readable in visible:
        if readable.resolve().is_relative_to(job.root):  # A mount would show the project without its edits.
            yield from ("--symlink", readable.resolve(), readable)
        else:
            yield from ("--ro-bind", readable, readable)
    if job.probes:
        yield from ("--bind", job.probes, job.probes)


def _door(door: Path, ports: tuple[int, ...]) -> Iterator[str | Path]:
    yield from ("--bind", door, DOOR)
    if min(ports) < FIRST_FREE_PORT:  # It counts only in the sandbox's own network.
        yield from ("--cap-add", "CAP_NET_BIND_SERVICE")


def _folder(parent: Path, name: str) -> Path:
    (parent / name).mkdir(exist_ok=True)
    return parent / name


def _remove_links(lasting: dict[Path, Path | None], mount_points: list[Path]) -> None:
    """Nothing is mounted where an earlier command has left a link."""
    for place, folder in lasting.items():
        for point in mount_points:
            if folder and point.is_relative_to(place):
                relative = point.relative_to(place)
                for step in (*reversed(relative.parents), relative):
                    if (folder / step).is_symlink():
                        (folder / step).unlink()


def _no_walls(root: Path) -> Iterator[str | Path]:
    yield from ("--dev-bind", "/", "/")
    for folder in outside_folders(root):
        yield from ("--ro-bind", folder, folder)


def _git_identity(root: Path, scratch: Path) -> Iterator[str | Path]:
    if settings := git_settings(root):
        (folder := scratch / "git").mkdir()
        (folder / "config").write_text(settings, "utf-8", "surrogateescape")
        yield from ("--bind", folder, Path.home() / ".config/git")


def _project(job: Job, mask: Path) -> Iterator[str | Path]:
    root, tree = job.root, job.tree
    if tree is None:
        yield from ("--dir", root)
        for part in project_parts(root):
            yield from ("--ro-bind", part, part)
    elif tree.work is None:
        yield from ("--bind", tree.folder, root)
        for folder in tree.shared:
            yield from ("--ro-bind", root / folder, root / folder)
    for name in job.hidden:
        yield from ("--ro-bind", mask, root / name)
