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
from cc.workspace.project import Project

REMEDY = "The usual fix is to"
MAX_ENTRIES = 20_000
MAX_READ_BYTES = 2_000_000
_PASSED_OVER = {"__pycache__", "node_modules", "site-packages"}


class OutOfTime(Exception):
    """It ends a look-up, which then cannot claim that something is nowhere."""


class Scene:
    def __init__(self, project: Project, text: str, deadline: float) -> None:
        self.project, self.root, self.cwd = project, project.root, project.cwd
        self.text = text
        self._deadline = deadline

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def may_name(self, path: Path) -> bool:
        """Not a secret file, nor what .ccignore covers, under either of its names."""
        for one in {Path(os.path.normpath(path)), Path(os.path.realpath(path))}:
            if is_secret_file(str(one)):
                return False
            if one.is_relative_to(self.root):
                relative = str(one.relative_to(self.root)) + ("/" if one.is_dir() else "")
                if one != self.root and self.project.withholds(relative):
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
            if path and self.may_name(path):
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


def like(name: str, others: Iterable[str], most: int = 2) -> list[str]:
    """The names that a slip of the keys, another letter case or another separator would turn into this one."""
    from difflib import SequenceMatcher

    def plain(text: str) -> str:
        return re.sub(r"[-_ ]", "", text.lower())

    wanted, scores = plain(name), {}
    matcher = SequenceMatcher(None, "", wanted)
    for other in set(others) - {name}:
        candidate = plain(other)
        matcher.set_seq1(candidate)
        if len(wanted) > 2 and sorted(candidate) == sorted(wanted) and sum(map(str.__ne__, candidate, wanted)) <= 2:
            scores[other] = 1.0 if candidate == wanted else 0.95
        elif matcher.real_quick_ratio() >= 0.8 and matcher.quick_ratio() >= 0.8 and matcher.ratio() >= 0.8:
            scores[other] = matcher.ratio()
    best = max(scores.values(), default=0)
    return sorted((other for other in scores if scores[other] > best - 0.03), key=lambda one: (-scores[one], one))[
        :most
    ]


def remedy(action: str) -> str:
    """It follows a fact that accounts for the message. Left to itself, a small model would invent another."""
    return f"{REMEDY} {action}."


def how_alike(name: str, other: str) -> str:
    return "differs only in letter case" if name.lower() == other.lower() else "is spelt almost the same"
