"""Fills the folders above a copy with links to what lies around the project."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from cc.base.scratch import remove_path
from cc.core.errors import Error
from cc.core.sandbox import Job

MAX_ENTRIES = 300  # A fuller folder, such as /tmp, is passed over unless the project is directly in it.


def link_surroundings(job: Job, visible: Iterable[Path] | None) -> None:
    """A path such as ../shared then leads from the copy where it does from the project. None stands for everything."""
    top = job.tree.surroundings if job.tree else None
    if top is None:
        return
    above = top / job.root.parent.relative_to("/")
    if above.resolve() != above:  # Clearing it would then remove what the link leads to.
        raise Error("a command has replaced a folder above the trial copy with a link.")
    steps = [job.root, *job.root.parents]
    if visible is None:
        visible = _nearby(job.root)
    wanted = {part for path in visible for part in _beside(path, steps)}
    for folder in job.root.parents:
        for entry in (top / folder.relative_to("/")).iterdir():
            real = folder / entry.name
            if real in wanted and entry.is_symlink() and entry.readlink() == real:
                wanted.remove(real)
            elif real not in steps:
                remove_path(entry)
    for path in sorted(wanted):
        link_at(top, path.relative_to("/"), path)


def link_at(top: Path, relative: Path, target: Path) -> None:
    """Nothing is made through a link that is already there, since that may lead out of `top`."""
    steps = [top / step for step in (*reversed(relative.parents), relative)]
    if not any(map(os.path.islink, steps)):
        with suppress(OSError):
            steps[-1].parent.mkdir(parents=True, exist_ok=True)
            steps[-1].symlink_to(target)


def _nearby(root: Path) -> Iterator[Path]:
    for folder in root.parents:
        entries = _entries(folder)
        if folder == root.parent or len(entries) <= MAX_ENTRIES:
            yield from entries


def _beside(path: Path, steps: list[Path]) -> list[Path]:
    """The path, or if it holds the project, all else that is in it."""
    if path not in steps:
        return [] if path.is_relative_to(steps[0]) else [path]
    above = (folder for folder in steps[1:] if folder.is_relative_to(path))
    return [entry for folder in above for entry in _entries(folder) if entry not in steps]


def _entries(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []
