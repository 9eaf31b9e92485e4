"""Tells the project's files from other people's."""

from __future__ import annotations

import os

ROOT = os.environ["CC_ROOT"]


def project_path(filename: str) -> str:
    """Empty for other people's code. An installed copy of a project's file, as tox makes, counts as that file."""
    path = os.path.realpath(filename)
    _, installed, inner = path.rpartition("-packages/")
    if installed and path[: -len(inner)].endswith(("/site-packages/", "/dist-packages/")):
        return next((name for name in (inner, f"src/{inner}") if is_copy(path, f"{ROOT}/{name}")), "")
    is_ours = path.startswith(f"{ROOT}/") and os.path.isfile(path)
    return path[len(ROOT) + 1 :] if is_ours else ""


def is_copy(path: str, original: str) -> bool:
    try:
        with open(original, "rb") as first, open(path, "rb") as second:
            return first.read() == second.read()
    except OSError:
        return False


class Paths(dict):  # type: ignore[type-arg]
    """`project_path`, remembered. If only some files are `wanted`, the others count as other people's."""

    def __init__(self, wanted: list[str] | None = None) -> None:
        self._wanted = wanted

    def __missing__(self, filename: str) -> str:
        # A test may have replaced the functions that look at files.
        try:
            path = project_path(filename)
        except Exception:
            return ""
        self[filename] = path = path if not self._wanted or path in self._wanted else ""
        return path
