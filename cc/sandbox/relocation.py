"""Runs a job on a copy at another path, where no mount can put the copy in the project's place."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from cc.core.sandbox import Finished, Job
from cc.sandbox.editable import editable_paths

OBJECTS = ".git/objects"
_NOT_CACHES = (".bin", ".pnpm", ".store", ".prisma")  # among the hidden folders in node_modules


def relocated(job: Job, environment: Mapping[str, str]) -> tuple[Job, dict[str, str]]:
    """Whatever names the project is pointed at the copy: the command, variables, editable installs and workspaces."""
    if job.tree is None:
        return job, dict(environment)
    root, copy = job.root, job.tree.folder

    def moved(text: str) -> str:
        return with_folder(_through_links(text, root), root, copy)

    for folder in job.tree.shared:
        if (copy / folder).parent.is_dir() and not os.path.lexists(copy / folder):
            _share(root / folder, copy / folder, root, copy)
    imports = dict.fromkeys((*environment.get("PYTHONPATH", "").split(os.pathsep), *editable_paths(job, environment)))
    variables = {**environment, "PYTHONPATH": os.pathsep.join(filter(None, imports))}
    variables = {name: moved(value) for name, value in variables.items() if value or name in environment}
    return job._replace(command=moved(job.command), cwd=Path(moved(str(job.cwd)))), variables


def with_folder(text: str, old: Path, new: Path) -> str:
    """Each path in it that starts with `old` starts with `new` instead. It may follow a compiler's option, as in -I."""
    start = r"(?:(?<![\w./-])|(?<=\s-[A-Za-z])|(?<=file://))"
    return re.sub(rf"{start}{re.escape(str(old))}(?![\w.-])", lambda match: str(new), text)


def as_in_project(finished: Finished, job: Job) -> Finished:
    if job.tree is None:
        return finished
    output = finished.output.replace(str(job.tree.folder), str(job.root))
    return finished._replace(
        output=output.replace(f"{job.tree.surroundings}/", "/") if job.tree.surroundings else output
    )


def aliases_of(root: Path) -> list[Path]:
    """The shell's own name for the project, if the user has come there by way of a link. Tools record that name."""
    entered = Path(os.environ.get("PWD", "/"))
    return [
        folder for folder in (entered, *entered.parents) if folder != root and os.path.realpath(folder) == str(root)
    ]


def _through_links(text: str, root: Path) -> str:
    """A path may lead into the project by way of a link, as `$PWD` does after `cd` into one."""

    def direct(path: re.Match[str]) -> str:
        real = Path(os.path.realpath(path[0]))
        return str(real) if real.is_relative_to(root) and not Path(path[0]).is_relative_to(root) else path[0]

    # The shell's own name for the project comes first, since it may have spaces.
    forms = (*(rf"{re.escape(str(alias))}(?![\w.-])" for alias in (root, *aliases_of(root))), r"""/[^\s'":;&|()<>]+""")
    return re.sub(rf"(?<![\w./-])(?:{'|'.join(forms)})", direct, text)


def _share(source: Path, target: Path, root: Path, copy: Path) -> None:
    """Mostly a link. But git adds objects, and node_modules holds caches and links to the project's packages."""
    if source == root / OBJECTS:
        (target / "info").mkdir(parents=True)
        (target / "info/alternates").write_bytes(bytes(source) + b"\n")
    elif source.is_symlink() and (real := source.resolve()).is_relative_to(root) and "node_modules" not in real.parts:
        target.symlink_to(copy / real.relative_to(root))
    elif (source.name == "node_modules" or source.name.startswith("@")) and source.is_dir():
        target.mkdir()
        for entry in source.iterdir():
            if not (entry.name.startswith(".") and entry.is_dir()) or entry.name in _NOT_CACHES:
                _share(entry, target / entry.name, root, copy)
    else:
        target.symlink_to(source)
