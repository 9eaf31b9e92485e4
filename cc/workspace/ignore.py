"""Ignore files in git's syntax, one for each folder."""

import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cc.base.folders import project_root
from cc.base.text_files import ReadError, read_text
from cc.core.errors import Error

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    from cc.workspace.ignore_pattern import LinearPattern

# git knows these within brackets. pathspec does not, and would silently match nothing.
_CLASSES = {
    "digit": "0-9",
    "xdigit": "0-9a-fA-F",
    "lower": "a-z",
    "upper": "A-Z",
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
}


class IgnoreRules:
    def __init__(self, root: Path, file_name: str, always: Sequence[str] = ()) -> None:
        """No file can take back the patterns in `always`."""
        self._root = root
        self._file_name = file_name
        self._always = self._compile([("the 'ignore' setting", form) for one in always for form in _readings(one)])
        self._specs: dict[str, GitIgnoreSpec | None] = {}
        self._folders: dict[str, bool] = {}

    def ignores(self, relative: str) -> bool:
        """A folder's name ends in a slash."""
        if self._outer and self._outer.ignores(f"{self._root.relative_to(self._outer._root)}/{relative}"):
            return True
        parent = relative.rstrip("/").rpartition("/")[0]
        if parent and parent not in self._folders:
            self._folders[parent] = self.ignores(f"{parent}/")
        if (parent and self._folders[parent]) or (self._always and self._always.match_file(self._normal(relative))):
            return True
        while True:  # The nearest file that has something to say decides.
            if spec := self._spec(parent):
                verdict = spec.check_file(self._normal(relative[len(parent) :].lstrip("/"))).include
                if verdict is not None:
                    return verdict
            if not parent:
                return False
            parent = parent.rpartition("/")[0]

    def without_ignored(self, paths: list[str]) -> list[str]:
        if self._always or self._outer or any(map(self._has_rules, {path.rpartition("/")[0] for path in paths})):
            return [path for path in paths if not self.ignores(path)]
        return paths

    @cached_property
    def _outer(self) -> "IgnoreRules | None":
        """In a submodule, the rules of the project around it hold too. git's own do not."""
        if self._file_name == ".gitignore" or not os.path.isfile(self._root / ".git"):
            return None
        outer = project_root(self._root.parent)
        with suppress(ReadError):
            paths = re.findall(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$', read_text(outer / ".gitmodules"))
            if str(self._root.relative_to(outer)) in paths:
                return IgnoreRules(outer, self._file_name)
        return None

    def _has_rules(self, folder: str) -> bool:
        return bool(self._spec(folder) or (folder and self._has_rules(folder.rpartition("/")[0])))

    def _spec(self, folder: str) -> "GitIgnoreSpec | None":
        if folder not in self._specs:
            self._specs[folder] = self._compile(self._patterns(self._root / folder / self._file_name))
        return self._specs[folder]

    def _patterns(self, path: Path) -> list[tuple[str, str]]:
        """Each after the place where it stands."""
        if self._file_name == ".gitignore":  # git passes over a broken pattern, so its author never noticed.
            lines = read_text(path).splitlines() if os.path.isfile(path) else []
            return [(str(path), line) for line in lines if _is_sound(line)]
        if not os.path.lexists(path):
            return []
        if not os.path.isfile(path):
            raise Error(f"{path} is not a regular file, or a link to one. Correct or remove it.")
        patterns = []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if "\ufffd" in line and not line.startswith("#"):
                raise Error(f"{path}:{number}: this line is not UTF-8 text. Save the file as UTF-8.")
            patterns += [(f"{path}:{number}", form) for form in _readings(line)]
        return patterns

    def _compile(self, patterns: Sequence[tuple[str, str]]) -> "GitIgnoreSpec | None":
        if not patterns:
            return None
        from pathspec import GitIgnoreSpec

        compiled = []
        for place, pattern in patterns:
            try:
                compiled.append(_compile(self._normal(_without_classes(pattern))))
            except (ValueError, re.error) as error:
                raise Error(f"{place}: {error}. Correct or remove that pattern.") from None
        return GitIgnoreSpec([pattern for pattern in compiled if pattern.include is not None])

    def _normal(self, text: str) -> str:
        """A Mac takes both ways of writing an accented letter for the same name."""
        return unicodedata.normalize("NFC", text.casefold() if self._ignores_case else text)

    @cached_property
    def _ignores_case(self) -> bool:
        return ignores_case(self._root)


def ignores_case(root: Path) -> bool:
    """Whether the disk or git takes two names for the same if they differ only in case."""
    with suppress(OSError), os.scandir(root) as entries:
        name = next((entry.name for entry in entries if entry.name.swapcase() != entry.name), "")
        if name and os.path.samestat(os.lstat(root / name), os.lstat(root / name.swapcase())):
            return True
    from cc.base.git import try_git

    return os.path.exists(root / ".git") and try_git(root, "config", "--type=bool", "core.ignorecase") == "true"


def _readings(line: str) -> list[str]:
    """The pattern as git would read it, and as its author probably meant it, since git would then match nothing."""
    meant = re.sub(r"\s+#.*", "", line.replace("\ufeff", "").replace("\u200b", "")).strip()
    if meant.startswith(("!", "#")) or not meant:
        return [line]
    meant = re.sub(r"\\(?=[\w.]|\*+(?:\.|$)|$)", "/", meant.strip("\"'"))
    meant = meant[1:] if meant.startswith("./") else meant
    return [line] if meant == line or not _is_sound(line) or not _is_sound(meant) else [line, meant]


def _is_sound(pattern: str) -> bool:
    try:
        _compile(_without_classes(pattern))
    except (ValueError, re.error):
        return False
    return True


def _without_classes(pattern: str) -> str:
    for name, characters in _CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", characters)
    return pattern


def _compile(pattern: str) -> "LinearPattern":
    from cc.workspace.ignore_pattern import LinearPattern

    return LinearPattern(pattern)
