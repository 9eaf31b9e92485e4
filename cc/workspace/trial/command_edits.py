"""Tells a command's edits to source files from what it built, and takes the edits into the trial."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from cc.core.changes import Content
from cc.core.errors import ToolError
from cc.workspace.ignore import IgnoreRules
from cc.workspace.kinds import BUILD_MARKERS, looks_generated
from cc.workspace.text_edits import TextFile
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

# Given a file's path and its content before and after, raises `ToolError` if the change must not be taken.
EditCheck = Callable[[str, Content | None, Content | None], None]

MAX_NEW_FILES = 200  # from one command; more than that is a build or an install
_MAX_NAMED = 5


class CommandEdits:
    def __init__(self, trial: Trial, vet: EditCheck, check: str) -> None:
        self._trial = trial
        self._vet = vet
        self.check = check
        self._generated: set[str] = set()  # what the check has been seen to write
        self._taken: dict[str, Content | None] = {}

    def take(self, layer: Layer, touched: set[str], command: str) -> dict[str, str]:
        """Returns the source files that were left out, each with the reason."""
        if not touched:
            return {}
        sources = {*self._trial.source_files().paths, *(change.path for change in self._trial.changes)}
        new = self._new_sources(layer, touched - sources)
        left_out = {}
        for path in sorted((touched & sources) | new):
            try:
                if path in new and len(new) > MAX_NEW_FILES:
                    raise ToolError(f"{path} is one of more than {MAX_NEW_FILES} new files.")
                self._take_file(layer, path, command)
            except ToolError as refusal:
                left_out[path] = str(refusal)
            except OSError as error:
                left_out[path] = f"{path}: {error.strerror}."
        return left_out

    def drop_generated(self, written_by_check: set[str]) -> list[str]:
        """Take back what a command wrote and the check turns out to write too. Returns those paths."""
        self._generated |= written_by_check
        dropped = [
            change.path
            for change in self._trial.changes
            if change.path in written_by_check and change.after and self._taken.get(change.path) == change.after
        ]
        for path in dropped:
            self._trial.revert(path)
        return dropped

    @staticmethod
    def describe(left_out: dict[str, str]) -> str:
        """Lines to add to the command's output."""
        reasons = list(left_out.values())
        if len(reasons) > _MAX_NAMED:
            reasons[_MAX_NAMED:] = [f"{len(reasons) - _MAX_NAMED:,} more files."]
        return "".join(f"\n[Not part of the patch: {reason}]" for reason in reasons)

    def _take_file(self, layer: Layer, path: str, command: str) -> None:
        before, after = self._trial.read(path), layer.read(path)
        if before == after:
            return
        self._trial.writable(path)
        ran_check = bool(self.check) and self.check in command
        if path in self._generated or (before is None and ran_check and Path(path).name not in command):
            raise ToolError(f"{path} may be the check's own output. To change it, use edit_file or write_file.")
        if any(content and TextFile.decode(content.data) is None for content in (before, after)):
            raise ToolError(f"{path} is not text.")
        overwrites = re.search(
            rf"(?:(?<!>)>(?!>)|\btee\b|\bopen\(|\bwrite)[^\n|;]*{re.escape(Path(path).name)}", command
        )
        if layer.is_stale(path) or (overwrites and self._trial.shown.is_stale(path, before)):
            raise ToolError(f"the user has changed {path} meanwhile. Read it and edit it again.")
        self._vet(path, before, after)
        self._trial.write(path, after)
        self._taken[path] = after

    def _new_sources(self, layer: Layer, paths: Iterable[str]) -> set[str]:
        """Those that did not exist, and that are neither ignored nor, by all looks, built."""
        root = self._trial.root
        rules = IgnoreRules(root, ".gitignore")

        @cache
        def is_build_folder(folder: Path) -> bool:
            if folder == Path("."):
                return False
            marked = any(layer.has(f"{folder}/{marker}") for marker in (*BUILD_MARKERS, "pyvenv.cfg"))
            return is_build_folder(folder.parent) or marked

        return {
            path
            for path in paths
            if not (is_build_folder(Path(path).parent) or rules.ignores(path) or looks_generated(root, path))
            and not self._is_ignored_file(path)
        }

    def _is_ignored_file(self, path: str) -> bool:
        """A file of the project that is not listed as source is ignored, unless it lies in a submodule."""
        return os.path.lexists(self._trial.root / path) and self._trial.git_ignores(path)
