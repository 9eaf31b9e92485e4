"""The variables, ports and paths that the user has and the sandbox lacks. Each is an `Allowance` of one thing."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cc.base.settings.schema import Settings
from cc.core.sandbox import Allowance
from cc.sandbox.environment import sandbox_environment, withheld_variables
from cc.sandbox.ports import FIRST_FREE_PORT, listening_ports
from cc.sandbox.visible import SYSTEM, chosen_paths, visible_paths

_SEARCHED_CHARS = 200_000
_MAX_NAMED = 10  # of each kind
_MAX_PER_FOLDER = 200
_PATH = r"""(?<![\w./~-])(?:~|\.\.)?/[^\s'"`:;,&|()<>\[\]]+"""
_HOLD_MANY = (".config", ".cache", ".local", ".local/share")


class Withheld:
    def __init__(self, settings: Settings, root: Path, cwd: Path, scratch: Path) -> None:
        self._settings = settings
        self._root = root
        self._cwd = cwd
        self._scratch = scratch
        self._variables = withheld_variables(settings)
        has_all = settings.sandbox_network
        self._ports = [] if has_all else sorted((listening_ports() or set()).difference(settings.sandbox_ports))

    def named_in(self, text: str, earlier: str = "") -> list[Allowance]:
        """Those that a run's output names, and that of an `earlier` one does not."""
        known = self._named(earlier[-_SEARCHED_CHARS:])
        return [one for one in self._named(text[-_SEARCHED_CHARS:]) if one not in known]

    def variables_and_ports(self) -> list[Allowance]:
        ports = (port for port in self._ports if port >= FIRST_FREE_PORT)
        return [*(Allowance(variables=(name,)) for name in self._variables), *(Allowance(ports=(n,)) for n in ports)]

    def paths(self) -> list[Allowance]:
        """Those that the variables name, and what lies beside the project and in the home folder."""
        values = "\n".join(os.environ[name] for name in self._variables)
        home = Path.home()
        found = [*self._paths_in(values), *self._entries(self._root.parent), *self._entries(home)]
        found += (entry for name in _HOLD_MANY for entry in self._entries(home / name))
        wide = [home / name for name in _HOLD_MANY]
        return [Allowance(paths=(str(path),)) for path in dict.fromkeys(found) if path not in wide]

    def _named(self, text: str) -> list[Allowance]:
        words = set(re.findall(r"\w+", text))
        variables = [name for name in self._variables if name in words and len(name) > 1][:_MAX_NAMED]
        # A number alone may be that of a line.
        numbers = re.findall(r"""(?i)(?:localhost|127\.0\.0\.1|::1\]?|0\.0\.0\.0|port|PGSQL)\W{1,4}(\d+)""", text)
        ports = [port for port in self._ports if str(port) in numbers][:_MAX_NAMED]
        return [
            *(Allowance(variables=(name,)) for name in variables),
            *(Allowance(ports=(port,)) for port in ports),
            *(Allowance(paths=(str(path),)) for path in list(self._paths_in(text))[:_MAX_NAMED]),
        ]

    def _paths_in(self, text: str) -> Iterator[Path]:
        words = dict.fromkeys(word.rstrip(".") for word in re.findall(_PATH, text))
        return self._lacking(Path(os.path.normpath(self._cwd / os.path.expanduser(word))) for word in words)

    def _entries(self, folder: Path) -> list[Path]:
        with suppress(OSError):
            return list(self._lacking(sorted(folder.iterdir())))[:_MAX_PER_FOLDER]
        return []

    def _lacking(self, paths: Iterable[Path]) -> Iterator[Path]:
        """None holds the project or the trial, or is a part of either."""
        ours = (self._root, self._scratch, Path.home())
        for path in filter(os.path.exists, paths):
            real = path.resolve()
            is_wide = any(folder.is_relative_to(real) for folder in ours)
            if not (is_wide or any(map(real.is_relative_to, ours[:2])) or any(map(path.is_relative_to, self._shown))):
                yield path

    @cached_property
    def _shown(self) -> list[Path]:
        visible = visible_paths(self._root, sandbox_environment(self._settings), chosen_paths(self._settings))
        return [*visible, *map(Path, (*SYSTEM, "/proc", "/dev"))]
