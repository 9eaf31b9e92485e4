"""What every look-up starts from: the output, and the project's files as far as they may be named."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cc.base.secret_files import is_secret_file
from cc.base.text_files import decode_text
from cc.knowledge.references import FileReference, find_references
from cc.workspace.ignore import IgnoreRules
from cc.workspace.project import Project

REMEDY = "The usual fix is to"
MAX_ENTRIES = 20_000
MAX_READ_BYTES = 2_000_000
_LONG_NAME = 6
_PASSED_OVER = {"__pycache__", "node_modules", "site-packages"}


class _TooLate(Exception):
    """It ends a look-up, which then cannot claim that something is nowhere."""


class Scene:
    def __init__(self, project: Project, text: str, deadline: float) -> None:
        self.project, self.root, self.cwd = project, project.root, project.cwd
        self.text = text
        self._deadline = deadline

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _TooLate

    def may_name(self, path: Path) -> bool:
        """Not a secret file, nor what .ccignore covers, under either of its names."""
        for one in {Path(os.path.normpath(path)), Path(os.path.realpath(path))}:
            if is_secret_file(str(one)):
                return False
            if one.is_relative_to(self.root):
                relative = str(one.relative_to(self.root)) + ("/" if one.is_dir() else "")
                if one != self.root and self.project.withholds(relative):
                    return False
            # Outside git, the project may begin below the folder that holds the rules.
            for folder in one.parents:
                if not folder.is_relative_to(self.root) and os.path.exists(folder / ".ccignore"):
                    relative = str(one.relative_to(folder)) + ("/" if one.is_dir() else "")
                    if IgnoreRules(folder, ".ccignore").ignores(relative):
                        return False
        return True

    def shown(self, path: Path) -> str:
        """As the user would type it here."""
        path = Path(os.path.normpath(path))
        if path.is_relative_to(self.root) and not self.project.is_broad:
            return os.path.relpath(path, self.cwd)
        return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)

    def listed(self, paths: Iterable[Path], most: int = 3) -> str:
        return ", ".join(list(dict.fromkeys(map(self.shown, paths)))[:most])

    def names_in(self, folder: Path) -> list[str]:
        """Check one with `may_name` before it is shown."""
        self.check_time()
        with suppress(OSError):
            return sorted(os.listdir(folder))
        return []

    def data(self, path: Path, most: int = MAX_READ_BYTES) -> bytes:
        """The beginning of a regular file. It is not redacted, so a fact may quote only a name or a number from it."""
        self.check_time()
        with suppress(OSError):
            if path.is_file() and self.may_name(path):
                with path.open("rb") as file:
                    return file.read(most)
        return b""

    def source(self, path: Path) -> str:
        return decode_text(self.data(path))

    def find(self, pattern: str) -> list[Path]:
        """The project's files whose path ends like this. Build products count, and installed packages do not."""
        search = re.compile(rf"(?:^|/)(?:{pattern})$").search
        return [path for name in self._walk[0] if search(name) and self.may_name(path := self.root / name)]

    def folders(self, marker: str) -> list[Path]:
        """The project's `node_modules` folders, or its virtual environments, by a file that they hold."""
        found = (self.root / name for name in self._walk[1])
        return [path for path in found if (path.name == marker or (path / marker).exists()) and self.may_name(path)]

    @property
    def has_seen_all(self) -> bool:
        return self._walk[2]

    @cached_property
    def places(self) -> list[tuple[Path, FileReference]]:
        """The project's files that the output names, the likeliest first."""
        found = []
        for reference in find_references("", self.text):
            there = (Path(os.path.normpath(start / reference.path)) for start in (self.cwd, self.root))
            path = next((path for path in there if path.is_relative_to(self.root) and path.is_file()), None)
            if path and self.may_name(path) and _PASSED_OVER.isdisjoint(path.parts):
                found.append((path, reference))
        return found

    @cached_property
    def named_source(self) -> str:
        return "\n".join(map(self.source, list(dict.fromkeys(path for path, _ in self.places))[:4]))

    def upwards(self) -> Iterator[Path]:
        """The folders whose manifests and packages count here: from that of the failing file up to the root."""
        starts = (*(path.parent for path, _ in self.places[:1]), self.cwd)
        folders = (folder for start in starts for folder in (start, *start.parents))
        return iter(dict.fromkeys(folder for folder in folders if folder.is_relative_to(self.root)))

    @cached_property
    def _walk(self) -> tuple[list[str], list[str], bool]:
        """The files, the folders of packages, and whether that is all. The shallowest come first."""
        files: list[str] = []
        packages: list[str] = []
        waiting = [] if self.project.is_broad else [""]
        for prefix in waiting:
            self.check_time()
            if len(files) + len(waiting) > MAX_ENTRIES:
                return files, packages, False
            with suppress(OSError), os.scandir(self.root / prefix) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    if not entry.is_dir(follow_symlinks=False):
                        files.append(prefix + entry.name)
                    elif entry.name in _PASSED_OVER or os.path.exists(f"{entry.path}/pyvenv.cfg"):
                        packages.append(prefix + entry.name)
                    elif not entry.name.startswith("."):
                        waiting.append(f"{prefix}{entry.name}/")
        return files, packages, not self.project.is_broad


def like(name: str, others: Iterable[str]) -> list[str]:
    """The nearest of a few names that belong together, such as those in one folder. Other numbers are no slip."""
    from difflib import get_close_matches

    digits = re.findall(r"\d+", name)
    candidates = {_plain(other): other for other in others if other != name and re.findall(r"\d+", other) == digits}
    return [candidates[match] for match in get_close_matches(_plain(name), candidates, 1, 0.8)]


def misspelt(name: str, others: Iterable[str]) -> list[str]:
    """Among all of a machine's programs or packages, many are alike by design, as httpx and http, or cmake and make.

    So this takes only the slips of the keys: a letter left out, doubled or swapped, and in a long name a wrong one.
    """
    typed = _plain(name)
    shorter = [typed[:at] + typed[at + 1 :] for at in range(len(typed))]
    meant = {typed[:at] + typed[at + 1] + typed[at] + typed[at + 2 :] for at in range(len(typed) - 1)}
    meant |= {
        shorter[at] for at in range(1, len(typed)) if typed[at] == typed[at - 1] or _LONG_NAME < len(typed) > at + 1
    }

    def is_slip(other: str) -> bool:
        if other in meant:
            return True
        if len(other) == len(typed) + 1:
            return any(other[:at] + other[at + 1 :] == typed for at in range(1, len(other)))
        return len(other) == len(typed) > _LONG_NAME and sum(map(str.__ne__, other, typed)) == 1

    numbers = re.findall(r"\d+", name)
    names = sorted(other for other in set(others) - {name} if not numbers or re.findall(r"\d+", other) == numbers)
    found = [other for other in names if _plain(other) == typed]
    return (found or [other for other in names if len(typed) > 2 and is_slip(_plain(other))])[:1]


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "").replace(" ", "")


def like_member(name: str, others: Iterable[str]) -> list[str]:
    """Among the few names of one module, one that holds this name or is a part of it counts too."""
    others = [other for other in others if other != name and len(other) > 3 and not other.startswith("_")]
    partial = [other for other in others if name.lower() in other.lower() or other.lower() in name.lower()]
    return like(name, others) or (partial if len(partial) == 1 and len(name) > 3 else [])


def remedy(action: str) -> str:
    """It follows a fact that accounts for the message. Left to itself, a small model would invent another."""
    return f"{REMEDY} {action}."


def how_alike(name: str, other: str) -> str:
    return "differs only in letter case" if name.lower() == other.lower() else "is spelt almost the same"
