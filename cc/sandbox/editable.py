"""The Python environments that import a package straight from the project's folder."""

import fnmatch
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from cc.base.folders import python_environments
from cc.base.text_files import ReadError, read_text
from cc.core.sandbox import Job

# The files by which a Python environment finds a project that is installed as editable.
POINTERS = ("*.pth", "__editable__*.py", "_editable_impl_*.py", "*.egg-link")
# A Makefile or a script may name an environment that is not active.
_USUAL_PLACES = (
    *(".pyenv/versions/*", ".virtualenvs/*", ".local/share/virtualenvs/*", ".venvs/*", "venvs/*", ".venv", "venv"),
    *(".conda/envs/*", "*conda3/envs/*", "miniforge3/envs/*"),
)


def own_environments(root: Path) -> list[Path]:
    """Their scripts name them by their real path, even in a copy."""
    inside = (folder for folder in python_environments() if folder.is_relative_to(root) and folder != root)
    return [*inside, *(file.parent for file in root.glob("*/pyvenv.cfg"))]


def editable_paths(job: Job, environment: Mapping[str, str]) -> Iterator[str]:
    """The folders of the project from which an installed package is imported."""
    for file in _pointers(job, environment):
        with suppress(ReadError):
            text = read_text(file)
            # A finder names each package's own folder, and the other files the one above it.
            named = map(os.path.dirname, re.findall(r"'(/[^']+)'", text)) if file.suffix == ".py" else text.split("\n")
            yield from (path for path in named if Path(path).is_relative_to(job.root))


def restore_editable_installs(job: Job, environment: Mapping[str, str]) -> None:
    """A check that runs `pip install -e .` on the copy has pointed the user's own environment at that."""
    assert job.tree
    for file in _pointers(job, environment):
        with suppress(OSError):
            if not file.resolve().is_relative_to(job.root) and bytes(job.tree.folder) in (data := file.read_bytes()):
                file.write_bytes(data.replace(bytes(job.tree.folder), bytes(job.root)))


def _pointers(job: Job, environment: Mapping[str, str]) -> Iterator[Path]:
    """Those of every environment that the job may use. The check may name its Python."""
    prefixes = [*python_environments(), *own_environments(job.root), Path.home() / ".local", Path("/usr/local")]
    if python := shutil.which("python3"):
        prefixes += (Path(python).resolve().parent.parent, Path(python).parent.parent)
    if active := environment.get("VIRTUAL_ENV"):
        prefixes.append(Path(active))
    prefixes += (program.parent.parent for program in job.named)
    prefixes += (prefix for pattern in _USUAL_PLACES for prefix in Path.home().glob(pattern))
    for packages in (folder for prefix in dict.fromkeys(prefixes) for folder in prefix.glob("lib/python*/*-packages")):
        names = os.listdir(packages) if os.access(packages, os.R_OK) else []
        yield from (packages / name for pattern in POINTERS for name in sorted(fnmatch.filter(names, pattern)))
