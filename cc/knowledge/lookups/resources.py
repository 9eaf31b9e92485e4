"""The disk, the memory, and the limits that this shell puts on a process."""

import os
import re
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cc.knowledge.lookups.scene import Scene, remedy

# By the flag of ulimit.
_LIMITS = {
    "n": (resource.RLIMIT_NOFILE, "number of open files"),
    "f": (resource.RLIMIT_FSIZE, "file size"),
    "t": (resource.RLIMIT_CPU, "CPU time"),
    "u": (resource.RLIMIT_NPROC, "number of processes"),
    "v": (resource.RLIMIT_AS, "virtual memory"),
    "d": (resource.RLIMIT_DATA, "memory"),
}


def disk(scene: Scene) -> Iterator[str]:
    named = (Path(path) for path in re.findall(r"(?<![\w.])/[\w./-]+", scene.text)[-3:])
    folders = [next(filter(os.path.isdir, path.parents), Path("/")) for path in named]
    disks = {
        os.stat(one).st_dev: one for one in (*folders, Path(tempfile.gettempdir()), scene.cwd) if scene.may_name(one)
    }
    for folder in disks.values():
        usage, name = os.statvfs(folder), "the current folder" if folder == scene.cwd else scene.shown(folder)
        if usage.f_blocks:
            inodes = f", and {usage.f_favail:,} free inodes" if usage.f_files else ""
            free, size = (_size(blocks * usage.f_frsize) for blocks in (usage.f_bavail, usage.f_blocks))
            yield f"The disk of {name} has {free} free of {size}{inodes}."
            if usage.f_bavail < usage.f_blocks // 100 or (usage.f_files and usage.f_favail < 100):
                yield remedy("delete files on that disk, or to write to another")


def watchers(scene: Scene) -> Iterator[str]:
    if limit := scene.source(Path("/proc/sys/fs/inotify/max_user_watches")).strip():
        yield f"The setting fs.inotify.max_user_watches limits this user to {limit} watched files."
        yield remedy("raise it with sysctl")


def open_files(scene: Scene) -> Iterator[str]:
    return _limits(scene, "n")


def file_size(scene: Scene) -> Iterator[str]:
    return _limits(scene, "f")


def processor(scene: Scene) -> Iterator[str]:
    return _limits(scene, "t")


def threads(scene: Scene) -> Iterator[str]:
    if (limit := _of_group(scene, "pids.max")) is not None:
        yield f"The container or control group allows {limit} processes and threads."
    yield from list(_limits(scene, "v")) or _limits(scene, "u")


def memory(scene: Scene) -> Iterator[str]:
    import psutil

    # A limit on memory refuses an allocation, and kills nothing.
    if limits := list(_limits(scene, "t" if re.search(r"(?i)kill|\b137\b", scene.text) else "vd")):
        yield from limits
        return
    if (limit := _of_group(scene, "memory.max")) is not None:
        yield f"The container or control group allows {_size(limit)} of memory."
    if kills := _of_group(scene, "memory.events", "oom_kill "):
        yield f"So far, {kills} of its processes have been killed for lack of memory."
    machine = psutil.virtual_memory()
    yield f"The machine has {_size(machine.total)} of memory, of which {_size(machine.available)} is free now."


def _limits(scene: Scene, flags: str) -> Iterator[str]:
    """One that a script of the project sets cannot be seen in this shell."""
    scripts = scene.find(r"[^/]+\.(?:sh|bash|conf|mk)|[Mm]akefile|package\.json")[:200]
    for flag in flags:
        kind, what = _LIMITS[flag]
        for path in scripts:
            if found := re.search(rf"(?m)^[^#\n]*?\b(ulimit (?:-[SH] )?-[SH]?{flag} \d+)", scene.source(path)):
                yield f"{scene.shown(path)} limits the {what} of what it starts, with {found[1]}."
                yield remedy("raise or remove that limit")
                return
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            amount = _size(limit) if flag in "fvd" else f"{limit} s" if flag == "t" else limit
            yield f"This shell limits the {what} to {amount} (ulimit -{flag})."
            yield remedy(f"raise the limit with ulimit -{flag}, unless the program uses more than it should")


def _of_group(scene: Scene, file: str, key: str = "") -> int | None:
    group = scene.source(Path("/proc/self/cgroup")).partition("0::/")[2].strip()
    found = re.search(rf"(?m)^{key}(\d+)$", scene.source(Path("/sys/fs/cgroup", group, file)))
    return int(found[1]) if found else None


def _size(count: int) -> str:
    for unit, size in (("GB", 1 << 30), ("MB", 1 << 20), ("kB", 1 << 10)):
        if count >= size:
            return f"{count / size:.1f} {unit}".replace(".0 ", " ")
    return f"{count} bytes"
