"""Poetry and Pipenv name a project's environment after the project's path, so in a copy they would not find it."""

import base64
import hashlib
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import platformdirs
import platformdirs.unix

from cc.base.text_files import ReadError, read_text
from cc.core.sandbox import Job


def environment_variables(job: Job) -> dict[str, str]:
    """Those that lead either to the project's environment. Where it must make one, it does so in the copy."""
    if os.environ.get("VIRTUAL_ENV"):
        return {}
    folders = [folder for folder in (job.cwd, *job.cwd.parents) if folder.is_relative_to(job.root)]
    in_copy: dict[str, str] = {}
    for tool, manifest, lock, find, setting in (
        ("poetry", "pyproject.toml", "poetry.lock", _of_poetry, "POETRY_VIRTUALENVS_IN_PROJECT"),
        ("pipenv", "Pipfile", "Pipfile.lock", _of_pipenv, "PIPENV_VENV_IN_PROJECT"),
    ):
        project = next((folder for folder in folders if (folder / manifest).is_file()), None)
        if project:
            is_used = tool in job.command or (project / lock).exists()
            installs = re.search(rf"\b{tool} +(?:install|sync)\b", job.command)
            if is_used and not (installs or (project / ".venv").exists()) and (environment := find(project)):
                return {"VIRTUAL_ENV": str(environment), "PIPENV_VERBOSITY": "-1"}
            in_copy[setting] = "true"
    return in_copy


def _of_pipenv(project: Path) -> Path | None:
    folder = Path(os.environ.get("WORKON_HOME") or platformdirs.unix.Unix("virtualenvs").user_data_dir).expanduser()
    for mark in sorted(folder.glob("*/.project")):
        with suppress(ReadError):
            if os.path.realpath(read_text(mark).strip()) == str(project):
                return mark.parent
    return None


def _of_poetry(project: Path) -> Path | None:
    """The one chosen with `poetry env use`, or else the one that was last installed into."""
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry")
    folder = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(project.resolve())).digest()).decode()[:8]
    with suppress(ReadError, tomllib.TOMLDecodeError, KeyError):
        for name, chosen in tomllib.loads(read_text(folder / "envs.toml")).items():
            if name.endswith(f"-{digest}") and (folder / f"{name}-py{chosen['minor']}").is_dir():
                return folder / f"{name}-py{chosen['minor']}"
    packages = max(folder.glob(f"*-{digest}-py*/lib/*/site-packages"), key=os.path.getmtime, default=None)
    return packages.parents[2] if packages else None
