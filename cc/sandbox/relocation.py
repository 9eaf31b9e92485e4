"""Runs a job on a copy at another path, where no mount can put the copy in the project's place."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cc.base.folders import python_environments
from cc.base.text_files import ReadError, read_text
from cc.core.sandbox import Finished, Job


def relocated(job: Job, environment: Mapping[str, str]) -> tuple[Job, dict[str, str]]:
    """Whatever names the project is pointed at the copy: the command, variables, editable installs and workspaces."""
    if job.tree is None:
        return job, dict(environment)
    root, copy = job.root, job.tree.folder

    def moved(text: str) -> str:
        return re.sub(
            rf"(?<![\w./-]){re.escape(str(root))}(?![\w.-])", lambda match: str(copy), _through_links(text, root)
        )

    for folder in job.tree.shared:
        if (copy / folder).parent.is_dir() and not os.path.lexists(copy / folder):
            _share(root / folder, copy / folder, root, copy)
    imports = dict.fromkeys((*environment.get("PYTHONPATH", "").split(os.pathsep), *_editable_paths(root, job.named)))
    variables = {**environment, "PYTHONPATH": os.pathsep.join(filter(None, imports))}
    variables = {name: moved(value) for name, value in variables.items() if value or name in environment}
    return job._replace(command=moved(job.command), cwd=Path(moved(str(job.cwd)))), variables


def as_in_project(finished: Finished, job: Job) -> Finished:
    return (
        finished._replace(output=finished.output.replace(str(job.tree.folder), str(job.root))) if job.tree else finished
    )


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


def _share(source: Path, target: Path, root: Path, copy: Path) -> None:
    """A link will do, unless node_modules holds links to the project's own packages."""
    entries = list(source.iterdir()) if source.name == "node_modules" or source.name.startswith("@") else []
    if source.is_symlink() and (real := source.resolve()).is_relative_to(root) and "node_modules" not in real.parts:
        target.symlink_to(copy / real.relative_to(root))
    elif any(entry.is_symlink() or entry.name.startswith("@") for entry in entries):
        target.mkdir()
        for entry in entries:
            _share(entry, target / entry.name, root, copy)
    else:
        target.symlink_to(source)


def _editable_paths(root: Path, programs: tuple[Path, ...]) -> Iterator[str]:
    """The folders of the project from which an installed package is imported. The check may name its Python."""
    python = shutil.which("python3")
    prefixes = (*python_environments(), *own_environments(root), Path.home() / ".local", Path("/usr/local"))
    prefixes += (Path(python).resolve().parent.parent, Path(python).parent.parent) if python else ()
    prefixes += tuple(program.parent.parent for program in programs)
    prefixes += tuple(Path.home().glob(".pyenv/versions/*"))
    for packages in (folder for prefix in dict.fromkeys(prefixes) for folder in prefix.glob("lib/python*/*-packages")):
        for file in (
            *packages.glob("*.pth"),
            *packages.glob("__editable__*.py"),
            *packages.glob("_editable_impl_*.py"),
        ):
            with suppress(ReadError):
                text = read_text(file)
                # A finder names each package's own folder, and a .pth file the one above it.
                named = (
                    text.split("\n") if file.suffix == ".pth" else map(os.path.dirname, re.findall(r"'(/[^']+)'", text))
                )
                yield from (path for path in named if Path(path).is_relative_to(root))
