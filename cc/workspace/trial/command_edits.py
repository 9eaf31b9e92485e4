"""Tells a command's edits to source files from what it built, and takes the edits into the trial."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from cc.core.changes import Content
from cc.core.errors import ToolError
from cc.workspace.disk import lstat
from cc.workspace.ignore import IgnoreRules
from cc.workspace.kinds import BUILD_MARKERS, looks_generated
from cc.workspace.text_edits import TextFile
from cc.workspace.trial.layers import Layer
from cc.workspace.trial.trial import Trial

# Given a file's path and its content before and after, raises `ToolError` if the change must not be taken.
EditCheck = Callable[[str, Content | None, Content | None], None]

MAX_NEW_FILES = 200  # from one command; more than that is a build or an install
_MAX_NAMED = 5
_ARCHIVE = r"\.(?:tar|t?gz|bz2|xz|zst|zip|7z)$"


class CommandEdits:
    def __init__(self, trial: Trial, vet: EditCheck, check: str) -> None:
        self._trial = trial
        self._vet = vet
        self.check = check
        self._generated: set[str] = set()  # what the check has been seen to write
        self._taken: dict[str, Content | None] = {}
        self._strays: set[str] = set()  # what commands have written, but the patch does not hold

    def take(self, layer: Layer, touched: set[str], command: str) -> dict[str, str]:
        """Returns the source files that were left out, each with the reason."""
        if not touched:
            return {}
        sources = {*self._trial.source_files().paths, *(change.path for change in self._trial.changes)}
        new = self._new_sources(layer, touched - sources)
        edited = (touched & sources) | new
        removed = {path for path in touched & sources if not layer.has(path)}
        left_out = {}
        if len(new) > MAX_NEW_FILES:
            left_out = {path: f"{path} is one of more than {MAX_NEW_FILES} new files." for path in sorted(new)}
        left_out |= self._take_files(layer, edited - removed - left_out.keys(), command)
        # The removals come last, since the patch must not hold one half of a move.
        self._strays = (self._strays - touched) | (touched - edited) | left_out.keys()
        for path, copy in self._moved_out(layer, removed, touched, command):
            left_out[path] = f"{path} is not removed, since it may have gone into {copy}, which is left out."
        return left_out | self._take_files(layer, removed - left_out.keys(), command)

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

    def _moved_out(self, layer: Layer, removed: set[str], touched: set[str], command: str) -> Iterator[tuple[str, str]]:
        """Each with the file outside the patch that has its name or its content, or with a new archive."""
        if not removed:
            return
        by_name: dict[str, str] = {}
        by_size = defaultdict[int, list[str]](list)
        for stray in sorted(self._strays):
            if layer.has(stray) and (status := lstat(layer.folder / stray)):
                by_size[status.st_size].append(stray)
                if stray in touched:
                    by_name[os.path.basename(stray)] = stray
        archives = [
            stray for name, stray in by_name.items() if re.search(_ARCHIVE, name) and name.split(".")[0] in command
        ]
        for path in sorted(removed):
            copy = by_name.get(os.path.basename(path)) or next(iter(archives), None)
            with suppress(ToolError, OSError):  # It is refused anyway if it cannot be read.
                if not copy and (content := self._trial.read(path)) and content.data:
                    copy = next((one for one in by_size[len(content.data)] if layer.read(one) == content), None)
            if copy:
                yield path, copy

    def _take_files(self, layer: Layer, paths: set[str], command: str) -> dict[str, str]:
        left_out = {}
        for path in sorted(paths):
            try:
                self._take_file(layer, path, command)
            except ToolError as refusal:
                left_out[path] = str(refusal)
            except OSError as error:
                left_out[path] = f"{path}: {error.strerror}."
        return left_out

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
