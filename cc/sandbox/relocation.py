"""Runs a job on a copy at another path, where no mount can put the copy in the project's place."""

import fnmatch
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cc.base.folders import python_environments
from cc.base.scratch import remove_path
from cc.base.text_files import ReadError, read_text
from cc.core.sandbox import Finished, Job

OBJECTS = ".git/objects"
# The files by which a Python environment finds a project that is installed as editable.
POINTERS = ("*.pth", "__editable__*.py", "_editable_impl_*.py", "*.egg-link")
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
    imports = dict.fromkeys((*environment.get("PYTHONPATH", "").split(os.pathsep), *_editable_paths(job, environment)))
    variables = {**environment, "PYTHONPATH": os.pathsep.join(filter(None, imports))}
    variables = {name: moved(value) for name, value in variables.items() if value or name in environment}
    return job._replace(command=moved(job.command), cwd=Path(moved(str(job.cwd)))), variables


def with_folder(text: str, old: Path, new: Path) -> str:
    """Each path in it that starts with `old` starts with `new` instead. It may follow a compiler's option, as in -I."""
    start = r"(?:(?<![\w./-])|(?<=\s-[IL])|(?<=file://))"
    return re.sub(rf"{start}{re.escape(str(old))}(?![\w.-])", lambda match: str(new), text)


def as_in_project(finished: Finished, job: Job) -> Finished:
    if job.tree is None:
        return finished
    output = finished.output.replace(str(job.tree.folder), str(job.root))
    return finished._replace(
        output=output.replace(f"{job.tree.surroundings}/", "/") if job.tree.surroundings else output
    )


def link_surroundings(job: Job, visible: Iterable[Path] | None) -> None:
    """A path such as ../shared then leads from the copy where it does from the project. None stands for everything."""
    top = job.tree.surroundings if job.tree else None
    if top is None:
        return
    steps = [job.root, *job.root.parents]
    for folder in job.root.parents:
        for entry in (top / folder.relative_to("/")).iterdir():
            if folder / entry.name not in steps:
                remove_path(entry)
    if visible is None:
        visible = (entry for folder in job.root.parents for entry in _entries(folder))
    for path in visible:
        for part in _beside(path, steps):
            link_at(top, part.relative_to("/"), part)


def link_at(top: Path, relative: Path, target: Path) -> None:
    """Nothing is made through a link that is already there, since that may lead out of `top`."""
    steps = [top / step for step in (*reversed(relative.parents), relative)]
    if not any(map(os.path.islink, steps)):
        with suppress(OSError):
            steps[-1].parent.mkdir(parents=True, exist_ok=True)
            steps[-1].symlink_to(target)


def restore_editable_installs(job: Job, environment: Mapping[str, str]) -> None:
    """A check that runs `pip install -e .` on the copy has pointed the user's own environment at that."""
    assert job.tree
    for file in _pointers(job, environment):
        with suppress(OSError):
            if not file.resolve().is_relative_to(job.root) and bytes(job.tree.folder) in (data := file.read_bytes()):
                file.write_bytes(data.replace(bytes(job.tree.folder), bytes(job.root)))


def own_environments(root: Path) -> list[Path]:
    """Their scripts name them by their real path, even in a copy."""
    inside = (folder for folder in python_environments() if folder.is_relative_to(root) and folder != root)
    return [*inside, *(file.parent for file in root.glob("*/pyvenv.cfg"))]


def _through_links(text: str, root: Path) -> str:
    """A path may lead into the project by way of a link, as `$PWD` does after `cd` into one."""

    def direct(path: re.Match[str]) -> str:
        real = Path(os.path.realpath(path[0]))
        return str(real) if real.is_relative_to(root) and not Path(path[0]).is_relative_to(root) else path[0]

    entered = Path(os.environ.get("PWD", "/"))
    aliases = [
        re.escape(str(folder)) for folder in (entered, *entered.parents) if os.path.realpath(folder) == str(root)
    ]
    # The shell's own name for the project comes first, since it may have spaces.
    forms = (*(rf"{alias}(?![\w.-])" for alias in aliases), r"""/[^\s'":;&|()<>]+""")
    return re.sub(rf"(?<![\w./-])(?:{'|'.join(forms)})", direct, text)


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


def _editable_paths(job: Job, environment: Mapping[str, str]) -> Iterator[str]:
    """The folders of the project from which an installed package is imported."""
    for file in _pointers(job, environment):
        with suppress(ReadError):
            text = read_text(file)
            # A finder names each package's own folder, and the other files the one above it.
            named = map(os.path.dirname, re.findall(r"'(/[^']+)'", text)) if file.suffix == ".py" else text.split("\n")
            yield from (path for path in named if Path(path).is_relative_to(job.root))


def _pointers(job: Job, environment: Mapping[str, str]) -> Iterator[Path]:
    """Those of every environment that the job may use. The check may name its Python."""
    prefixes = [*python_environments(), *own_environments(job.root), Path.home() / ".local", Path("/usr/local")]
    if python := shutil.which("python3"):
        prefixes += (Path(python).resolve().parent.parent, Path(python).parent.parent)
    if active := environment.get("VIRTUAL_ENV"):
        prefixes.append(Path(active))
    prefixes += (program.parent.parent for program in job.named)
    prefixes += Path.home().glob(".pyenv/versions/*")
    for packages in (folder for prefix in dict.fromkeys(prefixes) for folder in prefix.glob("lib/python*/*-packages")):
        names = os.listdir(packages) if os.access(packages, os.R_OK) else []
        yield from (packages / name for pattern in POINTERS for name in sorted(fnmatch.filter(names, pattern)))
