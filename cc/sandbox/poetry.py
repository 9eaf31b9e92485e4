"""Poetry names a project's environment after the project's path, so in a copy it would not find it."""

import base64
import hashlib
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import platformdirs

from cc.base.text_files import ReadError, read_text
from cc.core.sandbox import Job


def poetry_variables(job: Job) -> dict[str, str]:
    """Those that lead it to the project's environment. Where it must make one, it does so in the copy."""
    folders = (folder for folder in (job.cwd, *job.cwd.parents) if folder.is_relative_to(job.root))
    project = next((folder for folder in folders if (folder / "pyproject.toml").is_file()), None)
    if project is None or os.environ.get("VIRTUAL_ENV"):
        return {}
    installs = re.search(r"\bpoetry +(?:install|sync)\b", job.command)
    uses_poetry = "poetry" in job.command or (project / "poetry.lock").exists()
    if uses_poetry and not (installs or (project / ".venv").exists()) and (environment := _environment(project)):
        return {"VIRTUAL_ENV": str(environment)}
    return {"POETRY_VIRTUALENVS_IN_PROJECT": "true"}


def _environment(project: Path) -> Path | None:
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
