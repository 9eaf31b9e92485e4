"""Finds the files that tell the check what to run: its scripts and Makefiles, and those that they name in turn."""

import json
import os
import re
from contextlib import suppress

from cc.base.languages import language_of
from cc.proof.tree import PatchedTree
from cc.workspace.kinds import is_test

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_READ_BY = {"make": MAKEFILES, "gmake": MAKEFILES} | dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",))
_MAX_FILES = 200


class Recipes:
    def __init__(self, check: str, tree: PatchedTree) -> None:
        self.check = check
        self._tree = tree
        self.named_by_check = self._named_in(check, tree.cwd)
        self.named = list(self.named_by_check)  # by the check or by a recipe
        self.texts: dict[str, str] = {}  # of the recipes, as they were before the patch
        for path in self.named:
            if len(self.texts) < _MAX_FILES and self._is_recipe(path):
                self.texts[path] = commands_in(path, tree.before(path))
                self.named += (
                    one for one in self._named_in(self.texts[path], os.path.dirname(path)) if one not in self.named
                )

    @property
    def commands(self) -> str:
        """The check and all its recipes."""
        return "\n".join((self.check, *self.texts.values()))

    def _is_recipe(self, path: str) -> bool:
        """What a test names is the code under test."""
        is_script = is_shell_script(path, self._tree.before(path))
        if is_script and is_test(path):
            return bool(
                re.search(
                    r"\b(?:pytest|unittest|jest|vitest|mocha|make|ctest|(?:go|cargo|npm) test)\b",
                    self._tree.before(path),
                )
            )
        return is_script or is_makefile(path) or os.path.basename(path) == "package.json"

    def _named_in(self, text: str, folder: str) -> list[str]:
        words = re.findall(r"[\w./+-]+", text)
        names = [*words, *(name for word in words for name in _READ_BY.get(word.lower(), ()))]
        entered = re.findall(r"(?:\bcd|\s-C|--prefix) +([\w./+-]+)", text)
        folders = (folder, self._tree.cwd, ".", *(os.path.join(folder, name) for name in entered))
        # A path may follow a variable, as in `$(dirname "$0")/ci.sh`.
        paths = (
            os.path.normpath(os.path.join(start, name.lstrip("/")))
            for name in dict.fromkeys(names)
            for start in folders
        )
        return [path for path in dict.fromkeys(paths) if not path.startswith("..") and self._tree.has(path)]


def commands_in(path: str, text: str) -> str:
    """Of a package, its scripts, with `test` first. Any other recipe is all commands."""
    if os.path.basename(path) != "package.json":
        return re.sub(r"\\\r?\n", " ", text)
    with suppress(ValueError, AttributeError, TypeError):
        scripts = json.loads(text).get("scripts", {})
        return "\n".join(
            scripts[name] for name in sorted(scripts, key=lambda name: (name != "test", "test" not in name))
        )
    return ""


def is_makefile(path: str) -> bool:
    return os.path.basename(path).partition(".")[0] in MAKEFILES or path.endswith((".mk", ".make"))


def is_shell_script(path: str, text: str) -> bool:
    return language_of(path).family == "shell" or bool(re.match(r"#!.*sh\b", text))
