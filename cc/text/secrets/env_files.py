"""The secrets in a project's .env files. A program that loads them may print one, and old code may still hold one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cc.base.folders import project_root
from cc.base.text_files import ReadError, read_text
from cc.text.secrets.finder import environment_secrets

_MAX_BYTES = 1_000_000
_NAME = r"(?i)(?!.*(?:example|sample|template|\.dist)$)(?:\.env(?:rc)?(?:[._-].*)?|.*\.env)"
_VARIABLE = r"""(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))"""


def secrets_in_env_files(cwd: Path) -> Iterator[str]:
    """Of those in this folder, and above it in the project."""
    root = project_root(cwd)
    for folder in (folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root)):
        for path in _env_files(folder):
            with suppress(ReadError):
                for name, *values in re.findall(_VARIABLE, read_text(path, max_bytes=_MAX_BYTES)):
                    yield from environment_secrets({name: "".join(values)})


def _env_files(folder: Path) -> list[Path]:
    """Regular files only: some password managers put a pipe there, and reading it would wait."""
    try:
        names = [name for name in os.listdir(folder) if ".env" in name.lower() and re.fullmatch(_NAME, name)]
    except OSError:
        return []
    return [folder / name for name in names if os.path.isfile(folder / name)]
