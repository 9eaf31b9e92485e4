"""Puts the hooks to work in a Python of a probed check, and otherwise leaves that Python as it would have been."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PASSED_ON = ("CC_REPORTS", "CC_TRACE", "CC_ROOT", "CC_TRACE_FILES", "CC_STACKS", "CC_CALLS")


class ImportWatcher:
    """Changes a module once the check has imported it, so that nothing is imported on its behalf."""

    def __init__(self, watchers: list[dict[str, Callable[[Any], None]]]) -> None:
        self._watchers = watchers

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        wanted = [watchers[name] for watchers in self._watchers if name in watchers]
        spec: Any = PathFinder.find_spec(name, path) if wanted else None
        if not (spec and spec.has_location and hasattr(spec.loader, "path")):
            return None
        execute = spec.loader.exec_module

        def execute_and_watch(module: Any) -> None:
            execute(module)
            for watch in wanted:
                watch(module)

        spec.loader.exec_module = execute_and_watch
        return spec


def start(folder: str, hooks: list[str]) -> None:
    def pass_on(runner: Any) -> None:
        pass_on_to_children(folder)

    watchers = [__import__(hook).WATCHERS for hook in hooks]
    sys.meta_path.insert(0, ImportWatcher([*watchers, {"tox": pass_on, "nox": pass_on}]))
    load_shadowed(folder)


def pass_on_to_children(folder: str) -> None:
    """tox and nox give their children an environment of their own."""
    import subprocess

    process: Any = subprocess.Popen
    initialize = process.__init__

    def with_hooks(child: Any, *arguments: Any, **options: Any) -> None:
        if isinstance(options.get("env"), dict):
            ours = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
            ours["PYTHONPATH"] = os.pathsep.join(filter(None, (folder, options["env"].get("PYTHONPATH"))))
            options["env"] = {**options["env"], **ours}
        initialize(child, *arguments, **options)

    process.__init__ = with_hooks


def load_shadowed(folder: str) -> None:
    """Run the sitecustomize that ours stands in front of."""
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) != folder]
    spec: Any = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["_cc_sitecustomize"] = sys.modules["sitecustomize"]
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
