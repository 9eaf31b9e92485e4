"""`cc doctor`: what works on this machine, and how to fix what does not."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from cc.agent.runtime import Runtime
from cc.base.folders import data_dir
from cc.core.errors import Error
from cc.providers.catalog import check_model
from cc.sandbox.choose import diagnose
from cc.tasks.doctor.vocabulary import fetch_vocabulary
from cc.text.tokens import VOCABULARY_URL, find_vocabulary, own_vocabulary_path
from cc.tools.plugins import sandbox_factories


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    essential: bool  # without it there are no answers


def run_checks(runtime: Runtime, *, download: bool) -> Iterator[Check]:
    settings = runtime.settings
    checks: dict[str, Callable[[], tuple[bool, str]]] = {
        "model": lambda: check_model(runtime.model.provider, settings, runtime.user),
        "compiler": _compiler,
        "git": lambda: _program("git", "commit and review need it"),
        "tmux": lambda: _program("tmux", "cc reads the last command's output best from it"),
        "sandbox": lambda: diagnose(settings, sandbox_factories(settings, runtime.user)),
        "storage": _storage,
        "vocabulary": lambda: _vocabulary(download and not settings.local_only),
    }
    for mistake in settings.mistakes:
        yield Check("settings", False, runtime.strict_redactor.redact(mistake), essential=True)
    if settings.mistakes:  # They may have cost local_only or base_url, so nothing is contacted.
        del checks["model"]
        download = False
    for name, check in checks.items():
        try:
            ok, detail = check()
        except Error as error:
            ok, detail = False, str(error)
        yield Check(name, ok, runtime.strict_redactor.redact(detail), essential=name == "model")


def _compiler() -> tuple[bool, str]:
    found = [path for folder in os.get_exec_path() if (path := shutil.which("cc", path=folder or "."))]
    ours = [path for path in found if os.path.exists(Path(os.path.realpath(path)).with_name("cc-ai"))]
    compilers = [path for path in found if path not in ours]
    if not compilers:
        return False, "there is no C compiler named cc on PATH. To build C, install gcc or clang."
    if not ours or found[0] != ours[0]:
        return False, f"`cc` runs {compilers[0]}. Put the folder of cc-ai before it on PATH, or type cc-ai."
    return True, f"compiler calls go to {compilers[0]}"


def _program(name: str, use: str) -> tuple[bool, str]:
    path = shutil.which(name)
    return (True, path) if path else (False, f"not installed, and {use}. Install {name}.")


def _storage() -> tuple[bool, str]:
    nearest = next(folder for folder in (data_dir(), *data_dir().parents) if os.path.exists(folder))
    if os.path.isdir(nearest) and os.access(nearest, os.W_OK):
        return True, str(data_dir())
    return False, f"{nearest} is not writable, so nothing is saved and no patch can be applied. Set XDG_DATA_HOME."


def _vocabulary(download: bool) -> tuple[bool, str]:
    if path := find_vocabulary():
        return True, str(path)
    advice = f"Tokens are estimated until you save {VOCABULARY_URL} as {own_vocabulary_path()}"
    if not download:
        return False, f"not downloaded. {advice}"
    try:
        fetch_vocabulary()
    except Error as error:
        return False, f"{error}. {advice}"
    return True, f"downloaded to {own_vocabulary_path()}"
