"""Real sandboxes for tests."""

import os
import shutil
from functools import cache

import pytest

from cc.base.settings.schema import Settings
from cc.sandbox.bubblewrap import Bubblewrap
from cc.sandbox.landlock import Landlock

BOTH = ("bubblewrap", "landlock")


@cache
def _problem():
    return Bubblewrap(Settings()).problem()


def require_bubblewrap():
    if _problem():
        pytest.skip(_problem())


def require_landlock():
    if Landlock(Settings()).problem():
        pytest.skip("this kernel has no Landlock")


def require(sandbox):
    {"bubblewrap": require_bubblewrap, "landlock": require_landlock}[sandbox]()


def use_bubblewrap_without_overlay(folder, monkeypatch):
    """Put a bwrap on PATH that, like those before 0.11, knows nothing of overlays."""
    script = folder / "old-bubblewrap" / "bwrap"
    script.parent.mkdir()
    refusal = 'for word; do case $word in --help|--overlay*) echo "bwrap: Unknown option" >&2; exit 1;; esac; done'
    script.write_text(f'#!/bin/sh\n{refusal}\nexec {shutil.which("bwrap")} "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}:{os.environ['PATH']}")


def tree(root):
    """Every file, link and folder outside .git, with its content and mode."""
    return {
        str(path.relative_to(root)): (
            os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None,
            path.lstat().st_mode,
        )
        for path in root.rglob("*")
        if ".git" not in path.relative_to(root).parts
    }


def running(marker):
    """Whether a process has this name, as given by `exec -a`."""
    for entry in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{entry}/cmdline", "rb") as file:
                if file.read().split(b"\0")[0] == marker.encode():
                    return True
        except OSError:
            pass
    return False
