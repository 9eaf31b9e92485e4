"""The project's reading rules, as they bear on a command that runs in one of its folders."""

import glob
import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import filterfalse, islice
from pathlib import Path

from cc.base.secret_files import is_secret_file
from cc.base.text_files import ReadError, read_text
from cc.core.errors import ToolError
from cc.tools.policy.words import Word
from cc.workspace.dependencies import FOLDERS
from cc.workspace.project import IGNORED_BY_USER, MAY_HOLD_SECRETS, Project

MAX_MATCHES = 2000
MAX_ENTRIES = 50_000
MAX_DEPENDENCY_ENTRIES = 300_000
_PACKAGED = re.compile(r"(?:^|/)(?:node_modules|site-packages)/[^/]+/")
_GIT_CREDENTIAL = r"(?i)://[^/\s]*@|token|passw|secret|extraheader"
_MAX_WILD_DEPTH = 3
_BINARY_BYTES = 1024  # every grep looks at least this far for a NUL
_MAX_LOOKUPS = 40  # each may start git twice


class OffLimits(Exception):
    """The command would break the reading rules. No allow rule overrides this."""


class ReadScope:
    def __init__(self, project: Project, cwd: Path, masked: Callable[[], Container[str]] = tuple) -> None:
        """`masked` gives the files that a sandbox hides from this command, relative to the root."""
        self.project = project
        self.cwd = cwd
        self.masked = masked
        self.files_read: set[str] = set()  # relative to the root

    def is_inside(self, path: str) -> bool:
        return Path(os.path.realpath(self.cwd / path)).is_relative_to(self.project.root)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(self.cwd / path)

    def is_masked(self, path: str) -> bool:
        """A search that only comes across such a file learns nothing of it."""
        relative = os.path.normpath(self.cwd / path).removeprefix(f"{self.project.root}/")
        return is_secret_file(relative) and relative in self.masked()

    def expand(self, words: Iterable[Word]) -> list[Word]:
        """With what their wildcards match. A word becomes unknown if it leaves the project, or matches an option."""
        return [match for word in words for match in self._matches(word)]

    def look_at(self, paths: Iterable[str]) -> list[str]:
        """Raises `OffLimits` unless all may be read. Returns them relative to the root."""
        absolute = [str(self.cwd / path) for path in paths if path != os.devnull]
        listed = self._listed if len(absolute) > 3 else set()
        plain = {path for path in absolute if {os.path.normpath(path), os.path.realpath(path)} <= listed}
        others = self._private_first(path for path in absolute if path not in plain)
        if len(others) > _MAX_LOOKUPS:
            self._resolve(others[0])
            raise OffLimits("it reaches too many files to check")
        return [*map(self._resolve, others), *map(self.project.confine, plain)]

    def read(self, paths: Iterable[str]) -> None:
        self.files_read.update(self.look_at(paths))

    def without_built_binaries(self, paths: Iterable[str]) -> list[str]:
        """grep prints no line of a binary file, so one that only git ignores, as in `__pycache__`, does no harm."""
        listed = {path: os.path.normpath(self.cwd / path) in self._listed for path in paths}
        others = filterfalse(self._is_built, self._private_first(filterfalse(listed.get, listed)))
        # `look_at` refuses that many others, so there is no need to open the rest.
        return [*filter(listed.get, listed), *islice(others, _MAX_LOOKUPS + 1)]

    def walk(self, folder: str, skips: Callable[[os.DirEntry[str]], bool]) -> Iterator[str]:
        """The files below a folder, ignored ones too, as a program that follows no links would find them."""
        pending, seen = [folder], 0
        while pending:
            with os.scandir(self.cwd / (current := pending.pop())) as entries:
                for entry in entries:
                    if (seen := seen + 1) > MAX_ENTRIES:
                        raise OffLimits("it reaches too many files to check")
                    if skips(entry):
                        continue
                    path = os.path.join(current, entry.name)
                    if not entry.is_dir(follow_symlinks=False):
                        if not self.is_masked(path):
                            yield path
                    elif entry.name in FOLDERS or os.path.isfile(f"{entry.path}/pyvenv.cfg"):
                        yield from self._withheld_dependencies(path, skips)
                    elif entry.name == ".git":
                        self._check_repository(entry.path)
                    else:
                        pending.append(path)

    def _private_first(self, paths: Iterable[str]) -> list[str]:
        """Only the first objection is raised, and that to a file which the user ignores is the strictest."""

        def is_private(path: str) -> bool:
            location, root = os.path.normpath(self.cwd / path), f"{self.project.root}/"
            return location.startswith(root) and IGNORED_BY_USER in self.project.withholds(location.removeprefix(root))

        return sorted(paths, key=is_private, reverse=True)

    def _withheld_dependencies(self, folder: str, skips: Callable[[os.DirEntry[str]], bool]) -> Iterator[str]:
        """All else in it may be read. The certificates and test keys that packages come with are public."""
        pending, seen = [os.path.normpath(self.cwd / folder)], 0
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in filterfalse(skips, entries):
                    if (seen := seen + 1) > MAX_DEPENDENCY_ENTRIES:
                        raise OffLimits("it reaches too many files to check")
                    relative = entry.path.removeprefix(f"{self.project.root}/")
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif reason := self.project.withholds(relative):
                        is_packaged = _PACKAGED.search(relative) and not entry.name.startswith(".")
                        if IGNORED_BY_USER in reason or not is_packaged:
                            yield entry.path

    def _check_repository(self, folder: str) -> None:
        """Of git's own data, only the settings may hold a secret as text."""
        with suppress(ReadError):
            if re.search(_GIT_CREDENTIAL, read_text(Path(folder, "config"))):
                raise OffLimits(f".git/config {MAY_HOLD_SECRETS}")

    def _matches(self, word: Word) -> list[Word]:
        if not word.pattern or not word.known:
            return [word]
        parts = word.text.split("/")
        fixed = next(number for number, part in enumerate(parts) if glob.has_magic(part))
        if (
            not self.is_inside("/".join([*parts[:fixed], ""]))
            or ".." in parts[fixed:]
            or len(parts) > fixed + _MAX_WILD_DEPTH
        ):
            return [word._replace(known=False)]
        matches = sorted(islice(glob.iglob(word.pattern, root_dir=self.cwd), MAX_MATCHES))
        if len(matches) == MAX_MATCHES or any(match.startswith("-") for match in matches):
            return [word._replace(known=False)]
        return [word._replace(text=match) for match in matches or [word.text]]

    def _is_built(self, path: str) -> bool:
        location = os.path.normpath(self.cwd / path)
        if not self.is_inside(path) or os.path.realpath(self.cwd / path) != location or not os.path.isfile(location):
            return False
        relative = self.project.confine(location)
        if ".git" in relative.lower().split("/") or self.project.withholds(relative):
            return False
        with open(self.project.location(relative), "rb") as file:
            return b"\0" in file.read(_BINARY_BYTES)

    @cached_property
    def _listed(self) -> set[str]:
        return {f"{self.project.root}/{path}" for path in self.project.files().paths}

    def _resolve(self, path: str) -> str:
        # /proc/self/cwd, for one, leads elsewhere for the command than it does for us.
        if not Path(os.path.normpath(path)).is_relative_to(self.project.root):
            raise OffLimits(f"{os.path.normpath(path)} is outside the project")
        try:
            return self.project.resolve(path, dependencies=True)
        except ToolError as error:
            raise OffLimits(str(error).removeprefix(f"{self.project.root}/").removesuffix(".")) from None
